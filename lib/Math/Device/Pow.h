//===- Pow.h - Powers -----------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// x^y = exp(y ln(x)). The exponential magnifies the relative error of its
// operand up to 745 times, so the logarithm has 67 bits.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_MATH_DEVICE_POW_H
#define CORAL_MATH_DEVICE_POW_H

#include "Exp.h"
#include "Log.h"

namespace coral::libm {

CORAL_RARE double powRare(double x, double y) {
  if (y == 0 || x == 1)
    return 1;
  if (isNaN(x) || isNaN(y))
    return notANumber;
  bool whole = trunc(y) == y;
  bool odd = whole && trunc(0.5 * y) != 0.5 * y;
  double magnitude;
  if (x == 0 || !isFinite(x)) {
    magnitude = (x == 0) == (y < 0) ? infinity : 0;
  } else if (x < 0 && !whole) {
    return notANumber;
  } else if (x == -1) {
    magnitude = 1;
  } else {
    magnitude = expAnywhere(logFinePair(logPartsAnywhere(x)) * y);
  }
  return odd ? copySign(magnitude, x) : magnitude;
}

CORAL_INLINE double pow(double x, double y) {
  Pair exponent = logFinePair(logParts(x)) * y;
  ExpParts e = expParts(exponent.hi, exponent.lo);
  double result = e.times(e.scaledPower());
  if (unlikely(!(isOrdinaryForLog(x) & isBelow(exponent.hi, expLimit))))
    result = powRare(x, y);
  return result;
}

} // namespace coral::libm

#endif // CORAL_MATH_DEVICE_POW_H
