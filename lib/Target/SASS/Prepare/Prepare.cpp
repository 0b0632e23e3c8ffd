//===- Prepare.cpp - Brings LLVM IR close to the machine ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Prepare/Prepare.h"
#include "coral/Math/Link.h"
#include "coral/Optimizer/Optimizer.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace coral;

/// Outside global memory an address has 32 bits, and wraps there.
static constexpr const char *machineLayout =
    "e-p:64:64:64:32-p1:64:64-p3:64:64:64:32-p4:64:64:64:32-p101:64:64:64:32-"
    "i64:64-i128:128-v16:16-v32:32-n16:32:64";

void sass::rewriteInstructions(
    Function &function,
    function_ref<Value *(IRBuilderBase &, Instruction &)> expand) {
  SmallVector<Instruction *> pending(
      make_pointer_range(instructions(function)));
  IRBuilder<ConstantFolder, IRBuilderCallbackInserter> builder(
      function.getContext(), ConstantFolder(),
      IRBuilderCallbackInserter(
          [&](Instruction *inst) { pending.push_back(inst); }));
  for (size_t next = 0; next < pending.size(); ++next) {
    Instruction *inst = pending[next];
    builder.SetInsertPoint(inst);
    if (Value *replacement = expand(builder, *inst)) {
      if (!inst->use_empty())
        inst->replaceAllUsesWith(replacement);
      inst->eraseFromParent();
    }
  }
}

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

static void forEachDefinition(Module &module, void (*run)(Function &)) {
  for (Function &function : module)
    if (!function.isDeclaration())
      run(function);
}

Status sass::prepareModule(Module &module, bool optimize) {
  CORAL_TRY(runPasses(module, "function(scalarizer,coral-fold-guards)"));
  forEachDefinition(module, expandDivisions);
  CORAL_TRY(linkMathLibrary(module));
  CORAL_TRY(runPasses(
      module, "always-inline,globaldce,function(instsimplify,simplifycfg)"));
  forEachDefinition(module, expandOperations);

  module.setDataLayout(machineLayout);
  if (optimize) {
    forEachDefinition(module, splitAddresses);
    CORAL_TRY(runPasses(
        module, "function(early-cse,loop-mssa(licm<allowspeculation>),adce)"));
    forEachDefinition(module, mergeAccesses);
  }
  CORAL_TRY(runPasses(module,
                      "function(lower-switch,mergereturn,"
                      "unreachableblockelim,fix-irreducible,loop-simplify)"));
  forEachDefinition(module, endBlocksAtCalls);
  return {};
}
