//===- Render.h - A report as text, JSON or a page ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_EXPLAIN_RENDER_H
#define CORAL_EXPLAIN_RENDER_H

#include "coral/Explain/Report.h"

namespace coral::explain {

/// Raised when a key goes or changes its meaning, but not when one is added.
constexpr unsigned reportVersion = 1;
constexpr std::string_view reportFormat = "coral-explain";

std::string renderText(const Report &report, bool colour);
std::string renderJSON(const Report &report);
/// One page that loads nothing else.
std::string renderHTML(const Report &report);

// What the forms for people have in common.

struct Fact {
  std::string name, value;
};
/// Registers, occupancy and so on, a short line each.
std::vector<Fact> summarise(const KernelReport &kernel);

/// "load 4 B of x".
std::string describe(const Access &access);
/// "8 sectors, 50% coalesced", or "2 wavefronts, 1 conflict".
std::string describeCost(const Access &access);
std::string describe(const Branch &branch);

/// The cycles of each source line of a file, indexed by its number.
std::vector<double> getLineCosts(const Report &report,
                                 const KernelReport &kernel, unsigned file);

/// About three significant digits, without an exponent.
std::string formatNumber(double value);
std::string formatPercent(double fraction);

} // namespace coral::explain

#endif // CORAL_EXPLAIN_RENDER_H
