//===- Prepare.cpp - Brings LLVM IR close to the machine ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Prepare/Prepare.h"
#include "Prepare/PrepareModule.h"
#include "coral/Math/Link.h"
#include "coral/Optimizer/Optimizer.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace coral;

/// Outside global memory an address has 32 bits, and wraps there.
static constexpr const char *machineLayout =
    "e-p:64:64:64:32-p1:64:64-p3:64:64:64:32-p4:64:64:64:32-p101:64:64:64:32-"
    "i64:64-i128:128-v16:16-v32:32-n16:32:64";

std::pair<Value *, int64_t>
sass::splitConstantOffset(Value *pointer, const DataLayout &layout) {
  APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  while (auto *address = dyn_cast<GEPOperator>(pointer)) {
    if (!address->hasAllConstantIndices())
      break;
    address->accumulateConstantOffset(layout, offset);
    pointer = address->getPointerOperand();
  }
  return {pointer, offset.getSExtValue()};
}

bool sass::isReadOnly(const Value *pointer) {
  SmallVector<const Value *, 2> variables;
  getUnderlyingObjects(pointer, variables, nullptr, 0);
  return all_of(variables, [](const Value *variable) {
    if (auto *argument = dyn_cast<Argument>(variable))
      return argument->onlyReadsMemory() && argument->hasNoAliasAttr();
    auto *global = dyn_cast<GlobalVariable>(variable);
    return global && global->isConstant();
  });
}

bool sass::isBarrier(const Instruction *inst) {
  auto *call = dyn_cast_or_null<IntrinsicInst>(inst);
  return call &&
         (call->getIntrinsicID() ==
              Intrinsic::nvvm_barrier_cta_sync_aligned_all ||
          call->getIntrinsicID() == Intrinsic::nvvm_barrier_cta_sync_all);
}

/// Lanes may return from a subroutine apart. With the call at the end of its
/// block, that is divergence like any other.
static void endBlocksAtCalls(Function &function) {
  SmallVector<Instruction *> calls;
  for (Instruction &inst : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&inst); call && !call->getIntrinsicID())
      calls.push_back(call);
  for (Instruction *call : calls)
    call->getParent()->splitBasicBlock(call->getNextNode());
}

/// Loop passes route a mask that leaves a loop through a phi, which hides the
/// guard that it holds. This passes the guard through one instead.
static void scalarizeMaskPhis(Function &function) {
  auto getGuard = [](Value *mask) {
    return cast<FixedVectorType>(mask->getType())->getNumElements() == 1
               ? findScalarElement(mask, 0)
               : getSplatValue(mask);
  };
  for (BasicBlock *block : ReversePostOrderTraversal(&function))
    for (PHINode &phi : make_early_inc_range(block->phis())) {
      auto *type = dyn_cast<FixedVectorType>(phi.getType());
      if (!type || !type->isIntOrIntVectorTy(1) ||
          !all_of(phi.incoming_values(), getGuard))
        continue;
      IRBuilder<> builder(&phi);
      PHINode *guard = builder.CreatePHI(builder.getInt1Ty(), 1);
      for (auto [mask, from] : zip(phi.incoming_values(), phi.blocks()))
        guard->addIncoming(getGuard(mask), from);
      builder.SetInsertPoint(block->getFirstInsertionPt());
      unsigned lanes = type->getNumElements();
      phi.replaceAllUsesWith(
          lanes == 1 ? builder.CreateInsertElement(type, guard, uint64_t(0))
                     : builder.CreateVectorSplat(lanes, guard));
      phi.eraseFromParent();
    }
}

/// LLVM does not know that the hardware's estimates cannot trap, and would
/// leave the reciprocal of a fixed divisor under a condition inside its loop.
static void allowSpeculatedEstimates(Module &module) {
  for (Function &function : module)
    if (function.isTargetIntrinsic() && function.doesNotAccessMemory() &&
        function.getName().contains(".approx"))
      function.setSpeculatable();
}

static void forEachDefinition(Module &module, void (*run)(Function &)) {
  for (Function &function : module)
    if (!function.isDeclaration())
      run(function);
}

static Status optimizeAccesses(Module &module,
                               ArrayRef<binary::KernelInfo> kernels,
                               const isa::Chip &chip,
                               const sass::Options &options) {
  constexpr StringRef shareAndHoist =
      "function(early-cse,loop-mssa(licm<allowspeculation>),adce)";
  allowSpeculatedEstimates(module);
  forEachDefinition(module, sass::splitAddresses);
  forEachDefinition(module, sass::mergeCounters);
  CORAL_TRY(runPasses(module, shareAndHoist));
  forEachDefinition(module, scalarizeMaskPhis);
  forEachDefinition(module, sass::mergeAccesses);
  bool repeats = false;
  for (const binary::KernelInfo &kernel : kernels) {
    Function &function = *module.getFunction(kernel.symbol);
    if (options.runs("prefetch"))
      repeats |= sass::prefetchLoads(function);
    if (options.runs("skew"))
      repeats |= sass::skewSharedMemory(function, kernel.workgroupSize, chip);
  }
  return repeats ? runPasses(module, shareAndHoist) : Status();
}

Status sass::prepareModule(Module &module, ArrayRef<binary::KernelInfo> kernels,
                           const isa::Chip &chip, const Options &options) {
  CORAL_TRY(runPasses(
      module, "function(expand-reductions,scalarizer,coral-fold-guards)"));
  forEachDefinition(module, expandCopies);
  lowerGenericPointers(module);
  forEachDefinition(module, expandDivisions);
  CORAL_TRY(linkMathLibrary(module));
  CORAL_TRY(runPasses(module,
                      "function(coral-split-at-calls),always-inline,globaldce,"
                      "function(instsimplify,simplifycfg)"));
  if (!chip.has(isa::Opcode::REDUX))
    forEachDefinition(module, expandWarpReductions);
  forEachDefinition(module, expandOperations);

  module.setDataLayout(machineLayout);
  if (options.runs("addresses"))
    CORAL_TRY(optimizeAccesses(module, kernels, chip, options));
  CORAL_TRY(runPasses(module,
                      "function(lower-switch,mergereturn,"
                      "unreachableblockelim,fix-irreducible,loop-simplify)"));
  forEachDefinition(module, scalarizeMaskPhis);
  forEachDefinition(module, endBlocksAtCalls);
  return {};
}
