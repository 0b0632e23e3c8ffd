//===- Debugging.h - Prints, assertions and the sanitizer -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_DEBUGGING_H
#define CORAL_DIALECT_DEBUGGING_H

#include "coral/Debug/Calls.h"
#include "coral/Dialect/Coral.h"

namespace coral::ir {

/// The attribute of a debugging call.
constexpr llvm::StringLiteral debugTextAttrName = "text";

/// A module has this attribute while promotion is to mark the reads that may
/// find a variable unwritten.
constexpr llvm::StringLiteral marksReadsAttrName = "coral.marks_reads";

/// Calls one of coral/Debug/Calls.h on scalars, and declares it if need be.
mlir::func::CallOp createDebugCall(mlir::OpBuilder &b, mlir::Location loc,
                                   llvm::StringRef callee, llvm::StringRef text,
                                   mlir::ValueRange operands,
                                   mlir::TypeRange results = {});

/// Turns each `cf.assert` into a branch that reports the failure and exits.
void expandAssertions(mlir::func::FuncOp function);

/// Flattens the module and checks its bounds, and marks for the sanitizer what
/// the waist would not show: indices, and variables that are not in memory.
mlir::LogicalResult markForSanitizer(mlir::ModuleOp module,
                                     bool hasUnwrittenMemory);

} // namespace coral::ir

#endif // CORAL_DIALECT_DEBUGGING_H
