//===- FloatOps.cpp - Arithmetic on f16, f32 and f64 ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The host does the arithmetic. The executor has set its rounding mode to the
// instruction's.

#include "Floats.h"

namespace coral::emu {

static bool flushes(const Step &step) {
  return step.hasAny({Mod::FTZ, Mod::FMZ});
}

static uint16_t flushHalf(uint16_t bits) {
  return bits & 0x7c00 ? bits : bits & 0x8000;
}

PerLane<float> readF32(Step &step, unsigned index) {
  Lanes bits = step.read(index);
  Operand operand = step.operand(index);
  PerLane<float> values;
  for (unsigned i = 0; i < warpSize; ++i)
    values[i] = std::bit_cast<float>(applySign(bits[i], operand));
  if (flushes(step))
    for (float &value : values)
      value = flush(value);
  return values;
}

PerLane<double> readF64(Step &step, unsigned index) {
  PerLane<uint64_t> bits = step.readWide(index);
  Operand operand = step.operand(index);
  PerLane<double> values;
  for (unsigned i = 0; i < warpSize; ++i)
    values[i] = std::bit_cast<double>(applySign(bits[i], operand));
  return values;
}

PerLane<double> readF16(Step &step, unsigned index, unsigned half) {
  Lanes words = step.read(index);
  const Operand &operand = step.operand(index);
  unsigned start = operand.swizzle == isa::Swizzle::None
                       ? 16 * half
                       : getBitOffset(operand.swizzle);
  return step.collect<double>([&](unsigned i) {
    uint16_t bits = operand.swizzle == isa::Swizzle::F32
                        ? toHalfBits(std::bit_cast<float>(words[i]),
                                     isa::Rounding::TowardZero)
                        : words[i] >> start;
    bits = applySign(bits, operand);
    return isa::halfToDouble(flushes(step) ? flushHalf(bits) : bits);
  });
}

namespace {

/// A number wins over a NaN unless `propagates`, and -0 is less than +0.
template <typename T>
bool isFirstExtreme(T a, T b, bool least, bool propagates = false) {
  if (std::isnan(a) || std::isnan(b))
    return std::isnan(a) == propagates;
  return a == b ? std::signbit(a) == least : (a < b) == least;
}

/// With FMZ, zero times anything is +0.
template <typename T>
void zeroProducts(const Step &step, PerLane<T> &a, PerLane<T> &b) {
  if (step.has(Mod::FMZ))
    for (unsigned i = 0; i < warpSize; ++i)
      if (a[i] == 0 || b[i] == 0)
        a[i] = b[i] = 0;
}

void writeF32(Step &step, auto function) {
  PerLane<float> values = step.collect<float>(function);
  if (flushes(step))
    for (float &value : values)
      value = flush(value);
  if (step.has(Mod::SAT))
    for (float &value : values)
      value = saturate(value);
  step.compute([&](unsigned i) { return toBits(values[i]); });
}

void addF32(Step &step) {
  PerLane<float> a = readF32(step, 1), b = readF32(step, 2);
  writeF32(step, [&](unsigned i) { return a[i] + b[i]; });
}

void multiplyF32(Step &step) {
  static constexpr std::pair<Mod, double> scales[] = {
      {Mod::D8, 0.125}, {Mod::D4, 0.25}, {Mod::D2, 0.5},
      {Mod::M2, 2},     {Mod::M4, 4},    {Mod::M8, 8}};
  double scale = 1;
  for (auto [mod, factor] : scales)
    scale = step.has(mod) ? factor : scale;
  PerLane<float> a = readF32(step, 1), b = readF32(step, 2);
  zeroProducts(step, a, b);
  // The product is exact as a double.
  writeF32(step, [&](unsigned i) { return float(a[i] * scale * b[i]); });
}

void fuseF32(Step &step) {
  PerLane<float> a = readF32(step, 1), b = readF32(step, 2),
                 c = readF32(step, 3);
  zeroProducts(step, a, b);
  writeF32(step, [&](unsigned i) { return std::fma(a[i], b[i], c[i]); });
}

void extremeF32(Step &step) {
  PerLane<float> a = readF32(step, 1), b = readF32(step, 2);
  Mask least = step.test(3);
  bool propagates = step.has(Mod::NaN);
  writeF32(step, [&](unsigned i) {
    return isFirstExtreme(a[i], b[i], contains(least, i), propagates) ? a[i]
                                                                      : b[i];
  });
}

/// It keeps a NaN's bits: ptxas selects the halves of an f64 with it.
void selectF32(Step &step) {
  PerLane<float> a = readF32(step, 1), b = readF32(step, 2);
  Mask p = step.test(3);
  step.compute([&](unsigned i) {
    return std::bit_cast<uint32_t>(contains(p, i) ? a[i] : b[i]);
  });
}

template <typename T>
Mask compare(const Step &step, const PerLane<T> &a, const PerLane<T> &b) {
  Comparison accepts(step);
  return step.where([&](unsigned i) { return accepts(a[i], b[i]); });
}

void compareF32(Step &step) {
  step.writeComparison(compare(step, readF32(step, 2), readF32(step, 3)));
}

void setF32(Step &step) {
  Mask holds =
      step.combine(compare(step, readF32(step, 1), readF32(step, 2)), 3);
  step.compute([&](unsigned i) { return toBits(float(contains(holds, i))); });
}

/// Whether the reciprocal, the quotient or the remainder of the quick division
/// could leave the normal range.
void checkDivision(Step &step) {
  PerLane<float> a = readF32(step, 1), b = readF32(step, 2);
  auto exponent = [](float value) {
    return int(std::bit_cast<uint32_t>(value) >> 23 & 0xff) - 127;
  };
  step.writePredicate(0, step.where([&](unsigned i) {
    int top = exponent(a[i]), bottom = exponent(b[i]);
    return top <= -103 || top >= 128 || bottom <= -126 || bottom >= 125 ||
           top - bottom <= -125 || top - bottom >= 127;
  }));
}

/// An f64 operation passes on a NaN source, made quiet.
uint64_t passNaN(double result, std::initializer_list<double> sources) {
  constexpr uint64_t quietBit = uint64_t(1) << 51;
  constexpr uint64_t invalidResult = 0xfff8000000000000;
  if (!std::isnan(result))
    return std::bit_cast<uint64_t>(result);
  for (double source : sources)
    if (std::isnan(source))
      return std::bit_cast<uint64_t>(source) | quietBit;
  return invalidResult;
}

template <typename Operation>
void binaryF64(Step &step) {
  PerLane<double> a = readF64(step, 1), b = readF64(step, 2);
  step.computeWide([&](unsigned i) {
    return passNaN(Operation()(a[i], b[i]), {b[i], a[i]});
  });
}

void fuseF64(Step &step) {
  PerLane<double> a = readF64(step, 1), b = readF64(step, 2),
                  c = readF64(step, 3);
  step.computeWide([&](unsigned i) {
    return passNaN(std::fma(a[i], b[i], c[i]), {b[i], c[i], a[i]});
  });
}

void compareF64(Step &step) {
  PerLane<double> a = readF64(step, 2), b = readF64(step, 3);
  if (!step.hasAny({Mod::MIN, Mod::MAX}))
    return step.writeComparison(compare(step, a, b));
  // u says that a is the extreme, and v that both are NaN.
  Mask first = step.where([&](unsigned i) {
    return isFirstExtreme(a[i], b[i], step.has(Mod::MIN));
  });
  Mask neither = step.where(
      [&](unsigned i) { return std::isnan(a[i]) && std::isnan(b[i]); });
  first = step.combine(first, 4);
  neither = step.combine(neither, 4);
  step.writePredicate(0, first);
  step.writePredicate(1, neither);
}

/// `function` takes a half and gives its values, which a double holds exactly
/// enough to round only once.
void writeF16Pair(Step &step, auto function) {
  Lanes result{};
  for (unsigned half = 0; half < 2; ++half) {
    PerLane<double> values = function(half);
    forEachLane(step.lanes, [&](unsigned i) {
      // The chip flushes what is subnormal when rounded to all 11 bits.
      constexpr double leastKept = 0x1p-14 - 0x1p-26;
      double value = step.has(Mod::SAT) ? saturate(values[i]) : values[i];
      if (flushes(step) && std::fabs(value) < leastKept)
        value = std::copysign(0, value);
      result[i] |= uint32_t(toHalfBits(value)) << 16 * half;
    });
  }
  step.write(0, result);
}

void addF16(Step &step) {
  writeF16Pair(step, [&](unsigned half) {
    PerLane<double> a = readF16(step, 1, half), b = readF16(step, 2, half);
    return step.collect<double>([&](unsigned i) { return a[i] + b[i]; });
  });
}

void addF16AsF32(Step &step) {
  PerLane<double> a = readF16(step, 1), b = readF16(step, 2);
  writeF32(step, [&](unsigned i) { return float(a[i] + b[i]); });
}

template <bool Adds>
void multiplyF16(Step &step) {
  writeF16Pair(step, [&](unsigned half) {
    PerLane<double> a = readF16(step, 1, half), b = readF16(step, 2, half);
    PerLane<double> c = Adds ? readF16(step, 3, half) : PerLane<double>();
    zeroProducts(step, a, b);
    return step.collect<double>(
        [&](unsigned i) { return Adds ? a[i] * b[i] + c[i] : a[i] * b[i]; });
  });
}

void extremeF16(Step &step) {
  Mask least = step.test(3);
  writeF16Pair(step, [&](unsigned half) {
    PerLane<double> a = readF16(step, 1, half), b = readF16(step, 2, half);
    return step.collect<double>([&](unsigned i) {
      return isFirstExtreme(a[i], b[i], contains(least, i), step.has(Mod::NaN))
                 ? a[i]
                 : b[i];
    });
  });
}

/// The comparison of each half; the sources start at operand `first`.
std::array<Mask, 2> compareHalves(Step &step, unsigned first) {
  auto one = [&](unsigned half) {
    return compare(step, readF16(step, first, half),
                   readF16(step, first + 1, half));
  };
  return {one(0), one(1)};
}

void compareF16(Step &step) {
  auto [low, high] = compareHalves(step, 2);
  if (step.has(Mod::H_AND))
    return step.writeComparison(low & high);
  low = step.combine(low, 4);
  high = step.combine(high, 4);
  step.writePredicate(0, low);
  step.writePredicate(1, high);
}

void setF16(Step &step) {
  std::array<Mask, 2> halves = compareHalves(step, 1);
  Mask low = step.combine(halves[0], 3), high = step.combine(halves[1], 3);
  uint32_t truth = step.has(Mod::BF) ? toHalfBits(1) : 0xffff;
  step.compute([&](unsigned i) {
    return contains(low, i) * truth | contains(high, i) * truth << 16;
  });
}

} // namespace

Handler findFloatHandler(Opcode opcode) {
  using enum Opcode;
  static constexpr HandlerRow rows[] = {
      {FADD, addF32},
      {FMUL, multiplyF32},
      {FFMA, fuseF32},
      {FMNMX, extremeF32},
      {FSEL, selectF32},
      {FSETP, compareF32},
      {FSET, setF32},
      {FCHK, checkDivision},
      {UFADD, addF32},
      {UFMUL, multiplyF32},
      {UFFMA, fuseF32},
      {UFSEL, selectF32},
      {UFSETP, compareF32},
      {MUFU, approximate},
      {DADD, binaryF64<std::plus<>>},
      {DMUL, binaryF64<std::multiplies<>>},
      {DFMA, fuseF64},
      {DSETP, compareF64},
      {HADD2, addF16},
      {HADD2_F32, addF16AsF32},
      {HMUL2, multiplyF16<false>},
      {HFMA2, multiplyF16<true>},
      {HFMA2_MMA, multiplyF16<true>},
      {HMNMX2, extremeF16},
      {HSETP2, compareF16},
      {HSET2, setF16},
  };
  return findHandler(rows, opcode);
}

} // namespace coral::emu
