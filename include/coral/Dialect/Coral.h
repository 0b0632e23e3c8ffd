//===- Coral.h - The coral dialect ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_CORAL_H
#define CORAL_DIALECT_CORAL_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/BuiltinOps.h"

#include "coral/Dialect/CoralDialect.h.inc"
#include "coral/Dialect/CoralEnums.h.inc"
#include "coral/Dialect/CoralInterfaces.h.inc"

#define GET_TYPEDEF_CLASSES
#include "coral/Dialect/CoralTypes.h.inc"

#define GET_OP_CLASSES
#include "coral/Dialect/CoralOps.h.inc"

namespace coral::ir {

constexpr unsigned subgroupSize = 32;

/// Marks a module that `--coral-flatten` has been through.
constexpr llvm::StringLiteral flatAttrName = "coral.flat";

/// The space that a value of pointer type points into.
Space getSpace(mlir::Value pointer);

/// The bytes that a scalar or a pointer takes in memory.
unsigned getStoreSize(mlir::Type type);

/// The attribute `coral.fma`. On a function it overrides `--fma`, there and in
/// the callees that have none; inlining moves it to the operations.
void setFmaPolicy(mlir::Operation *op, FmaPolicy policy);
std::optional<FmaPolicy> getFmaPolicy(mlir::Operation *op);

/// The attribute `coral.native_f64`, which keeps a function and its callees out
/// of DF64; inlining moves it to the operations.
void setNativeF64(mlir::Operation *op);
bool hasNativeF64(mlir::Operation *op);

} // namespace coral::ir

#endif // CORAL_DIALECT_CORAL_H
