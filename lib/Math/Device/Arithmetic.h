//===- Arithmetic.h - Polynomials, pairs and quotients --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_DEVICE_ARITHMETIC_H
#define CORAL_MATH_DEVICE_ARITHMETIC_H

#include "Bits.h"
#include "Data/Arithmetic.h"

namespace coral::libm {

/// c[0] + c[1] x + ..., by Horner's rule.
template <int First = 0, typename Coefficient, int Count>
CORAL_INLINE double polynomial(double x, Coefficient (&c)[Count]) {
  if constexpr (First == Count - 1)
    return c[First];
  else
    return fma(polynomial<First + 1>(x, c), x, c[First]);
}

/// A whole number, and its last 32 bits.
struct Whole {
  double value;
  i32 bits;
};

/// The whole number nearest to a b, for |a b| < 2^51. Adding a large constant
/// rounds sooner than a conversion does.
CORAL_INLINE Whole nearestWhole(double a, double b = 1) {
  constexpr double shifter = 0x1.8p52;
  double shifted = fma(a, b, shifter);
  return {shifted - shifter, i32(lowWord(shifted))};
}

CORAL_INLINE double rounded(Pair a) { return a.hi + a.lo; }
CORAL_INLINE Pair operator-(Pair a) { return {-a.hi, -a.lo}; }

/// a + b exactly, if a is a multiple of the last place of b.
CORAL_INLINE Pair orderedSum(double a, double b) {
  double hi = a + b;
  return {hi, (a - hi) + b};
}

/// a + b exactly.
CORAL_INLINE Pair exactSum(double a, double b) {
  double hi = a + b;
  double bPart = hi - a;
  return {hi, (a - (hi - bPart)) + (b - bPart)};
}

/// a b exactly, unless it underflows.
CORAL_INLINE Pair exactProduct(double a, double b) {
  double hi = a * b;
  return {hi, fma(a, b, -hi)};
}

/// a b + c to twice the precision, if c is zero or |a b| <= |c| / 2, about.
CORAL_INLINE Pair orderedFma(double a, double b, double c) {
  double hi = fma(a, b, c);
  return {hi, fma(a, b, c - hi)};
}

/// The same sum, with `lo` no more than half a last place of `hi`.
CORAL_INLINE Pair normalized(Pair a) { return orderedSum(a.hi, a.lo); }

CORAL_INLINE Pair operator+(Pair a, Pair b) {
  Pair sum = exactSum(a.hi, b.hi);
  return {sum.hi, sum.lo + (a.lo + b.lo)};
}
CORAL_INLINE Pair operator*(Pair a, double b) {
  Pair product = exactProduct(a.hi, b);
  return {product.hi, fma(a.lo, b, product.lo)};
}
/// Leaves out a.lo b.lo.
CORAL_INLINE Pair operator*(Pair a, Pair b) {
  Pair product = a * b.hi;
  return {product.hi, fma(a.hi, b.lo, product.lo)};
}

// A GPU's estimate of 1 / d differs between chips, and a correctly rounded
// quotient costs a range check and a branch. These reciprocals have neither
// drawback. They need 2^-1020 < |d| < 2^1020.

/// 1 / d within 5.1%.
CORAL_INLINE double reciprocalTo4Bits(double d) {
  return fromWords(reciprocalMagic - highWord(d));
}
CORAL_INLINE double reciprocalTo14Bits(double d) {
  double y = reciprocalTo4Bits(d);
  double e = fma(-d, y, reciprocalCentre);
  return y * fma(e, e, reciprocalOffset);
}
CORAL_INLINE double reciprocalTo29Bits(double d) {
  double y = reciprocalTo14Bits(d);
  return fma(fma(-d, y, 1.0), y, y);
}

/// estimate + residual reciprocal, with a relative error below 2^-59.
struct Quotient {
  double estimate, residual, reciprocal;

  CORAL_INLINE double rounded() const {
    return fma(residual, reciprocal, estimate);
  }
};

CORAL_INLINE Quotient divide(double n, double d) {
  double y = reciprocalTo29Bits(d);
  double q = n * y;
  return {q, fma(-q, d, n), y};
}

/// The pairs need not be normalized.
CORAL_INLINE Quotient divide(Pair n, Pair d) {
  double y = reciprocalTo29Bits(rounded(d));
  double q = rounded(n) * y;
  return {q, fma(-q, d.lo, fma(-q, d.hi, n.hi) + n.lo), y};
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_ARITHMETIC_H
