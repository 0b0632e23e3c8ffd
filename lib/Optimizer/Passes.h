//===- Passes.h - Coral's own LLVM passes ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_OPTIMIZER_PASSES_H
#define CORAL_LIB_OPTIMIZER_PASSES_H

#include "llvm/IR/PassManager.h"

namespace coral {

#define CORAL_PASS(name, run)                                                  \
  llvm::PreservedAnalyses run(llvm::Function &,                                \
                              llvm::FunctionAnalysisManager &);
#include "Passes.def"

/// What a pass that leaves the CFG alone returns.
inline llvm::PreservedAnalyses keepCFG(bool changed) {
  return changed ? llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>()
                 : llvm::PreservedAnalyses::all();
}

} // namespace coral

#endif // CORAL_LIB_OPTIMIZER_PASSES_H
