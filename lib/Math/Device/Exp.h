//===- Exp.h - Exponentials -----------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_DEVICE_EXP_H
#define CORAL_MATH_DEVICE_EXP_H

#include "Arithmetic.h"
#include "Data/Exp.h"

namespace coral::libm {

/// Up to here, exp(x) and exp(-x) are normal with room to spare.
inline constexpr double expLimit = 700;

/// exp(x) = 2^exponent power (1 + head + tail), to about 2^-62, where `power`
/// is in [1, 2), |head| < 0.022 and |tail| < 0.00025.
struct ExpParts {
  i32 exponent;
  double power, head, tail;

  /// 2^(exponent + bias) power, which must be normal.
  CORAL_INLINE double scaledPower(i32 bias = 0) const {
    return addToExponent(power, exponent + bias);
  }
  /// factor (1 + head + tail).
  CORAL_INLINE double times(double factor) const {
    return fma(factor, head + tail, factor);
  }
};

/// For |x| < 1100 and a small `lo`. The default, -0, costs no addition.
CORAL_INLINE ExpParts expParts(double x, double lo = -0.0) {
  Whole k = nearestWhole(x, 16 * log2e.hi);
  const auto &cell = expCells[k.bits & 15];
  double head = fma(k.value, -ln2.hi / 16, x); // Exact.
  double shift = fma(k.value, -ln2.lo / 16, cell.shift) + lo;
  double r = head + shift;
  return {k.bits >> 4, cell.power, head,
          fma(r * r, polynomial(r, expCellPolynomial), shift)};
}

/// 2^bias exp(x) for any x. A subnormal result is rounded twice: 0.77 ULP.
CORAL_INLINE double expAnywhere(Pair x, i32 bias = 0) {
  if (!isBelow(x.hi, 750))
    return x.hi < 0 ? 0 : x.hi * infinity;
  ExpParts e = expParts(x.hi, x.lo);
  // Two exact powers, of which only the second can round.
  i32 half = e.exponent >> 1;
  return e.times(e.power) * powerOfTwo(half) *
         powerOfTwo(e.exponent - half + bias);
}

CORAL_RARE double expRare(double x) { return expAnywhere({x, -0.0}); }

/// x = k ln(2) + r. The commonest function does without a table, at a price in
/// accuracy: 0.18 ULP from rounding r, 0.2 from Horner's rule, 0.5 at the end.
CORAL_INLINE double exp(double x) {
  Whole k = nearestWhole(x, log2e.hi);
  double r = fma(k.value, -ln2.lo, fma(k.value, -ln2.hi, x));
  double p = fma(fma(polynomial(r, expPolynomial), r, 1.0), r, 1.0);
  double result = addToExponent(p, k.bits);
  if (unlikely(!isBelow(x, expLimit)))
    result = expRare(x);
  return result;
}

CORAL_RARE double exp2Rare(double x) { return expAnywhere(ln2 * x); }

CORAL_INLINE double exp2(double x) {
  Whole k = nearestWhole(x);
  double r = x - k.value;
  double p = fma(polynomial(r, exp2Polynomial), r, 1.0);
  double result = addToExponent(p, k.bits);
  if (unlikely(!isBelow(x, 1020)))
    result = exp2Rare(x);
  return result;
}

/// offset + factor (head + tail), where the offset is zero or outweighs the
/// rest.
CORAL_INLINE Pair expGrowth(const ExpParts &e, double factor, double offset) {
  Pair sum = orderedFma(factor, e.head, offset);
  return {sum.hi, fma(factor, e.tail, sum.lo)};
}

CORAL_INLINE double expm1(double x) {
  ExpParts e = expParts(x);
  double power = e.scaledPower();
  Pair offset = exactSum(power, -1);
  Pair sum = expGrowth(e, power, offset.hi);
  double result = copySign(sum.hi + (sum.lo + offset.lo), x);
  if (unlikely(!isBelow(x, expLimit)))
    result = expRare(x) - 1;
  return result;
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_EXP_H
