//===- Compare.cpp - How far apart two devices' results are ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compare.h"

#include "coral/Support/JSON.h"
#include "coral/Support/Text.h"

#include <cctype>
#include <cmath>

namespace coral::tools {

constexpr std::pair<std::string_view, double> tiers[] = {
    {"DETERMINISM", 1e-15},  {"STRICT", 1e-14},        {"EXACT", 1e-12},
    {"ANALYTICAL", 1e-10},   {"INTEGRATION", 1e-8},    {"CDF_APPROX", 1e-6},
    {"ROUNDTRIP", 1e-5},     {"RECONSTRUCTION", 1e-4}, {"LITERATURE", 1e-3},
    {"DECOMPOSITION", 5e-3}, {"STOCHASTIC", 0.01},     {"NORM_2PCT", 0.02},
    {"EQUILIBRIUM", 0.1}};

Result<Tolerance> Tolerance::parse(std::string_view text) {
  if (std::optional<double> ulp = parseDouble(text))
    if (*ulp >= 0 && *ulp < 0x1p63 && *ulp == std::floor(*ulp))
      return Tolerance{uint64_t(*ulp)};
  std::string name(text);
  for (char &c : name)
    c = char(std::toupper(static_cast<unsigned char>(c)));
  for (auto [tier, bound] : tiers)
    if (name == tier)
      return Tolerance{0, name, bound};
  return usageFailure(
      "expected a whole number of ULP or one of the tiers " +
      joinWith(tiers, ", ", [](auto &tier) { return tier.first; }));
}

std::string Tolerance::str() const {
  return tier.empty() ? concat(ulp, " ULP")
                      : concat(tier, " (", shortestDecimal(errorBound), ")");
}

/// The number of steps between two unequal bit patterns.
static uint64_t distance(ScalarType type, uint64_t a, uint64_t b) {
  uint64_t sign = type.signBit();
  if (type.kind == ScalarType::Float) {
    bool aIsNaN = std::isnan(type.toDouble(a));
    bool bIsNaN = std::isnan(type.toDouble(b));
    if (aIsNaN || bIsNaN)
      return aIsNaN && bIsNaN ? 0 : Comparison::unordered;
    if ((a ^ b) & sign)
      return std::max<uint64_t>((a & ~sign) + (b & ~sign), 1);
  } else if (type.kind == ScalarType::Signed) {
    a ^= sign;
    b ^= sign;
  }
  return std::max(a, b) - std::min(a, b);
}

static double errorOf(double value, double reference) {
  double error = std::fabs(value - reference);
  if (std::fabs(reference) > 1e-10)
    error /= std::fabs(reference);
  return std::isnan(error) ? INFINITY : error;
}

Comparison compare(ScalarType type, std::span<const uint8_t> values,
                   std::span<const uint8_t> references,
                   const Tolerance &tolerance) {
  Comparison result{values.size() / type.bytes};
  for (uint64_t i = 0; i < result.count; ++i) {
    uint64_t value = type.load(values, i), reference = type.load(references, i);
    uint64_t ulp = value == reference ? 0 : distance(type, value, reference);
    if (ulp == 0)
      continue;
    ++result.different;
    if (ulp > result.worstUlp) {
      result.worstUlp = ulp;
      result.worstIndex = i;
    }
    bool passes = false;
    if (type.kind == ScalarType::Float) {
      double error = errorOf(type.toDouble(value), type.toDouble(reference));
      result.worstError = std::max(result.worstError, error);
      passes = tolerance.tier.empty() ? ulp <= tolerance.ulp
                                      : error < tolerance.errorBound;
    }
    result.beyondTolerance += !passes;
  }
  return result;
}

} // namespace coral::tools
