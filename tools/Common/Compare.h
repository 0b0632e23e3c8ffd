//===- Compare.h - How far apart two devices' results are -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_COMPARE_H
#define CORAL_TOOLS_COMMON_COMPARE_H

#include "Scalar.h"

#include "coral/Support/Result.h"

namespace coral::tools {

/// How far a float may be from its reference: a number of ULP, or a named tier
/// that bounds the relative error.
struct Tolerance {
  uint64_t ulp = 0;
  /// Empty if `ulp` decides.
  std::string tier;
  double errorBound = 0;

  static Result<Tolerance> parse(std::string_view text);
  std::string str() const;
};

struct Comparison {
  /// The distance between a NaN and a number.
  static constexpr uint64_t unordered = UINT64_MAX;

  uint64_t count = 0;
  uint64_t different = 0;
  uint64_t beyondTolerance = 0;
  /// The greatest distance in ULP, which for integers are units, and the first
  /// element that has it.
  uint64_t worstUlp = 0;
  uint64_t worstIndex = 0;
  /// The greatest error of a float: relative if the reference's magnitude
  /// exceeds 1e-10, else absolute.
  double worstError = 0;
};

/// Compares arrays of equal size. All NaNs are equal, the two zeros are 1 ULP
/// apart, and integers must agree whatever the tolerance.
Comparison compare(ScalarType type, std::span<const uint8_t> values,
                   std::span<const uint8_t> references,
                   const Tolerance &tolerance);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_COMPARE_H
