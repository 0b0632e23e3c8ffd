//===- Hyperbolic.h - Hyperbolic functions and their inverses -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_DEVICE_HYPERBOLIC_H
#define CORAL_MATH_DEVICE_HYPERBOLIC_H

#include "Exp.h"
#include "Log.h"

namespace coral::libm {

/// (exp(x) + sign exp(-x)) / 2 for 0 <= x < expLimit. With x = k ln(2) + r that
/// is a cosh(r) + b sinh(r), where a and b are sums of two powers of two.
CORAL_INLINE double expMean(double x, double sign) {
  Whole k = nearestWhole(x, log2e.hi);
  double head = fma(k.value, -ln2.hi, x); // Exact.
  double tail = k.value * -ln2.lo;
  double r = head + tail, square = r * r;
  double up = addToExponent(0.5, k.bits);
  double down = addToExponent(0.5, i32(-u32(k.bits)));
  double a = fma(sign, down, up), b = fma(-sign, down, up);

  Pair sum = orderedFma(b, head, a);
  // From k = 27 on, a and b lose `down`. It then weighs at most 0.7 ULP, so
  // 1.18 is near enough to exp(-r).
  double rest = fma(k.bits >= 27 ? down : 0, sign * 1.1875, sum.lo);
  rest =
      fma(b, fma(r * square, polynomial(square, sinhPolynomial), tail), rest);
  return sum.hi + fma(a * square, polynomial(square, coshPolynomial), rest);
}

CORAL_RARE double halfExpRare(double x) {
  return expAnywhere({abs(x), -0.0}, -1);
}

CORAL_INLINE double sinhOrCosh(double x, double sign) {
  double result = expMean(abs(x), sign);
  if (unlikely(!isBelow(x, expLimit)))
    result = halfExpRare(x);
  return result;
}
CORAL_INLINE double sinh(double x) { return copySign(sinhOrCosh(x, -1), x); }
CORAL_INLINE double cosh(double x) { return sinhOrCosh(x, 1); }

/// tanh(x) = g / (g + 1), where g = expm1(2 x) / 2.
CORAL_INLINE double tanh(double x) {
  ExpParts e = expParts(addToExponent(clampedMagnitude(x, 24), 1));
  double power = e.scaledPower(-1);
  Pair g = expGrowth(e, power, power - 0.5);
  // The estimate q is rounded so that 1 - q is exact. Then the residual,
  // g - q (g + 1), needs no exact denominator.
  double y = reciprocalTo29Bits(rounded(g) + 1);
  double shifted = fma(rounded(g), y, 1.0);
  double q = shifted - 1, complement = 2 - shifted;
  double residual = fma(complement, g.lo, fma(complement, g.hi, -q));
  return abs(x) >= 0x1p-27 ? copySign(fma(residual, y, q), x) : x;
}

/// The square root of a normalized pair, to 2^-80.
CORAL_INLINE Pair sqrtOfPair(Pair a) {
  double root = sqrt(a.hi);
  double residual = fma(-root, root, a.hi) + a.lo;
  return {root, 0.5 * residual * reciprocalTo29Bits(root)};
}

/// From here on, asinh(x) and acosh(x) are ln(2 x).
inline constexpr double areaLimit = 0x1p26;

/// ln(2 x) for a large x; otherwise acosh of 1, of less, or of NaN.
CORAL_RARE double areaRare(double x) {
  if (!(x > 1))
    return x == 1 ? 0 : notANumber;
  return isFinite(x) ? rounded(logPair(logParts(x, 1))) : x;
}

/// asinh(x) = log1p(x + (sqrt(x^2 + 1) - 1)).
CORAL_INLINE double asinh(double x) {
  Pair square = exactProduct(x, x);
  Pair sum = exactSum(square.hi, 1);
  Pair root = sqrtOfPair({sum.hi, sum.lo + square.lo});
  Pair f = orderedSum(abs(x), root.hi - 1);
  double result = log1pOfPair({f.hi, f.lo + root.lo});
  if (unlikely(!isBelow(x, areaLimit)))
    result = areaRare(abs(x));
  return copySign(result, x);
}

/// acosh(x) = log1p((x - 1) + sqrt(x^2 - 1)).
CORAL_INLINE double acosh(double x) {
  Pair square = exactProduct(x, x);
  Pair root = sqrtOfPair(orderedSum(square.hi - 1, square.lo));
  Pair f = orderedSum(root.hi, x - 1);
  double result = log1pOfPair({f.hi, f.lo + root.lo});
  if (unlikely(!((x > 1) & isBelow(x, areaLimit))))
    result = areaRare(x);
  return result;
}

/// atanh(x) = log1p(2 x / (1 - x)) / 2.
CORAL_INLINE double atanh(double x) {
  double a = abs(x);
  Quotient f = divide(Pair{2 * a, -0.0}, orderedSum(1, -a));
  double result =
      0.5 * log1pOfPair(orderedFma(f.residual, f.reciprocal, f.estimate));
  double beyond = a == 1 ? infinity : notANumber;
  return copySign(isBelow(x, 1) ? result : beyond, x);
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_HYPERBOLIC_H
