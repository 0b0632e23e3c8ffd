//===- RespectFences.cpp - Keep shared buffers visible at fences ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// To LLVM, `noalias` also says that no other thread touches the memory, so it
// would move accesses across a barrier. A kernel that has a fence communicates
// through its writable buffers, and they lose the attribute.

#include "Passes.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

PreservedAnalyses coral::respectFences(Function &function,
                                       FunctionAnalysisManager &) {
  if (none_of(instructions(function), IsaPred<FenceInst>))
    return PreservedAnalyses::all();
  for (Argument &argument : function.args())
    if (!argument.onlyReadsMemory())
      argument.removeAttr(Attribute::NoAlias);
  return keepCFG(true);
}
