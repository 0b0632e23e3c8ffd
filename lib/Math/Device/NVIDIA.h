//===- NVIDIA.h - Division and square root from hardware estimates --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The chips only estimate 1 / x and 1 / sqrt(x). These routines refine the
// estimates to the correctly rounded result, which is the same for every
// estimate within these relative errors:
//
//   f64: 2^-19, in a high word alone        f32: 2^-22
//
// `Seeds` supplies them as `reciprocal` and `rsqrt`, with subnormal operands
// and results flushed to zero. The tests try every admissible estimate.
//
// With u = 2^-precision and a and b in [1, 2), a / b is at least u^2 / b away
// from any midpoint of two floats. Two facts follow (Markstein, "Computation of
// elementary functions on the IBM RISC System/6000 processor", 1990;
// Brisebarre, Muller and Raina, "Accelerating correctly rounded floating-point
// division when the divisor is known in advance", 2004):
//
// - Newton's step from a y within one last place of 1 / b rounds correctly,
//   unless the significand of b is all ones.
// - If y is 1 / b correctly rounded and q = a y, so is q + (a - b q) y.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_MATH_DEVICE_NVIDIA_H
#define CORAL_MATH_DEVICE_NVIDIA_H

#include "Bits.h"

namespace coral::libm {

template <typename Float>
CORAL_INLINE Float newtonReciprocal(Float b, Float y) {
  return fma(fma(-b, y, Float(1)), y, y);
}

/// a / b, given its correctly rounded reciprocal y, if nothing underflows.
template <typename Float>
CORAL_INLINE Float divideBy(Float a, Float b, Float y) {
  Float q = a * y;
  return fma(fma(-b, q, a), y, q);
}

/// Shifts right, rounding to nearest and ties to even. 0 < count < 64.
CORAL_INLINE u64 shiftRounded(u64 value, u32 count) {
  u64 half = u64(1) << (count - 1);
  return (value + half - 1 + (value >> count & 1)) >> count;
}

template <typename Seeds>
struct Refined {
  /// target / b within 0.57 ULP, for a target at or very near 1.
  CORAL_INLINE static double nearReciprocal(double b, double target = 1) {
    double y = Seeds::reciprocal(b);
    double e = fma(-b, y, target);
    return fma(fma(e, e, e), y, y);
  }

  // These are 1 / b, correctly rounded if isPlainDivisor(b) and b is normal.
  // For zero and subnormals they are NaN.
  CORAL_INLINE static double plainReciprocal(double b) {
    return newtonReciprocal(b, nearReciprocal(b));
  }
  CORAL_INLINE static float plainReciprocal(float b) {
    return newtonReciprocal(b, newtonReciprocal(b, Seeds::reciprocal(b)));
  }

  // The reciprocal is not tiny, and the significand is not all ones.
  CORAL_INLINE static bool isPlainDivisor(double b) {
    return isBelow(b, 0x1p1016) & (lowWord(b) != ~0U);
  }
  CORAL_INLINE static bool isPlainDivisor(float b) {
    return (abs(b) < 0x1p125F) & (__builtin_bit_cast(u32, b) << 9 != ~0U << 9);
  }

  /// a / b where an operand is zero, infinite or NaN.
  CORAL_INLINE static double divideSpecial(double a, double b) {
    double y = b == 0 ? infinity : isFinite(b) ? 1 : isNaN(b) ? b : 0;
    return a * copySign(y, b);
  }

  CORAL_RARE static double divideRare(double a, double b) {
    if (a == 0 || b == 0 || !isFinite(a) || !isFinite(b))
      return divideSpecial(a, b);
    u32 sign = (highWord(a) ^ highWord(b)) & signBit;
    Unpacked dividend = unpack(a), divisor = unpack(b);
    double n = dividend.significand, d = divisor.significand;
    double y = d == 2 - 0x1p-52 ? 0.5 + 0x1p-53 : plainReciprocal(d);
    double q = divideBy(n, d, y);

    i32 binades = dividend.exponent - divisor.exponent;
    i32 field = i32(highWord(q) >> 20) + binades;
    double result = field > 2046 ? infinity : addToExponent(q, binades);
    if (field < 1) {
      // Two more bits say on which side of q the quotient lies, so that a
      // second rounding does no harm.
      double remainder = fma(-d, q, n);
      u64 digits = toBits(withHighWord(q, (highWord(q) & 0xfffff) | 0x100000));
      digits = 4 * digits + (remainder > 0) - (remainder < 0);
      result = fromBits(shiftRounded(digits, min(3 - field, 60)));
    }
    return withHighWord(result, highWord(result) | sign);
  }

  /// In f64 nothing underflows, no significand is all ones, and the second
  /// rounding of a quotient is harmless.
  CORAL_RARE static float divideRare(float a, float b) {
    if (a == 0 || b == 0 || !isFinite(a) || !isFinite(b))
      return float(divideSpecial(a, b));
    return float(divideBy<double>(a, b, plainReciprocal(double(b))));
  }

  // What depends on b alone is kept apart, for a loop to hoist. Any overflow
  // ends in a NaN, which fails the test of the quotient.
  CORAL_INLINE static double divide(double a, double b) {
    double q = divideBy(a, b, plainReciprocal(b));
    if (unlikely(!(isPlainDivisor(b) & isAbove(a, 0x1p-960) &
                   isAbove(q, 0x1p-1015))))
      q = divideRare(a, b);
    return q;
  }
  CORAL_INLINE static float divide(float a, float b) {
    float q = divideBy(a, b, plainReciprocal(b));
    if (unlikely(!(isPlainDivisor(b) & (abs(a) >= 0x1p-100F) &
                   (abs(q) >= 0x1p-124F))))
      q = divideRare(a, b);
    return q;
  }

  /// For 2^-64 <= |b| <= 2^64 and its correctly rounded reciprocal y.
  CORAL_INLINE static double divideByConstant(double a, double b, double y) {
    double q = divideBy(a, b, y);
    if (unlikely(!isAbove(q, 0x1p-890)))
      q = divideRare(a, b);
    return q;
  }

  CORAL_INLINE static double reciprocal(double b) {
    double y = plainReciprocal(b);
    if (unlikely(!(isAbove(y, 0x1p-1015) & (lowWord(b) != ~0U))))
      y = divideRare(1.0, b);
    return y;
  }
  CORAL_INLINE static float reciprocal(float b) {
    float y = plainReciprocal(b);
    if (unlikely(!(isPlainDivisor(b) & (abs(b) >= 0x1p-125F))))
      y = divideRare(1.0F, b);
    return y;
  }

  // The last step, root + (x - root^2) / (2 root), errs by a few u^2. Only an x
  // within 64 u^2 of the square of a midpoint could round wrongly, and the
  // tests try each of those with every estimate.
  CORAL_INLINE static double plainRoot(double x) {
    double y = Seeds::rsqrt(x);
    double e = fma(-x, y * y, 1.0);
    y = fma(fma(e, 0.375, 0.5), y * e, y);
    double root = x * y;
    return fma(fma(-root, root, x), addToExponent(y, -1), root);
  }
  CORAL_INLINE static float plainRoot(float x) {
    float y = Seeds::rsqrt(x);
    float root = x * y, slope = 0.5F * y;
    float e = fma(-root, slope, 0.5F);
    root = fma(root, e, root);
    slope = fma(slope, e, slope);
    return fma(fma(-root, root, x), slope, root);
  }

  CORAL_RARE static double rootRare(double x) {
    if (!(x > 0 && isFinite(x)))
      return x < 0 ? notANumber : x;
    bool small = highWord(x) < highWord(1);
    return plainRoot(x * (small ? 0x1p200 : 0x1p-200)) *
           (small ? 0x1p-100 : 0x1p100);
  }
  CORAL_RARE static float rootRare(float x) {
    if (!(x > 0 && x < float(infinity)))
      return x < 0 ? float(notANumber) : x;
    bool small = x < 1;
    return plainRoot(x * (small ? 0x1p64F : 0x1p-64F)) *
           (small ? 0x1p-32F : 0x1p32F);
  }

  CORAL_INLINE static double root(double x) {
    double result = plainRoot(x);
    if (unlikely(!isPositiveAbove(x, 0x1p-960)))
      result = rootRare(x);
    return result;
  }
  CORAL_INLINE static float root(float x) {
    float result = plainRoot(x);
    if (unlikely(!((x >= 0x1p-100F) & (x < 0x1p126F))))
      result = rootRare(x);
    return result;
  }

  struct WholeDivision {
    u64 quotient, remainder;
  };

  /// For b > 0. The reciprocal is low by more than all the roundings can add,
  /// so no partial quotient is too large. The first leaves less than 2^16, and
  /// the second at most 1.
  CORAL_INLINE static WholeDivision divideWhole(u64 a, u64 b) {
    double y = nearReciprocal(double(b), 1 - 0x1p-50);
    u64 first = u64(double(a) * y);
    a -= first * b;
    u32 second = u32(double(a) * y);
    a -= second * b;
    bool third = a >= b;
    return {first + (second + third), third ? a - b : a};
  }
};

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_NVIDIA_H
