//===- Erf.h - The error function and its complement ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_DEVICE_ERF_H
#define CORAL_MATH_DEVICE_ERF_H

#include "Data/Erf.h"
#include "Exp.h"

namespace coral::libm {

/// erfc(|x|) = exp(-x^2) g(|x|), where g is smooth and comes from a table of
/// polynomials. NaN counts as large.
CORAL_INLINE Pair scaledErfc(double x, i32 bias) {
  // There the result underflows to zero, and the table ends.
  double a = clampedMagnitude(x, 27.5);
  u32 code = (highWord(a + 1) + (1 << 16)) >> 17;
  const auto &cell = erfcCells[code - (highWord(1) >> 17)];
  double t = a - (fromWords(code << 17) - 1); // Exact.
  double rest = fma(t, polynomial(t, cell.polynomial), cell.lo);

  Pair square = exactProduct(a, a);
  ExpParts e = expParts(-square.hi, -square.lo);
  rest = fma(cell.hi + rest, e.head + e.tail, rest);
  return Pair{cell.hi, rest} * e.scaledPower(bias);
}

/// whole - a, for a whole number that outweighs a.
CORAL_INLINE double subtractFrom(double whole, Pair a) {
  Pair difference = orderedSum(whole, -a.hi);
  return difference.hi + (difference.lo - a.lo);
}

CORAL_INLINE double erfc(double x) {
  // The bias keeps every term normal, until one last product rounds a tiny
  // result.
  Pair tail = scaledErfc(x, 256);
  double result =
      i32(highWord(x)) < 0 ? subtractFrom(0x2p256, tail) : rounded(tail);
  return isNaN(x) ? x : result * 0x1p-256;
}

CORAL_INLINE double erf(double x) {
  if (!(abs(x) >= 0.75))
    return fma(x, polynomial(x * x, erfPolynomial), x);
  return copySign(subtractFrom(1, scaledErfc(clampedMagnitude(x, 8), 0)), x);
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_ERF_H
