//===- Exact.h - Remainders, and taking floats apart ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_DEVICE_EXACT_H
#define CORAL_MATH_DEVICE_EXACT_H

#include "Arithmetic.h"

namespace coral::libm {

/// |x| mod |y|, by long division in steps of 26 bits: at most 81 of them.
CORAL_RARE double fmodRare(double x, double y) {
  if (!isFinite(x) || isNaN(y) || y == 0)
    return notANumber;
  if (abs(x) < abs(y))
    return x;
  Unpacked dividend = unpack(x), divisor = unpack(y);
  double d = divisor.significand, reciprocal = reciprocalTo29Bits(d);
  double remainder = dividend.significand;
  i32 bits = dividend.exponent - divisor.exponent;
  do {
    i32 step = min(bits, 26);
    bits -= step;
    remainder *= powerOfTwo(step);
    // Exact, and less than d in size, but of either sign.
    remainder = fma(-nearestWhole(remainder, reciprocal).value, d, remainder);
  } while (bits > 0);
  return scale(remainder < 0 ? remainder + d : remainder, divisor.exponent);
}

CORAL_INLINE double fmod(double x, double y) {
  // The quotient is one too large if the division rounded up to a whole number.
  double quotient = trunc(abs(x) / abs(y));
  double result = fma(-quotient, abs(y), abs(x));
  result = result < 0 ? result + abs(y) : result;
  if (unlikely(!(isBelow(quotient, 0x1p52) & isFinite(y))))
    result = fmodRare(x, y);
  return copySign(result, x);
}

CORAL_RARE double ldexpRare(double x, i32 n) { return scale(x, n); }

CORAL_INLINE double ldexp(double x, i32 n) {
  double result = x * addToExponent(1, n);
  if (unlikely(n < -1022 || n > 1023))
    result = ldexpRare(x, n);
  return result;
}

// NOLINTBEGIN(readability-identifier-naming): named as their symbols are.
CORAL_INLINE double frexp_fract(double x) {
  double fraction = copySign(addToExponent(unpack(x).significand, -1), x);
  return x != 0 && isFinite(x) ? fraction : x;
}

CORAL_INLINE i32 frexp_exp(double x) {
  return x != 0 && isFinite(x) ? unpack(x).exponent + 1 : 0;
}

CORAL_INLINE double modf_fract(double x) {
  return copySign(abs(x) == infinity ? 0 : x - trunc(x), x);
}
// NOLINTEND(readability-identifier-naming)

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_EXACT_H
