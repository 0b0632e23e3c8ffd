//===- DebugCalls.h - The calls that stand for debugging ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_CONVERSION_DEBUGCALLS_H
#define CORAL_LIB_CONVERSION_DEBUGCALLS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace coral::conversion {

/// Calls the function of the same name, with the text before `operands`. What
/// that needs is declared beside the function that `b` is in.
mlir::LLVM::CallOp lowerDebugCall(mlir::OpBuilder &b, mlir::Location loc,
                                  mlir::func::CallOp call,
                                  mlir::ValueRange operands);

} // namespace coral::conversion

#endif // CORAL_LIB_CONVERSION_DEBUGCALLS_H
