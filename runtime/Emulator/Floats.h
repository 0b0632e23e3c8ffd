//===- Floats.h - Floating-point values as the chip treats them -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_EMULATOR_FLOATS_H
#define CORAL_RUNTIME_EMULATOR_FLOATS_H

#include "Step.h"

#include <cmath>

namespace coral::emu {

/// Every f32 or f16 operation that gives a NaN gives this one.
constexpr uint32_t canonicalNaN32 = 0x7fffffff;
constexpr uint16_t canonicalNaN16 = 0x7fff;

/// Applies an operand's abs and neg, which touch only the sign bit.
template <typename T>
T applySign(T bits, const Operand &operand) {
  constexpr T sign = T(1) << (8 * sizeof(T) - 1);
  return T(operand.abs ? bits & ~sign : bits) ^ T(operand.neg ? sign : 0);
}

inline float flush(float value) {
  return std::fabs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value;
}

/// NaN saturates to zero.
template <typename T>
T saturate(T value) {
  return value > 0 ? std::min<T>(value, 1) : 0;
}

inline uint32_t toBits(float value) {
  return std::isnan(value) ? canonicalNaN32 : std::bit_cast<uint32_t>(value);
}

inline uint16_t toHalfBits(double value,
                           isa::Rounding rounding = isa::Rounding::Nearest) {
  return std::isnan(value) ? canonicalNaN16
                           : isa::doubleToHalf(value, rounding);
}

/// These apply the operand's flags, and FTZ.
PerLane<float> readF32(Step &step, unsigned index);
PerLane<double> readF64(Step &step, unsigned index);
/// One half of a pair, or with `half` zero a narrow source.
PerLane<double> readF16(Step &step, unsigned index, unsigned half = 0);

/// The handler of MUFU.
void approximate(Step &step);

} // namespace coral::emu

#endif // CORAL_RUNTIME_EMULATOR_FLOATS_H
