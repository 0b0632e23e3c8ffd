//===- Roots.h - Reciprocal square root, cube root and hypotenuse ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_DEVICE_ROOTS_H
#define CORAL_MATH_DEVICE_ROOTS_H

#include "Arithmetic.h"

namespace coral::libm {

/// For 2^-900 <= x < 2^900. Halving the high word estimates the result within
/// 3.5%. Two of Newton's steps, scaled by 2 and then 8 and with constants that
/// centre their error, make that 2^-20. Cut to one word, the estimate has an
/// exact square, so the last, cubic step sees the true residual.
CORAL_INLINE double rsqrtOrdinary(double x) {
  double y = fromWords(0x5fe6eb50 - (highWord(x) >> 1));
  y *= fma(-x * y, y, 3 + 0x1.dp-10);
  y *= fma(-x * y, y, 12 + 0x1p-17);
  y = fromWords(highWord(y) - (4 << 20));
  double e = fma(-x, y * y, 1.0);
  return fma(fma(e, 0.375, 0.5), y * e, y);
}

CORAL_RARE double rsqrtRare(double x) {
  if (x == 0)
    return copySign(infinity, x);
  if (!(x > 0 && isFinite(x)))
    return x > 0 ? 0 : notANumber;
  double factor = x < 1 ? 0x1p200 : 0x1p-200;
  return rsqrtOrdinary(x * factor * factor) * factor;
}

CORAL_INLINE double rsqrt(double x) {
  double result = rsqrtOrdinary(x);
  if (unlikely(!isWithin(x, 0x1p-900, 0x1p900)))
    result = rsqrtRare(x);
  return result;
}

/// For 2^-900 <= x < 2^900. Newton's steps take an estimate y of x^(-1/3) from
/// 3.5% to 2^-31 without a division; the last one corrects the root itself.
CORAL_INLINE double cbrtOrdinary(double x) {
  double y = fromWords(0x553ef0ff - highWord(x) / 3);
  for (int i = 0; i < 3; ++i)
    y = fma(fma(-x * y, y * y, 1.0), y * (1.0 / 3), y);
  double root = x * (y * y);
  Pair square = exactProduct(root, root);
  double residual = fma(-square.lo, root, fma(-square.hi, root, x));
  return fma(residual, y * y * (1.0 / 3), root);
}

CORAL_RARE double cbrtRare(double x) {
  if (x == 0 || !isFinite(x))
    return x;
  bool small = x < 1;
  return cbrtOrdinary(x * (small ? 0x1p300 : 0x1p-300)) *
         (small ? 0x1p-100 : 0x1p100);
}

CORAL_INLINE double cbrt(double x) {
  double result = cbrtOrdinary(abs(x));
  if (unlikely(!isWithin(abs(x), 0x1p-900, 0x1p900)))
    result = cbrtRare(abs(x));
  return copySign(result, x);
}

CORAL_INLINE u32 largerMagnitudeWord(double x, double y) {
  return max(magnitudeWord(x), magnitudeWord(y));
}

/// sqrt(x^2 + y^2), given a root that is a few last places off at most.
CORAL_INLINE double refineHypot(double x, double y, double root) {
  Pair sum = exactProduct(x, x) + exactProduct(y, y);
  double residual = fma(-root, root, sum.hi) + sum.lo;
  return fma(residual, addToExponent(reciprocalTo14Bits(root), -1), root);
}

CORAL_RARE double hypotRare(double x, double y) {
  if (abs(x) == infinity || abs(y) == infinity)
    return infinity;
  if (isNaN(x) || isNaN(y) || (x == 0 && y == 0))
    return abs(x + y);
  bool small = largerMagnitudeWord(x, y) < highWord(1);
  double factor = small ? 0x1p640 : 0x1p-640;
  x *= factor;
  y *= factor;
  // A true square root would bring a rare path of its own.
  double sum = fma(x, x, y * y);
  return refineHypot(x, y, sum * rsqrtOrdinary(sum)) *
         (small ? 0x1p-640 : 0x1p640);
}

CORAL_INLINE double hypot(double x, double y) {
  double result = refineHypot(x, y, sqrt(x * x + y * y));
  if (unlikely(
          !isWithin(fromWords(largerMagnitudeWord(x, y)), 0x1p-400, 0x1p400)))
    result = hypotRare(x, y);
  return result;
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_ROOTS_H
