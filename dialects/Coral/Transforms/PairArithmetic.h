//===- PairArithmetic.h - Numbers as sums of two f32 ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DIALECTS_CORAL_TRANSFORMS_PAIRARITHMETIC_H
#define CORAL_DIALECTS_CORAL_TRANSFORMS_PAIRARITHMETIC_H

#include "coral/Dialect/Builders.h"

namespace coral::ir {

/// The number `hi + lo`, where `hi` is that sum rounded to f32.
struct Pair {
  mlir::Value hi, lo;
};

/// Emits double-word arithmetic. Error bounds are relative, in u = 2^-24, and
/// hold while nothing overflows or underflows.
class PairArithmetic {
public:
  PairArithmetic(mlir::OpBuilder &b, mlir::Location loc) : b(b), loc(loc) {}

  /// Splits an f64 without any f64 instruction. Error: u^2.
  Pair fromF64(mlir::Value x);
  Pair fromConstant(double x);
  /// These two are exact.
  Pair fromF32(mlir::Value x);
  Pair fromI32(mlir::Value x, bool isSigned);
  mlir::Value toF64(Pair x);

  /// Error: 3 u^2.
  Pair add(Pair x, Pair y);
  /// Error: 5 u^2.
  Pair multiply(Pair x, Pair y);
  /// Error: 12 u^2.
  Pair divide(Pair x, Pair y);
  /// Error: 4 u^2.
  Pair sqrt(Pair x);

  Pair negate(Pair x);
  Pair abs(Pair x);
  /// Like `arith.minnumf` or `arith.maxnumf`.
  Pair pickExtreme(Pair x, Pair y, bool isMaximum);
  Pair select(mlir::Value condition, Pair yes, Pair no);
  mlir::Value compare(mlir::arith::CmpFPredicate predicate, Pair x, Pair y);

private:
  Pair twoSum(mlir::Value x, mlir::Value y);
  /// Needs `x` to be zero or to have the larger exponent.
  Pair fastTwoSum(mlir::Value x, mlir::Value y);

  template <typename Op, typename... Operands>
  mlir::Value emit(Operands... operands) {
    return Op::create(b, loc, operands...);
  }
  mlir::Value real(double x) { return createFloat(b, loc, b.getF32Type(), x); }
  mlir::Value word(uint32_t x) { return createI32(b, loc, x); }

  mlir::OpBuilder &b;
  mlir::Location loc;
};

} // namespace coral::ir

#endif // CORAL_DIALECTS_CORAL_TRANSFORMS_PAIRARITHMETIC_H
