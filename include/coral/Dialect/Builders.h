//===- Builders.h - Shader semantics in terms of plain ops ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECT_BUILDERS_H
#define CORAL_DIALECT_BUILDERS_H

#include "coral/Dialect/Coral.h"

namespace coral::ir {

/// An integer constant of the given type, truncated to fit.
mlir::Value createInt(mlir::OpBuilder &b, mlir::Location loc, mlir::Type type,
                      int64_t value);
mlir::Value createI32(mlir::OpBuilder &b, mlir::Location loc, int64_t value);
/// A float constant of the given type, rounded to fit.
mlir::Value createFloat(mlir::OpBuilder &b, mlir::Location loc, mlir::Type type,
                        double value);
/// The zero of a scalar type, or a null pointer.
mlir::Value createZero(mlir::OpBuilder &b, mlir::Location loc, mlir::Type type);

/// Extends or truncates an integer to `type`.
mlir::Value createIntCast(mlir::OpBuilder &b, mlir::Location loc,
                          mlir::Value value, mlir::Type type, bool isSigned);

/// WGSL's conversion to an integer, which saturates at the nearest value that
/// the float type can also hold.
mlir::Value createClampedFloatToInt(mlir::OpBuilder &b, mlir::Location loc,
                                    mlir::Value value, mlir::Type type,
                                    bool isSigned);

/// Integer division that cannot trap: where the divisor is zero or the quotient
/// overflows, the quotient is `lhs` and the remainder zero.
mlir::Value createDiv(mlir::OpBuilder &b, mlir::Location loc, mlir::Value lhs,
                      mlir::Value rhs, bool isSigned);
mlir::Value createRem(mlir::OpBuilder &b, mlir::Location loc, mlir::Value lhs,
                      mlir::Value rhs, bool isSigned);

/// Shifts by `count`, of any integer type, modulo the width of `value`.
mlir::Value createShl(mlir::OpBuilder &b, mlir::Location loc, mlir::Value value,
                      mlir::Value count);
mlir::Value createShr(mlir::OpBuilder &b, mlir::Location loc, mlir::Value value,
                      mlir::Value count, bool isSigned);

/// Bit fields. `offset` and `count` are unsigned integers of any type, and are
/// clamped so that the field lies within the value.
mlir::Value createExtractBits(mlir::OpBuilder &b, mlir::Location loc,
                              mlir::Value value, mlir::Value offset,
                              mlir::Value count, bool isSigned);
mlir::Value createInsertBits(mlir::OpBuilder &b, mlir::Location loc,
                             mlir::Value value, mlir::Value field,
                             mlir::Value offset, mlir::Value count);

/// The index of the highest bit that differs from the sign (or from zero), or
/// of the lowest set bit; -1 if there is none.
mlir::Value createFirstLeadingBit(mlir::OpBuilder &b, mlir::Location loc,
                                  mlir::Value value, bool isSigned);
mlir::Value createFirstTrailingBit(mlir::OpBuilder &b, mlir::Location loc,
                                   mlir::Value value);

/// Whether this is the lowest active lane.
mlir::Value createSubgroupElect(mlir::OpBuilder &b, mlir::Location loc);
/// The value of the lowest active lane.
mlir::Value createSubgroupBroadcastFirst(mlir::OpBuilder &b, mlir::Location loc,
                                         mlir::Value value);
/// Whether all active lanes hold equal values.
mlir::Value createSubgroupAllEqual(mlir::OpBuilder &b, mlir::Location loc,
                                   mlir::Value value);
/// The value of lane `index` (an i32) of this lane's quad. A quad swap is a
/// `subgroup_shuffle xor` by 1, 2 or 3.
mlir::Value createQuadBroadcast(mlir::OpBuilder &b, mlir::Location loc,
                                mlir::Value value, mlir::Value index);

} // namespace coral::ir

#endif // CORAL_DIALECT_BUILDERS_H
