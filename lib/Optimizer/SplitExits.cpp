//===- SplitExits.cpp - Keep work out of the last block -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// InstCombine sinks whatever only a returning block uses into that block. A
// running sum that is stored at the end would go there whole, and keep all of
// its terms in registers until then. So each return gets a block of its own,
// which the next SimplifyCFG merges again.

#include "Passes.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

PreservedAnalyses coral::splitExits(Function &function,
                                    FunctionAnalysisManager &) {
  SmallVector<Instruction *> exits;
  for (BasicBlock &block : drop_begin(function))
    if (isa<ReturnInst>(block.getTerminator()) &&
        &block.front() != block.getTerminator())
      exits.push_back(block.getTerminator());
  for (Instruction *exit : exits)
    exit->getParent()->splitBasicBlock(exit);
  return exits.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}
