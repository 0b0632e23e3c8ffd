//===- OpenCL.h - A call of an OpenCL built-in function -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_LLVM_OPENCL_H
#define CORAL_LIB_IMPORT_LLVM_OPENCL_H

#include "llvm/IR/IRBuilder.h"

namespace coral::nvvm {

struct Builtin {
  llvm::StringRef name;
  llvm::Type *result;
  llvm::SmallVector<llvm::Value *, 4> arguments;
  /// Of the first parameter, or of what it points to.
  bool isSigned;
};

/// The value of a built-in function that only computes, or null if there is no
/// such function for these types.
llvm::Value *computeBuiltin(llvm::IRBuilderBase &b, const Builtin &call);

} // namespace coral::nvvm

#endif // CORAL_LIB_IMPORT_LLVM_OPENCL_H
