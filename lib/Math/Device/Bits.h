//===- Bits.h - Doubles as words, and the IEEE operations -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Everything in this folder is freestanding, and is built both to bitcode and
// for the host. It uses correctly rounded operations only, so its results have
// the same bits everywhere.
//
// A function computes its common case without a branch, on any operand, and
// then replaces the result by that of a CORAL_RARE function if it has to.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_MATH_DEVICE_BITS_H
#define CORAL_MATH_DEVICE_BITS_H

namespace coral::libm {

#define CORAL_INLINE [[gnu::always_inline]] inline
/// A rare path. It calls nothing, and keeps few values alive: its registers
/// count towards every kernel that may reach it.
#define CORAL_RARE [[gnu::cold, gnu::const, gnu::noinline]] inline
#ifdef __NVPTX__
#define CORAL_TABLE inline constexpr __attribute__((address_space(1)))
#else
#define CORAL_TABLE inline constexpr
#endif

using i32 = __INT32_TYPE__;
using u32 = __UINT32_TYPE__;
using u64 = __UINT64_TYPE__;

/// The unevaluated sum hi + lo.
struct Pair {
  double hi, lo;
};

inline constexpr double infinity = __builtin_inf();
inline constexpr double notANumber = __builtin_nan("");
inline constexpr u32 signBit = 0x80000000;

CORAL_INLINE double fma(double a, double b, double c) {
  return __builtin_fma(a, b, c);
}
CORAL_INLINE float fma(float a, float b, float c) {
  return __builtin_fmaf(a, b, c);
}
CORAL_INLINE double abs(double x) { return __builtin_fabs(x); }
CORAL_INLINE float abs(float x) { return __builtin_fabsf(x); }
CORAL_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
CORAL_INLINE double trunc(double x) { return __builtin_trunc(x); }
CORAL_INLINE double copySign(double magnitude, double sign) {
  return __builtin_copysign(magnitude, sign);
}
CORAL_INLINE bool isNaN(double x) { return x != x; }
CORAL_INLINE bool unlikely(bool condition) {
  return __builtin_expect(condition, false);
}
template <typename Integer>
CORAL_INLINE Integer min(Integer a, Integer b) {
  return a < b ? a : b;
}
template <typename Integer>
CORAL_INLINE Integer max(Integer a, Integer b) {
  return a > b ? a : b;
}

CORAL_INLINE constexpr u64 toBits(double x) {
  return __builtin_bit_cast(u64, x);
}
CORAL_INLINE double fromBits(u64 bits) {
  return __builtin_bit_cast(double, bits);
}
CORAL_INLINE constexpr u32 highWord(double x) { return toBits(x) >> 32; }
CORAL_INLINE u32 lowWord(double x) { return u32(toBits(x)); }
CORAL_INLINE double fromWords(u32 high, u32 low = 0) {
  return fromBits(u64(high) << 32 | low);
}
CORAL_INLINE double withHighWord(double x, u32 high) {
  return fromWords(high, lowWord(x));
}
CORAL_INLINE u32 magnitudeWord(double x) { return highWord(x) & ~signBit; }

/// The high word read as an f32. One f32 comparison of it, whose absolute value
/// is free, tests a range without the f64 pipe. It orders as x does, except
/// that it is NaN from 2^1017 up, and so for infinity and NaN too.
CORAL_INLINE constexpr float coarse(double x) {
  return __builtin_bit_cast(float, highWord(x));
}
/// |x| < limit, for a limit whose low word is zero. False for NaN.
CORAL_INLINE bool isBelow(double x, double limit) {
  return abs(coarse(x)) < coarse(limit);
}
/// limit <= |x| < 2^1017, about, for a limit of at least 2^-1015.
CORAL_INLINE bool isAbove(double x, double limit) {
  return abs(coarse(x)) >= coarse(limit);
}
/// As isAbove, and x is positive.
CORAL_INLINE bool isPositiveAbove(double x, double limit) {
  return coarse(x) >= coarse(limit);
}
/// low <= x < high, for positive limits whose low words are zero.
CORAL_INLINE bool isWithin(double x, double low, double high) {
  return highWord(x) - highWord(low) < highWord(high) - highWord(low);
}
CORAL_INLINE bool isFinite(double x) {
  return magnitudeWord(x) < highWord(infinity);
}

/// |x|, but little more than `limit` if it is larger or NaN.
CORAL_INLINE double clampedMagnitude(double x, double limit) {
  return withHighWord(x, min(magnitudeWord(x), highWord(limit)));
}

/// 2^n, for n from -1022 to 1023.
CORAL_INLINE double powerOfTwo(i32 n) { return fromWords(u32(n + 1023) << 20); }

/// x 2^n, where both that and x are normal.
CORAL_INLINE double addToExponent(double x, i32 n) {
  return withHighWord(x, highWord(x) + (u32(n) << 20));
}

/// x 2^n for any x and n, rounded once.
CORAL_INLINE double scale(double x, i32 n) {
  // A step down stops 53 binades short, so that if it rounds, what is left of
  // n takes the result to zero.
  i32 step = n > 0 ? 1023 : -1022 + 53;
  for (int i = 0; i < 2; ++i) {
    i32 part = n > 1023 || n < -1022 ? step : 0;
    x *= powerOfTwo(part);
    n -= part;
  }
  return x * powerOfTwo(max(min(n, 1023), -1022));
}

/// |x| = significand 2^exponent, with the significand in [1, 2).
struct Unpacked {
  double significand;
  i32 exponent;
};

/// Takes apart a finite x other than zero.
CORAL_INLINE Unpacked unpack(double x) {
  bool subnormal = magnitudeWord(x) < highWord(0x1p-1022);
  x *= subnormal ? 0x1p54 : 1;
  return {withHighWord(x, (highWord(x) & 0xfffff) | highWord(1)),
          i32(magnitudeWord(x) >> 20) - (subnormal ? 1023 + 54 : 1023)};
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_BITS_H
