//===- Approximations.cpp - MUFU, as inexact as it may be -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// NVIDIA does not publish the unit's tables, only error bounds (the PTX manual,
// under each .approx instruction). So the emulator moves the true value within
// the bound, by a hash of the source. Code that is right here does not depend
// on the chip's low bits.

#include "Floats.h"

#include <numbers>

namespace coral::emu {
namespace {

/// The noise, to which the final rounding adds up to half a unit.
struct ErrorBound {
  double relative = 0;
  double absolute = 0;
};

struct Function {
  Mod mod;
  double (*evaluate)(double);
  ErrorBound bound;
};

/// The source of SIN and COS counts whole turns.
double toRadians(double turns) {
  return 2 * std::numbers::pi * (turns - std::trunc(turns));
}
double reciprocal(double x) { return 1 / x; }
double reciprocalRoot(double x) { return 1 / std::sqrt(x); }

constexpr Function functions[] = {
    {Mod::RCP, reciprocal, {0x1p-25}},
    {Mod::RSQ, reciprocalRoot, {0x1p-24}},
    {Mod::SQRT, [](double x) { return std::sqrt(x); }, {0x1p-24}},
    {Mod::EX2, [](double x) { return std::exp2(x); }, {0x1.8p-24}},
    {Mod::LG2, [](double x) { return std::log2(x); }, {0x1p-24, 0x1p-23}},
    {Mod::SIN,
     [](double x) { return x ? std::sin(toRadians(x)) : x; },
     {0, 0x1.4p-22}},
    {Mod::COS, [](double x) { return std::cos(toRadians(x)); }, {0, 0x1.4p-22}},
    {Mod::TANH, [](double x) { return std::tanh(x); }, {0x1.fp-12}},
    // These see only the high word of the source, and give only a high word.
    {Mod::RCP64H, reciprocal, {0x1p-21}},
    {Mod::RSQ64H, reciprocalRoot, {0x1p-21}},
};

/// Zeros, infinities and powers of two come out exactly, as on the chip.
double estimate(const Function &function, double source) {
  double exact = function.evaluate(source);
  int exponent = 0;
  if (!std::isnormal(exact) || std::fabs(std::frexp(exact, &exponent)) == 0.5)
    return exact;
  auto bits = std::bit_cast<uint64_t>(std::fabs(source));
  double noise = int32_t(scramble(bits >> 29 ^ bits >> 61)) * 0x1p-31;
  double result = exact * (1 + noise * function.bound.relative) +
                  noise * function.bound.absolute;
  bool isBounded = function.mod == Mod::SIN || function.mod == Mod::COS ||
                   function.mod == Mod::TANH;
  return isBounded ? std::clamp(result, -1.0, 1.0) : result;
}

double flushF64(double value) {
  return std::fabs(value) < 0x1p-1022 ? std::copysign(0, value) : value;
}

uint32_t estimateHighWord(const Function &function, uint32_t high) {
  double source = flushF64(std::bit_cast<double>(uint64_t(high) << 32));
  double result = flushF64(estimate(function, source));
  if (std::isnan(result))
    return canonicalNaN32;
  return (std::bit_cast<uint64_t>(result) + (uint64_t(1) << 31)) >> 32;
}

} // namespace

void approximate(Step &step) {
  const Function &function = *std::ranges::find_if(
      functions, [&](const Function &one) { return step.has(one.mod); });
  if (step.has(Mod::F16)) {
    PerLane<double> x = readF16(step, 1);
    return step.compute(
        [&](unsigned i) { return toHalfBits(estimate(function, x[i])); });
  }
  PerLane<float> x = readF32(step, 1);
  if (step.hasAny({Mod::RCP64H, Mod::RSQ64H}))
    return step.compute([&](unsigned i) {
      return estimateHighWord(function, std::bit_cast<uint32_t>(x[i]));
    });
  // Only TANH knows denormals, and they are their own results.
  step.compute([&](unsigned i) {
    if (function.mod == Mod::TANH && flush(x[i]) == 0)
      return toBits(x[i]);
    return toBits(flush(float(estimate(function, flush(x[i])))));
  });
}

} // namespace coral::emu
