//===- Log.h - Logarithms -------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// x = 2^k c (1 + r), where c comes from a table and 1 / c is so short that r is
// exact. Around 1, c is 1, so nothing cancels and no range needs its own path.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_MATH_DEVICE_LOG_H
#define CORAL_MATH_DEVICE_LOG_H

#include "Arithmetic.h"
#include "Data/Exp.h"
#include "Data/Log.h"

namespace coral::libm {

/// ln(x) = base + ln(1 + r), with |r| < 0.006.
struct LogParts {
  Pair base;
  double r;
  i32 k;
  double cReciprocal;
};

CORAL_INLINE bool isOrdinaryForLog(double x) {
  return isPositiveAbove(x, 0x1p-1015);
}

/// The parts of 2^bias x, for a positive normal x.
CORAL_INLINE LogParts logParts(double x, i32 bias = 0) {
  u32 position = highWord(x) - logFirstCell;
  i32 k = i32(position) >> 20;
  const auto &cell = logCells[position >> 13 & 127];
  double cReciprocal = fromWords((lowWord(cell.lo) << 12) + highWord(1));
  double binades = k + bias;
  return {{fma(binades, ln2OnGrid.hi, cell.hi), // Exact.
           fma(binades, ln2OnGrid.lo, cell.lo)},
          fma(addToExponent(x, -k), cReciprocal, -1.0),
          k,
          cReciprocal};
}

/// The parts of any positive finite x.
CORAL_INLINE LogParts logPartsAnywhere(double x, i32 bias = 0) {
  Unpacked u = unpack(x);
  return logParts(u.significand, u.exponent + bias);
}

/// The logarithm to about 2^-59, with |lo| < |hi| / 256.
CORAL_INLINE Pair logPair(const LogParts &parts) {
  double r = parts.r;
  Pair sum = orderedSum(parts.base.hi, r);
  return {sum.hi,
          fma(r * r, polynomial(r, logPolynomial), sum.lo + parts.base.lo)};
}

/// The logarithm to about 2^-67, normalized.
CORAL_INLINE Pair logFinePair(const LogParts &parts) {
  double r = parts.r;
  Pair linear = orderedSum(parts.base.hi, r);
  Pair quadratic = orderedFma(-0.5 * r, r, linear.hi);
  double lo = linear.lo + parts.base.lo + quadratic.lo;
  return normalized(
      {quadratic.hi, fma(r * r * r, polynomial(r, logFinePolynomial), lo)});
}

CORAL_INLINE double changeBase(Pair ln, Pair factor) {
  return fma(ln.hi, factor.hi, fma(ln.hi, factor.lo, ln.lo * factor.hi));
}
CORAL_INLINE double toBase2(Pair ln) { return changeBase(ln, log2e); }
CORAL_INLINE double toBase10(Pair ln) { return changeBase(ln, log10e); }

template <double (&Finish)(Pair)>
CORAL_RARE double logRare(double x) {
  if (!(x > 0 && isFinite(x)))
    return x == 0 ? -infinity : x > 0 ? x : notANumber;
  return Finish(logPair(logPartsAnywhere(x)));
}

template <double (&Finish)(Pair)>
CORAL_INLINE double logarithm(double x) {
  double result = Finish(logPair(logParts(x)));
  if (unlikely(!isOrdinaryForLog(x)))
    result = logRare<Finish>(x);
  return result;
}

CORAL_INLINE double log(double x) { return logarithm<rounded>(x); }
CORAL_INLINE double log2(double x) { return logarithm<toBase2>(x); }
CORAL_INLINE double log10(double x) { return logarithm<toBase10>(x); }

/// ln(1 + f), for -1 < f < 2^1018 and |f.lo| < 2^-25 |f.hi|.
CORAL_INLINE double log1pOfPair(Pair f) {
  Pair sum = exactSum(1, f.hi);
  LogParts parts = logParts(sum.hi);
  // Where c is 1, r is f itself, with the digits that the sum lost.
  bool small = isBelow(f.hi, 0x1p-9);
  parts.r = small ? f.hi : parts.r;
  double lost = small ? f.lo : f.lo + sum.lo;
  // ln(s + lost) = ln(s) + lost / s, and 1 / s = 2^-k (1 / c) / (1 + r).
  lost *= addToExponent(parts.cReciprocal, -parts.k);
  parts.base.lo += fma(-lost, parts.r, lost);
  return rounded(logPair(parts));
}

CORAL_INLINE double log1p(double x) {
  double result = copySign(log1pOfPair({x, -0.0}), x);
  if (unlikely(!isOrdinaryForLog(1 + x)))
    result = logRare<rounded>(1 + x);
  return result;
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_LOG_H
