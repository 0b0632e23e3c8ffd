//===- InverseTrig.h - Inverse sine, cosine and tangent -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_DEVICE_INVERSETRIG_H
#define CORAL_MATH_DEVICE_INVERSETRIG_H

#include "Arithmetic.h"
#include "Data/InverseTrig.h"

namespace coral::libm {

/// asin(s) for s = |x| up to 1/2. Beyond that s = sqrt((1 - |x|) / 2), and
/// asin(|x|) = pi / 2 - 2 asin(s). The square root turns |x| > 1 into NaN.
CORAL_INLINE Pair asinOfReduced(double x, bool small) {
  double radicand = fma(abs(x), -0.5, 0.5);
  double root = sqrt(radicand);
  // What the root lacks is residual / (2 root); a rough reciprocal will do.
  double residual = fma(-root, root, radicand);
  u32 halfReciprocal = highWord(reciprocalTo4Bits(root)) - (1 << 20);
  double slope = fromWords(halfReciprocal & -u32(!small));
  double s = small ? abs(x) : root;
  double square = small ? x * x : radicand;
  return {
      s, fma(s * square, polynomial(square, asinPolynomial), residual * slope)};
}

/// quarters pi / 2 + factor angle, where both multipliers are 0, 1 or 2 in
/// size.
CORAL_INLINE double fromQuarterTurns(double quarters, double factor,
                                     Pair angle) {
  Pair sum = orderedFma(factor, angle.hi, quarters * halfPi.hi);
  return sum.hi + fma(factor, angle.lo, fma(quarters, halfPi.lo, sum.lo));
}

CORAL_INLINE double asin(double x) {
  bool small = isBelow(x, 0.5);
  return copySign(
      fromQuarterTurns(small ? 0 : 1, small ? 1 : -2, asinOfReduced(x, small)),
      x);
}

CORAL_INLINE double acos(double x) {
  bool small = isBelow(x, 0.5);
  bool negative = coarse(x) < 0;
  double factor = small ? -1 : 2;
  return fromQuarterTurns(small      ? 1
                          : negative ? 2
                                     : 0,
                          negative ? -factor : factor, asinOfReduced(x, small));
}

/// atan(x) = atan(c) + atan((x - c) / (1 + x c)), where c is x rounded to four
/// bits and kept within the table. The new operand is at most 1/32, and at most
/// 1/16 of the result unless c is 0.
struct AtanPivot {
  double c;
  Pair angle;
};

CORAL_INLINE AtanPivot atanPivot(double x) {
  constexpr u32 first = highWord(1.0 / 32) >> 17, last = highWord(32) >> 17;
  u32 code = min((highWord(x) + (1 << 16)) >> 17, last);
  const auto &cell = atanCells[max(code, first - 1) - (first - 1)];
  return {fromWords(code < first ? 0 : code << 17), {cell.hi, cell.lo}};
}

/// atan(t) - t + addend.
CORAL_INLINE double atanRest(double t, double addend) {
  double square = t * t;
  return fma(t * square, polynomial(square, atanPolynomial), addend);
}

CORAL_INLINE double atan(double x) {
  double a = clampedMagnitude(x, 0x1p60);
  AtanPivot pivot = atanPivot(a);
  double t = divide(a - pivot.c, fma(a, pivot.c, 1.0)).rounded();
  double angle = pivot.angle.hi + (t + atanRest(t, pivot.angle.lo));
  return isNaN(x) ? x : copySign(angle, x);
}

/// The angle of (-x, y) if `left`, else of (x, y), for x and y between 2^-400
/// and 2^400, or y = 0.
CORAL_INLINE double upperAngle(double y, double x, bool left) {
  AtanPivot pivot = atanPivot(y * reciprocalTo14Bits(x));
  Quotient t = divide(fma(-pivot.c, x, y), fma(pivot.c, y, x));
  double half = left ? 2 : 0, sign = left ? -1 : 1;
  double rest =
      fma(t.residual, t.reciprocal, atanRest(t.rounded(), pivot.angle.lo));
  return fma(sign, pivot.angle.hi, half * halfPi.hi) +
         fma(sign, t.estimate, fma(sign, rest, half * halfPi.lo));
}

CORAL_RARE double atan2Rare(double y, double x) {
  if (isNaN(x) || isNaN(y))
    return notANumber;
  bool left = i32(highWord(x)) < 0;
  // Zero and infinity act as powers of two far outside the range, and of two
  // zeros y is the smaller.
  auto unpackAny = [](double value, i32 zeroExponent) -> Unpacked {
    if (value == 0)
      return {1, zeroExponent};
    return isFinite(value) ? unpack(value) : Unpacked{1, 4000};
  };
  Unpacked rise = unpackAny(y, -8000), run = unpackAny(x, -4000);
  i32 binades = rise.exponent - run.exponent;
  i32 kept = max(min(binades, 100), -100);
  double angle =
      upperAngle(addToExponent(rise.significand, kept), run.significand, left);
  // A tiny angle is proportional to y.
  return copySign(scale(angle, left ? 0 : min(binades - kept, 0)), y);
}

CORAL_INLINE double atan2(double y, double x) {
  double result = copySign(upperAngle(abs(y), abs(x), coarse(x) < 0), y);
  if (unlikely(!(isWithin(abs(y), 0x1p-400, 0x1p400) &
                 isWithin(abs(x), 0x1p-400, 0x1p400))))
    result = atan2Rare(y, x);
  return result;
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_INVERSETRIG_H
