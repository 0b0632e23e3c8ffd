//===- Rewrite.cpp - Replaces instructions one by one ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Optimizer/Rewrite.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

void coral::rewriteInstructions(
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
