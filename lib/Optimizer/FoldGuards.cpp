//===- FoldGuards.cpp - Remove bounds checks that cannot fail -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns a guarded access whose guard is constant, or follows from the range of
// its index, into a plain scalar access.

#include "Passes.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace coral;

/// InstCombine may compute a one-lane mask with vector operations, where no
/// scalar condition is left to find. Gives it one again.
static bool restoreCondition(Instruction &inst) {
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  if (!call || (call->getIntrinsicID() != Intrinsic::masked_load &&
                call->getIntrinsicID() != Intrinsic::masked_store))
    return false;
  Use &mask = call->getArgOperandUse(call->getType()->isVoidTy() ? 2 : 1);
  if (cast<FixedVectorType>(mask->getType())->getNumElements() != 1 ||
      MemoryAccess::match(inst))
    return false;
  IRBuilder<> builder(call);
  mask = builder.CreateInsertElement(
      mask->getType(), builder.CreateExtractElement(mask, uint64_t(0)),
      uint64_t(0));
  return true;
}

/// Only checks against a constant length are tried: they are the ones that
/// induction variables decide, and the query is slow.
static bool holdsInLoop(Value *guard, Instruction &at,
                        FunctionAnalysisManager &analyses) {
  auto *compare = dyn_cast<ICmpInst>(guard);
  Function &function = *at.getFunction();
  if (!compare || !isa<ConstantInt>(compare->getOperand(1)) ||
      !analyses.getResult<LoopAnalysis>(function).getLoopFor(at.getParent()))
    return false;
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  return evolution.isKnownPredicateAt(
      compare->getCmpPredicate(), evolution.getSCEV(compare->getOperand(0)),
      evolution.getSCEV(compare->getOperand(1)), &at);
}

PreservedAnalyses coral::foldGuards(Function &function,
                                    FunctionAnalysisManager &analyses) {
  bool changed = false;
  for (Instruction &inst : make_early_inc_range(instructions(function))) {
    changed |= restoreCondition(inst);
    std::optional<MemoryAccess> access = MemoryAccess::match(inst);
    if (!access)
      continue;
    auto *known = dyn_cast_or_null<ConstantInt>(access->guard);
    auto *vector = dyn_cast<FixedVectorType>(access->type);
    if (known && known->isZero()) {
      if (!access->stored)
        inst.replaceAllUsesWith(Constant::getNullValue(access->type));
      inst.eraseFromParent();
    } else if (access->guard
                   ? known || holdsInLoop(access->guard, inst, analyses)
                   : vector && vector->getNumElements() == 1) {
      access->replaceGuard(nullptr);
    } else {
      continue;
    }
    changed = true;
  }
  return keepCFG(changed);
}
