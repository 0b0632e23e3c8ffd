//===- Operations.h - Operators and pure built-ins on scalars -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_EMIT_OPERATIONS_H
#define CORAL_LIB_IMPORT_WGSL_EMIT_OPERATIONS_H

#include "Sema/Builtins.h"
#include "Sema/Constant.h"

#include "coral/Import/Common/Emitter.h"

namespace coral::wgsl {

/// Abstract numbers become i64 and f64.
mlir::Type convertScalarType(mlir::Builder &builder, const Type *scalar);
Signedness signednessOf(const Type *type);

Scalars emitConstant(Emitter &e, const Constant &constant);
Scalars emitUnary(Emitter &e, UnaryOp op, ScalarsRef operand);
/// Any operator but `&&` and `||`.
Scalars emitBinary(Emitter &e, const BinaryExpr &expr, ScalarsRef lhs,
                   ScalarsRef rhs);
mlir::Value emitConversion(Emitter &e, mlir::Value value, const Type *from,
                           const Type *to);
Scalars emitPureBuiltin(Emitter &e, const CallExpr &call,
                        ArrayRef<Scalars> args);
Scalars emitSubgroupBuiltin(Emitter &e, const CallExpr &call,
                            ArrayRef<Scalars> args);
Scalars emitAtomicBuiltin(Emitter &e, const CallExpr &call,
                          ArrayRef<Scalars> args);

/// A BuiltinFolder. It emits the call as for run time and evaluates those
/// operations, so a built-in has one definition and gives the same bits.
std::optional<SmallVector<uint64_t>> foldBuiltin(mlir::MLIRContext &context,
                                                 const CallExpr &call);

/// Applies `function` to each component; a lone scalar stands for all.
template <typename Function, typename... Operands>
Scalars componentwise(Function function, const Operands &...operands) {
  Scalars result;
  for (size_t i = 0, width = std::max({operands.size()...}); i < width; ++i)
    result.push_back(function(operands[operands.size() == 1 ? 0 : i]...));
  return result;
}

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_EMIT_OPERATIONS_H
