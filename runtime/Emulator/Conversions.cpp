//===- Conversions.cpp - Conversions between number types -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The executor has set the host's rounding mode to the instruction's.

#include "Floats.h"

namespace coral::emu {
namespace {

struct IntegerType {
  unsigned bits = 32;
  bool isSigned = true;
};

/// The type that one of the eight modifiers from `u8` on names.
IntegerType getIntegerType(const Step &step, Mod u8) {
  static_assert(unsigned(Mod::S64) - unsigned(Mod::U8) == 7 &&
                unsigned(Mod::SrcS64) - unsigned(Mod::SrcU8) == 7);
  for (unsigned i = 0; i < 8; ++i)
    if (step.has(Mod(unsigned(u8) + i)))
      return {8U << i / 2, i % 2 == 1};
  return {};
}

PerLane<double> readFloat(Step &step, Mod f16, Mod f64) {
  if (step.has(f16))
    return readF16(step, 1);
  if (step.has(f64))
    return readF64(step, 1);
  PerLane<float> values = readF32(step, 1);
  return step.collect<double>([&](unsigned i) { return values[i]; });
}

/// Rounds to the result's type. A long double holds every source exactly. A NaN
/// keeps its payload only where one side is an f64.
void writeFloat(Step &step, auto function) {
  bool keepsPayload = step.has(Mod::SrcF64);
  step.computeWide([&](unsigned i) -> uint64_t {
    long double value = function(i);
    if (step.has(Mod::F64))
      return std::bit_cast<uint64_t>(double(value));
    if (step.has(Mod::F16))
      return toHalfBits(double(value), step.op.rounding);
    float result = step.has(Mod::FTZ) ? flush(float(value)) : float(value);
    return keepsPayload ? std::bit_cast<uint32_t>(result) : toBits(result);
  });
}

void floatToFloat(Step &step) {
  PerLane<double> values = readFloat(step, Mod::SrcF16, Mod::SrcF64);
  writeFloat(step, [&](unsigned i) { return values[i]; });
}

void roundToIntegral(Step &step) {
  PerLane<double> values = readFloat(step, Mod::F16, Mod::F64);
  writeFloat(step, [&](unsigned i) { return std::nearbyint(values[i]); });
}

void integerToFloat(Step &step) {
  IntegerType type = getIntegerType(step, Mod::SrcU8);
  PerLane<uint64_t> values = step.readWide(1);
  unsigned start = getBitOffset(step.operand(1).swizzle);
  unsigned unused = 64 - type.bits;
  writeFloat(step, [&](unsigned i) {
    uint64_t top = values[i] >> start << unused;
    return type.isSigned ? static_cast<long double>(int64_t(top) >> unused)
                         : static_cast<long double>(top >> unused);
  });
}

/// It saturates. A NaN gives the top bit alone, or with NTZ zero.
void floatToInteger(Step &step) {
  IntegerType type = getIntegerType(step, Mod::U8);
  PerLane<double> values = readFloat(step, Mod::SrcF16, Mod::SrcF64);
  uint64_t greatest = ~uint64_t(0) >> (64 - type.bits + type.isSigned);
  double limit = std::ldexp(1, type.bits - type.isSigned);
  step.computeWide([&](unsigned i) -> uint64_t {
    double value = std::nearbyint(values[i]);
    if (std::isnan(value))
      return step.has(Mod::NTZ) ? 0 : uint64_t(1) << (type.bits - 1);
    if (value >= limit)
      return greatest;
    if (value < 0)
      return type.isSigned ? int64_t(std::max(value, -limit)) : 0;
    return uint64_t(value);
  });
}

void packHalves(Step &step) {
  PerLane<float> high = readF32(step, 1), low = readF32(step, 2);
  step.compute([&](unsigned i) {
    return uint32_t(toHalfBits(high[i], step.op.rounding)) << 16 |
           toHalfBits(low[i], step.op.rounding);
  });
}

} // namespace

Handler findConversionHandler(Opcode opcode) {
  using enum Opcode;
  static constexpr HandlerRow rows[] = {
      {F2F, floatToFloat},    {F2I, floatToInteger},  {I2F, integerToFloat},
      {I2FP, integerToFloat}, {F2FP, packHalves},     {FRND, roundToIntegral},
      {UF2I, floatToInteger}, {UI2F, integerToFloat}, {UI2FP, integerToFloat},
  };
  return findHandler(rows, opcode);
}

} // namespace coral::emu
