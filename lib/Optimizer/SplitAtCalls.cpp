//===- SplitAtCalls.cpp - Keep inlining linear ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// To inline a call, LLVM moves the rest of its block to a new one, which is
// quadratic in a block with thousands of calls. So such a block is cut into
// pieces first, from its end.

#include "Passes.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

static constexpr unsigned callsPerBlock = 128;

PreservedAnalyses coral::splitAtCalls(Function &function,
                                      FunctionAnalysisManager &) {
  SmallVector<Instruction *> cuts;
  for (BasicBlock &block : function) {
    unsigned calls = 0;
    for (Instruction &instruction : reverse(block)) {
      // Outside the entry block it would no longer be static.
      if (isa<AllocaInst>(instruction))
        break;
      auto *call = dyn_cast<CallInst>(&instruction);
      if (call && call->hasFnAttr(Attribute::AlwaysInline) &&
          ++calls % callsPerBlock == 0)
        cuts.push_back(call);
    }
  }
  for (Instruction *cut : cuts)
    cut->getParent()->splitBasicBlock(cut);
  return cuts.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}
