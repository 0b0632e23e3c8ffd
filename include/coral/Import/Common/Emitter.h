//===- Emitter.h - Built-in functions on scalarised values ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The built-ins that WGSL and SPIR-V have in common, written once so that a
// shader gives the same bits in either language.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_IMPORT_COMMON_EMITTER_H
#define CORAL_IMPORT_COMMON_EMITTER_H

#include "mlir/IR/Builders.h"

namespace coral {

/// The components of a vector, or those of a matrix, column after column.
using Scalars = llvm::SmallVector<mlir::Value, 4>;
using ScalarsRef = llvm::ArrayRef<mlir::Value>;

/// How the bits of an integer are to be read. Floats ignore it.
enum class Signedness : bool { Unsigned, Signed };

/// Emits operations at a builder's insertion point. It is cheap to make one for
/// each expression. The operands of a function have one scalar type unless its
/// comment says otherwise; a function on `Value` is applied by component.
class Emitter {
public:
  using Value = mlir::Value;
  using Type = mlir::Type;

  /// `precise` forbids the contraction of every sum and product emitted.
  Emitter(mlir::OpBuilder &builder, mlir::Location loc, bool precise = false)
      : builder(builder), loc(loc), precise(precise) {}

  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return Op::create(builder, loc, std::forward<Args>(args)...);
  }

  // Arithmetic, on integers and floats alike: Arithmetic.cpp.

  Value intConstant(Type type, int64_t value);
  /// `value` rounded to nearest in `type`.
  Value floatConstant(Type type, double value);
  Value zero(Type type);
  Value add(Value x, Value y);
  Value sub(Value x, Value y);
  Value mul(Value x, Value y);
  Value negate(Value x);
  Value select(Value condition, Value onTrue, Value onFalse);
  Value abs(Value x);
  /// -1, 0 or 1.
  Value sign(Value x);
  /// If one operand is NaN, the result is the other.
  Value min(Value x, Value y, Signedness signedness = Signedness::Signed);
  Value max(Value x, Value y, Signedness signedness = Signedness::Signed);
  /// min(max(x, low), high)
  Value clamp(Value x, Value low, Value high,
              Signedness signedness = Signedness::Signed);
  /// Extends or truncates an integer.
  Value resize(Value x, Type type, Signedness signedness);
  /// Extends or rounds a float.
  Value convertFloat(Value x, Type type);

  // Floats only: Arithmetic.cpp.

  Value div(Value x, Value y);
  Value sqrt(Value x);
  Value saturate(Value x);
  /// x - floor(x)
  Value fract(Value x);
  /// The fractional and the whole part, both with the sign of `x`.
  std::pair<Value, Value> modf(Value x);
  /// x * (1 - t) + y * t
  Value mix(Value x, Value y, Value t);
  Value step(Value edge, Value x);
  Value smoothstep(Value low, Value high, Value x);
  Value degrees(Value x);
  Value radians(Value x);
  /// Rounds to the nearest f16, and back.
  Value quantizeToF16(Value x);

  // Vectors and matrices: LinearAlgebra.cpp.

  /// Integers or floats, summed from the first component on.
  Value dot(ScalarsRef x, ScalarsRef y);
  Scalars scale(ScalarsRef x, Value factor);
  Scalars cross(ScalarsRef x, ScalarsRef y);
  Value length(ScalarsRef x);
  Value distance(ScalarsRef x, ScalarsRef y);
  Scalars normalize(ScalarsRef x);
  Scalars faceForward(ScalarsRef normal, ScalarsRef incident,
                      ScalarsRef reference);
  Scalars reflect(ScalarsRef incident, ScalarsRef normal);
  Scalars refract(ScalarsRef incident, ScalarsRef normal, Value eta);
  /// The product of `x`, which has `inner` columns, and `y`, which has `inner`
  /// rows. A vector is a row on the left and a column on the right, and an
  /// `inner` of 1 gives the outer product.
  Scalars matrixProduct(ScalarsRef x, ScalarsRef y, unsigned inner);
  static Scalars transpose(ScalarsRef matrix, unsigned rows);
  /// Of a square matrix of order 2 to 4.
  Value determinant(ScalarsRef matrix);
  Scalars inverse(ScalarsRef matrix);

  // Bits: Bits.cpp. The first component lies in the lowest bits.

  /// Reads the bits of `x` as scalars of `type`. The total width must be a
  /// multiple of that type's.
  Scalars bitcast(ScalarsRef x, Type type);
  /// `offset` and `count` are unsigned integers of any width; a field that
  /// reaches beyond `x` is cut short, as in WGSL.
  Value extractBits(Value x, Value offset, Value count, Signedness signedness);
  Value insertBits(Value x, Value bits, Value offset, Value count);
  /// The index of the highest bit that is set or, if signed, that differs from
  /// the sign. -1 if there is none.
  Value firstLeadingBit(Value x, Signedness signedness);
  /// The index of the lowest bit that is set, or -1.
  Value firstTrailingBit(Value x);
  /// pack4x8snorm and its kin: two or four f32 to an i32, and back.
  Value packNormalized(ScalarsRef x, Signedness signedness);
  Scalars unpackNormalized(Value x, unsigned count, Signedness signedness);
  /// pack2x16float: two f32 to an i32, and back.
  Value packHalves(ScalarsRef x);
  Scalars unpackHalves(Value x);
  /// pack4xI8 and its kin: four i32 to one, and back.
  Value packBytes(ScalarsRef x, Signedness signedness, bool clamped);
  Scalars unpackBytes(Value x, Signedness signedness);
  /// dot4I8Packed and dot4U8Packed.
  Value dotPacked(Value x, Value y, Signedness signedness);

  mlir::OpBuilder &builder;
  mlir::Location loc;
  bool precise;
};

} // namespace coral

#endif // CORAL_IMPORT_COMMON_EMITTER_H
