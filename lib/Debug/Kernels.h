//===- Kernels.h - What both passes add to a kernel -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_DEBUG_KERNELS_H
#define CORAL_LIB_DEBUG_KERNELS_H

#include "llvm/IR/IRBuilder.h"

namespace coral::debug {

/// The name of the declared function that `inst` calls, or nothing.
llvm::StringRef getDeclaredCallee(const llvm::Instruction &inst);

bool isWorkgroupBarrier(const llvm::Instruction &inst);

/// The invocation's index in its workgroup, as an i32.
llvm::Value *createLocalIndex(llvm::IRBuilderBase &b);
/// The workgroup's index in the launch, as an i64.
llvm::Value *createWorkgroupIndex(llvm::IRBuilderBase &b);

/// A variable in global memory that the host finds by its name.
llvm::GlobalVariable *createHostVariable(llvm::Module &module,
                                         llvm::StringRef name,
                                         llvm::Constant *contents);

} // namespace coral::debug

#endif // CORAL_LIB_DEBUG_KERNELS_H
