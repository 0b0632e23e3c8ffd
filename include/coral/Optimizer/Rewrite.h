//===- Rewrite.h - Replaces instructions one by one -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_OPTIMIZER_REWRITE_H
#define CORAL_OPTIMIZER_REWRITE_H

#include "llvm/IR/IRBuilder.h"

namespace coral {

/// Gives `expand` each instruction, with a builder placed before it. A result
/// that is not null replaces the instruction; for one without a value, that is
/// any value. New instructions are visited too.
void rewriteInstructions(llvm::Function &function,
                         llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &,
                                                          llvm::Instruction &)>
                             expand);

} // namespace coral

#endif // CORAL_OPTIMIZER_REWRITE_H
