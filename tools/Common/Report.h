//===- Report.h - What a run tells its user -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_REPORT_H
#define CORAL_TOOLS_COMMON_REPORT_H

#include "Execution.h"

#include "coral/Support/JSON.h"

namespace coral::tools {

/// Says each result at once as text, or collects them into one JSON object.
/// Only values and JSON go to standard output.
class Report {
public:
  Report(std::string_view tool, bool asJSON) : tool(tool), asJSON(asJSON) {}

  /// A line on standard error, in either form.
  void note(std::string_view text) const;

  /// Call after the first launch.
  void addLaunch(const Execution &execution);
  Status addValues(runtime::Slot slot, ScalarType type,
                   std::span<const uint8_t> data);
  void addFindings(const std::vector<runtime::Finding> &findings);
  void addTimes(std::vector<double> milliseconds);
  /// Of all threads together, for one launch.
  void addProcessorTime(double milliseconds);
  void addComparison(runtime::Slot slot, ScalarType type,
                     const Comparison &comparison,
                     std::span<const uint8_t> data,
                     std::span<const uint8_t> reference);
  void addVerdict(const runtime::DeviceInfo &reference,
                  const Tolerance &tolerance, bool passed);

  Status finish();

private:
  std::string_view tool;
  bool asJSON;
  JSON::Members members, values, comparisons;
};

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_REPORT_H
