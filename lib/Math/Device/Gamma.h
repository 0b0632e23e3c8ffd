//===- Gamma.h - The logarithm of the gamma function ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Everything is summed in pairs, to an absolute error of about 2^-60. That is
// below 1 ULP except close to the zeros on the negative axis. The zeros at 1
// and 2 are factors of the formula, and cost nothing.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_MATH_DEVICE_GAMMA_H
#define CORAL_MATH_DEVICE_GAMMA_H

#include "Data/Gamma.h"
#include "Log.h"

namespace coral::libm {

/// From here on, Stirling's series is enough.
inline constexpr double stirlingLimit = 10;

/// lgamma(2 + t) for |t| <= 1/2.
CORAL_INLINE Pair lgammaNearTwo(double t) {
  Pair sum = orderedFma(polynomial(t, lgammaPolynomial), t, lgammaA2.hi);
  sum.lo += lgammaA2.lo;
  return ((sum * t + lgammaA1) * t + lgammaA0) * t;
}

/// lgamma(x) / 4 for a finite x >= stirlingLimit; the quarter cannot overflow
/// before the result does.
CORAL_INLINE Pair quarterStirling(double x) {
  double w = divide(1, clampedMagnitude(x, 0x1p100)).rounded();
  Pair series = exactProduct(w, polynomial(w * w, stirlingPolynomial));
  Pair ln = logFinePair(logParts(x));
  Pair rest = series + halfLn2Pi + Pair{-0.5 * ln.hi, -0.5 * ln.lo};
  return Pair{ln.hi - 1, ln.lo} * (0.25 * x) +
         Pair{0.25 * rest.hi, 0.25 * rest.lo};
}

/// ln|a|, for a normal a.
CORAL_INLINE Pair logOfMagnitude(Pair a) {
  double lost = a.lo * reciprocalTo29Bits(a.hi);
  Pair ln = logFinePair(logParts(abs(a.hi)));
  return {ln.hi, ln.lo + lost};
}

/// The product of i + t, for i from `first` up to but not including `end`.
CORAL_INLINE Pair risingProduct(double t, i32 first, i32 end) {
  Pair product = {1, 0};
#pragma nounroll
  for (i32 i = first; i < end; ++i)
    product = product * orderedSum(i, t);
  return product;
}

/// Too long to inline, and every operand takes its own way through it.
[[gnu::const, gnu::noinline]] inline double lgammaOutOfLine(double x) {
  if (!(abs(x) < 0x1p1015))
    return isNaN(x) ? x : infinity;
  if (x <= 0 && x == trunc(x))
    return infinity;
  if (isBelow(x, 0x1p-70))
    return -rounded(logPair(logPartsAnywhere(x)));

  Pair sum = {0, 0};
  bool large = !isBelow(x, stirlingLimit);
  if (large) {
    sum = quarterStirling(abs(x));
    if (x > 0)
      return 4 * rounded(sum);
    sum = {-4 * sum.hi, -4 * sum.lo};
  }

  // x = n + t, and gamma(x) is gamma(2 + t) times or over a product.
  double n = __builtin_roundeven(x), t = x - n;
  sum = sum + lgammaNearTwo(t);
  Pair product;
  if (large) {
    // Reflection: |gamma(x)| gamma(-x) = |pi / (x sin(pi t))|, which is also
    // gamma(2 + t) gamma(2 - t) / |x t (1 - t^2)|.
    sum = sum + lgammaNearTwo(-t);
    product = risingProduct(t, -1, 2) * x;
  } else {
    product = risingProduct(t, min(i32(n), 2), max(i32(n), 2));
  }
  Pair ln = logOfMagnitude(normalized(product));
  return rounded(sum + (n > 2 ? ln : -ln));
}

CORAL_INLINE double lgamma(double x) { return lgammaOutOfLine(x); }

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_GAMMA_H
