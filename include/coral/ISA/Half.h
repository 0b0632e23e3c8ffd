//===- Half.h - The value of an f16, and the way back ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_HALF_H
#define CORAL_ISA_HALF_H

#include <cstdint>

namespace coral::isa {

/// Exact. A NaN keeps its sign and its payload.
double halfToDouble(uint16_t bits);

/// In the order of the encodings.
enum class Rounding : uint8_t { Nearest, Down, Up, TowardZero };

/// A NaN keeps its sign and the top of its payload, and becomes quiet.
uint16_t doubleToHalf(double value, Rounding rounding = Rounding::Nearest);

} // namespace coral::isa

#endif // CORAL_ISA_HALF_H
