//===- Report.cpp - What a run tells its user -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"

#include <algorithm>
#include <cstdio>

namespace coral::tools {

void Report::note(std::string_view text) const {
  printError(concat(tool, ": ", text, "\n"));
}

void Report::addLaunch(const Execution &execution) {
  const runtime::DeviceInfo &device = execution.device().info();
  const binary::KernelInfo &kernel = execution.kernel();
  members.insert(members.end(), {{"device", device.id},
                                 {"device_name", device.name},
                                 {"target", device.target},
                                 {"kernel", kernel.name},
                                 {"registers", kernel.registers},
                                 {"shared_bytes", kernel.sharedBytes},
                                 {"stack_bytes", kernel.stackBytes},
                                 {"spill_bytes", kernel.spillBytes}});
  std::map<std::string, uint64_t> counters = execution.device().counters();
  if (!counters.empty())
    members.emplace_back("counters",
                         JSON::object({counters.begin(), counters.end()}));
}

Status Report::addValues(runtime::Slot slot, ScalarType type,
                         std::span<const uint8_t> data) {
  std::vector<JSON> numbers;
  std::string line;
  for (size_t i = 0; i < data.size() / type.bytes; ++i) {
    std::string number = type.print(type.load(data, i));
    if (asJSON)
      numbers.push_back(JSON::number(std::move(number)));
    else
      line += concat(i ? " " : "", number);
  }
  if (!asJSON)
    return printOut(line + "\n");
  values.emplace_back(slot.str(), JSON::array(numbers));
  return {};
}

static JSON::Members describe(const runtime::Occurrence &at) {
  auto list = [](runtime::Dim3 id) {
    return JSON::array({id[0], id[1], id[2]});
  };
  return {{"message", at.message},
          {"file", at.file},
          {"line", at.line},
          {"column", at.column},
          {"workgroup", list(at.workgroup)},
          {"invocation", list(at.invocation)}};
}

void Report::addFindings(const std::vector<runtime::Finding> &findings) {
  std::vector<JSON> items;
  for (const runtime::Finding &finding : findings) {
    printError(finding.str());
    JSON::Members item = describe(finding.fault);
    item.insert(item.begin(),
                {{"kind", finding.kind}, {"count", finding.count}});
    if (finding.related)
      item.emplace_back("related", JSON::object(describe(*finding.related)));
    items.push_back(JSON::object(item));
  }
  members.emplace_back("findings", JSON::array(items));
}

static std::string rounded(double value) {
  char digits[32];
  std::snprintf(digits, sizeof digits, "%.4g", value);
  return digits;
}

void Report::addTimes(std::vector<double> milliseconds) {
  std::ranges::sort(milliseconds);
  size_t count = milliseconds.size();
  double median = (milliseconds[(count - 1) / 2] + milliseconds[count / 2]) / 2;
  members.insert(members.end(), {{"median_ms", median},
                                 {"min_ms", milliseconds.front()},
                                 {"max_ms", milliseconds.back()},
                                 {"timed_launches", count}});
  if (!asJSON)
    note(concat(rounded(median), " ms, the median of ", count,
                count == 1 ? " launch" : " launches"));
}

void Report::addProcessorTime(double milliseconds) {
  members.emplace_back("processor_ms", milliseconds);
}

void Report::addComparison(runtime::Slot slot, ScalarType type,
                           const Comparison &comparison,
                           std::span<const uint8_t> data,
                           std::span<const uint8_t> reference) {
  bool unordered = type.kind == ScalarType::Float &&
                   comparison.worstUlp == Comparison::unordered;
  comparisons.emplace_back(
      slot.str(),
      JSON::object(
          {{"type", type.name()},
           {"count", comparison.count},
           {"different", comparison.different},
           {"beyond_tolerance", comparison.beyondTolerance},
           {"worst_ulp", unordered ? JSON("inf") : JSON(comparison.worstUlp)},
           {"worst_index", comparison.worstIndex},
           {"worst_error", comparison.worstError}}));
  if (asJSON)
    return;
  std::string all = concat(comparison.count, " ", type.name(), " values");
  if (comparison.different == 0)
    return note(
        concat(slot.str(), ": all ", all, " agree; worst difference 0 ULP"));
  std::string distance = unordered ? "inf" : concat(comparison.worstUlp);
  uint64_t at = comparison.worstIndex;
  note(concat(slot.str(), ": ", comparison.different, " of ", all,
              " differ; worst difference ", distance,
              type.kind == ScalarType::Float ? " ULP" : "", " at index ", at,
              " (", type.print(type.load(data, at)), " against ",
              type.print(type.load(reference, at)), ")"));
}

void Report::addVerdict(const runtime::DeviceInfo &reference,
                        const Tolerance &tolerance, bool passed) {
  members.emplace_back("check",
                       JSON::object({{"against", reference.id},
                                     {"tolerance", tolerance.str()},
                                     {"passed", passed},
                                     {"bindings", JSON::object(comparisons)}}));
  if (passed && !asJSON)
    note(concat("the results are within ", tolerance.str(), " of those on ",
                reference.id));
}

Status Report::finish() {
  if (!asJSON)
    return {};
  if (!values.empty())
    members.emplace_back("values", JSON::object(values));
  return printOut(JSON::object(members).text() + "\n");
}

} // namespace coral::tools
