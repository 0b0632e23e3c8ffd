//===- Roofline.h - The least time that a kernel can take -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_EXPLAIN_ROOFLINE_H
#define CORAL_LIB_EXPLAIN_ROOFLINE_H

#include "Listing.h"

namespace coral::explain {

/// The device that stands for a target, by its maker's peak figures.
struct Card {
  /// The start of the names of its targets.
  std::string_view target;
  std::string_view name;
  /// GFLOP/s, with an FMA as two.
  double peakF32;
  /// How many f32 operations take the time of one in f64.
  double f64Ratio;
  /// GB/s.
  double bandwidth;
  /// NVIDIA's multiprocessors times their clock in GHz.
  double multiprocessorRate = 0;
};

/// Null if there is none.
const Card *findCard(std::string_view target);

/// `roofs` overrule the card's.
std::optional<Roofline> computeRoofline(
    std::string_view target, const std::optional<ExplainOptions::Roofs> &roofs,
    const Behaviour &behaviour, const Listing &listing, unsigned invocations);

} // namespace coral::explain

#endif // CORAL_LIB_EXPLAIN_ROOFLINE_H
