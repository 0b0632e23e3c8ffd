//===- Half.cpp - The value of an f16, and the way back -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/ISA/Half.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace coral::isa {

constexpr unsigned fractionBits = 10;
constexpr int leastExponent = -14;
constexpr uint16_t signBit = 0x8000, infinity = 0x7c00, quietBit = 0x200;
constexpr unsigned payloadShift = 52 - fractionBits;

double halfToDouble(uint16_t bits) {
  int exponent = (bits & infinity) >> fractionBits;
  uint64_t fraction = bits & 0x3ff;
  double magnitude;
  if ((bits & infinity) == infinity)
    magnitude =
        std::bit_cast<double>(uint64_t(0x7ff) << 52 | fraction << payloadShift);
  else if (exponent == 0)
    magnitude = std::ldexp(fraction, leastExponent - int(fractionBits));
  else
    magnitude = std::ldexp(fraction | 1 << fractionBits,
                           exponent - 1 + leastExponent - int(fractionBits));
  return bits & signBit ? -magnitude : magnitude;
}

uint16_t doubleToHalf(double value, Rounding rounding) {
  uint16_t sign = std::signbit(value) ? signBit : 0;
  if (std::isnan(value))
    return sign | infinity | quietBit |
           (std::bit_cast<uint64_t>(value) >> payloadShift & 0x3ff);
  if (std::isinf(value))
    return sign | infinity;

  int exponent = std::max(std::ilogb(value), leastExponent);
  double units = std::ldexp(std::fabs(value), int(fractionBits) - exponent);
  bool isNearest = rounding == Rounding::Nearest;
  bool isAway = rounding == (sign ? Rounding::Down : Rounding::Up);
  if (isNearest)
    units -= std::remainder(units, 1);
  else
    units = isAway ? std::ceil(units) : std::floor(units);
  // The leading bit of `units` carries into the exponent.
  int magnitude = ((exponent - leastExponent) << fractionBits) + int(units);
  return sign | std::min(magnitude, infinity - !(isNearest || isAway));
}

} // namespace coral::isa
