//===- Trig.h - Sine, cosine and tangent ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// x = j pi / 32 + shift + r, and the addition formulas do the rest. The shift
// puts each cell where its sine and cosine are all but exact as doubles (Gal,
// "Computing elementary functions: a new approach", 1986). All three functions
// reduce alike, so a kernel that takes two of one angle shares most of the
// work.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_MATH_DEVICE_TRIG_H
#define CORAL_MATH_DEVICE_TRIG_H

#include "Arithmetic.h"
#include "Data/Trig.h"

namespace coral::libm {

/// j pi / 32 + shift + head + tail.
struct Angle {
  u32 j;
  double head, tail;

  CORAL_INLINE double r() const { return head + tail; }
  CORAL_INLINE double cellSin() const { return trigCells[j & 31].sin; }
  CORAL_INLINE double cellCos() const { return trigCells[j & 31].cos; }
  /// The table covers half a turn; the other half has the opposite sign.
  CORAL_INLINE double withSign(double x) const {
    return withHighWord(x, highWord(x) ^ (j << 26 & signBit));
  }
};

CORAL_INLINE double cellShift(u32 j) { return fromWords(trigShifts[j & 31]); }

/// Reduces with 106 bits of pi.
CORAL_INLINE Angle reduceAngle(double x) {
  Whole j = nearestWhole(x, trigStepsPerRadian);
  return {u32(j.bits), fma(j.value, -trigStep.hi, x), // Exact.
          fma(j.value, -trigStep.lo, -cellShift(j.bits))};
}

/// Whether 106 bits were enough: |x| < 2^32 and |r| >= 2^-48 |x|.
CORAL_INLINE bool isReduced(Angle angle, double x) {
  return isBelow(x, 0x1p32) &
         (abs(coarse(angle.r())) >= abs(coarse(x)) * 0x1p-6F);
}

/// Reduces |x| < 2^32 with 159 bits of pi. Twiddle factors need this often, for
/// their angles include the multiples of pi / 2.
CORAL_INLINE Angle reduceClosely(double x) {
  Whole j = nearestWhole(x, trigStepsPerRadian);
  Pair low = exactProduct(j.value, -trigStep.lo);
  Pair r = exactSum(fma(j.value, -trigStep.hi, x), low.hi);
  return {u32(j.bits), r.hi,
          r.lo + fma(j.value, -trigStepRest, low.lo) - cellShift(j.bits)};
}

/// Reduces a finite x >= 2^-10 by Payne and Hanek's method: of x / (2 pi), only
/// 192 bits of the constant reach the fraction. Of that, 139 bits are right,
/// and no double cancels more than 64.
CORAL_INLINE Angle reduceAnyAngle(double x) {
  u32 first = (highWord(x) >> 20) - 1075 + 64;
  auto digits = [first](u32 word) {
    u32 index = first / 32 + word;
    u64 both = u64(turnsPerRadian[index]) << 32 | turnsPerRadian[index + 1];
    return u32(both << first % 32 >> 32);
  };
  u64 high = (highWord(x) & 0xfffff) | 0x100000, low = lowWord(x);
  u64 lowProduct = 0, product = 0;
  u32 previous = 0, fraction[6];
#pragma unroll
  for (int word = 5; word >= 0; --word) {
    u32 current = digits(word);
    lowProduct = low * current + (lowProduct >> 32);
    product = high * previous + u32(lowProduct) + (product >> 32);
    fraction[word] = u32(product);
    previous = current;
  }

  // The first six bits count steps of pi / 32.
  u32 j = (fraction[0] + (1 << 25)) >> 26;
  double weight = 0x1p-26;
  Pair steps = {i32(fraction[0] - (j << 26)) * weight, 0};
#pragma unroll
  for (int word = 1; word < 5; ++word) {
    weight *= 0x1p-32;
    Pair sum = orderedSum(steps.hi, fraction[word] * weight);
    steps = {sum.hi, steps.lo + sum.lo};
  }
  Pair r = steps * trigStep;
  return {j, r.hi, r.lo - cellShift(j)};
}

/// a cos(r) + b sin(r). The term beside `a` is rounded on its own. If it is as
/// large as the result, the last sum is exact; if not, that costs 0.25 ULP.
CORAL_INLINE double rotate(Angle angle, double a, double b) {
  double r = angle.r(), square = r * r;
  // These are negated, so that as zeros they let sin(-0) be -0.
  double sinRest =
      fma(-r * square, polynomial(square, sinPolynomial), -angle.tail);
  double cosRest = -square * polynomial(square, cosPolynomial);
  return a + fma(b, angle.head, -fma(b, sinRest, a * cosRest));
}

CORAL_INLINE double sinOf(Angle angle) {
  return angle.withSign(rotate(angle, angle.cellSin(), angle.cellCos()));
}

CORAL_INLINE double cosOf(Angle angle) {
  return angle.withSign(rotate(angle, angle.cellCos(), -angle.cellSin()));
}

/// (sin + cos tan(r)) / (cos - sin tan(r)), in pairs.
CORAL_INLINE double tanOf(Angle angle) {
  double r = angle.r(), square = r * r;
  double rest = fma(r * square, polynomial(square, tanPolynomial), angle.tail);
  auto combine = [&](double a, double b) -> Pair {
    Pair sum = orderedFma(b, angle.head, a);
    return {sum.hi, fma(b, rest, sum.lo)};
  };
  double sin = angle.cellSin(), cos = angle.cellCos();
  return divide(combine(sin, cos), combine(cos, -sin)).rounded();
}

template <double (&Function)(Angle), bool Odd>
CORAL_RARE double trigRare(double x) {
  if (!isFinite(x))
    return notANumber;
  double result = Function(isBelow(x, 0x1p32) ? reduceClosely(abs(x))
                                              : reduceAnyAngle(abs(x)));
  return Odd && x < 0 ? -result : result;
}

template <double (&Function)(Angle), bool Odd>
CORAL_INLINE double trig(double x) {
  Angle angle = reduceAngle(x);
  double result = Function(angle);
  if (unlikely(!isReduced(angle, x)))
    result = trigRare<Function, Odd>(x);
  return result;
}

CORAL_INLINE double sin(double x) { return trig<sinOf, true>(x); }
CORAL_INLINE double cos(double x) { return trig<cosOf, false>(x); }
CORAL_INLINE double tan(double x) {
  // Below this the tangent rounds to x, and the quotient would lose the sign of
  // zero.
  double result = trig<tanOf, true>(x);
  return isBelow(x, 0x1p-27) ? x : result;
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_TRIG_H
