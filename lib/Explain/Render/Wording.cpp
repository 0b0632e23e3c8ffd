//===- Wording.cpp - What the forms for people have in common -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Explain/Render.h"
#include "coral/Support/Text.h"

#include <cmath>
#include <cstdio>

namespace coral::explain {

std::string formatNumber(double value) {
  double size = std::abs(value);
  char digits[320];
  std::snprintf(digits, sizeof digits, "%.*f",
                size >= 100  ? 0
                : size >= 10 ? 1
                             : 2,
                value);
  std::string text = digits;
  if (text.find('.') != text.npos) {
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.')
      text.pop_back();
  }
  return text;
}

std::string formatPercent(double fraction) {
  return concat(std::lround(100 * fraction), "%");
}

static std::string count(double number, std::string_view noun) {
  std::string text = formatNumber(number);
  return concat(text, " ", noun, text == "1" ? "" : "s");
}

static std::string describe(const RegisterClass &regClass) {
  return concat(regClass.used, " ", regClass.name, " (", regClass.peak, " live",
                regClass.peakPlace.line
                    ? concat(" at line ", regClass.peakPlace.line)
                    : "",
                ")");
}

static std::string describe(const Occupancy &occupancy) {
  return concat(formatPercent(occupancy.fraction()), ", ", occupancy.warps,
                " of ", occupancy.maxWarps, " warps in ",
                count(occupancy.workgroups, "workgroup"),
                occupancy.warps == occupancy.maxWarps
                    ? ""
                    : concat(", limited by ", getName(occupancy.limit)));
}

static void addRoofline(std::vector<Fact> &facts, const Roofline &roofline) {
  facts.push_back(
      {"Work", concat(formatNumber(roofline.flops()), " FLOP and ",
                      count(roofline.bytes, "byte"), " for each invocation",
                      roofline.bytes > 0
                          ? concat(", ", formatNumber(roofline.intensity()),
                                   " FLOP/byte")
                          : "")});
  if (roofline.nanoseconds > 0)
    facts.push_back(
        {"Roofline",
         concat("bound by ", roofline.bound, " on ", roofline.device,
                ": at most ", formatNumber(roofline.attainable()),
                " GFLOP/s and ",
                formatNumber(roofline.bytes / roofline.nanoseconds), " GB/s")});
}

std::vector<Fact> summarise(const KernelReport &kernel) {
  std::vector<Fact> facts;
  auto [x, y, z] = kernel.workgroupSize;
  facts.push_back({"Workgroup",
                   concat(x, "x", y, "x", z,
                          kernel.isSizeAssumed ? " (assumed; see --block)" : "",
                          ", ", count(kernel.sharedBytes, "byte"), " shared")});
  if (kernel.registers) {
    facts.push_back({"Registers", concat(kernel.registers)});
    for (const RegisterClass &regClass : kernel.registerClasses)
      facts.push_back({"", describe(regClass)});
    facts.push_back({"Stack", concat(count(kernel.stackBytes, "byte"), ", ",
                                     kernel.spillBytes, " of them spills")});
  }
  if (kernel.occupancy)
    facts.push_back({"Occupancy", describe(*kernel.occupancy)});
  if (const std::optional<Vectorisation> &plan = kernel.vectorisation)
    facts.push_back(
        {"Vectors",
         concat(plan->width == 1 ? "none" : count(plan->width, "lane"),
                ", schedule '", plan->schedule, "'",
                plan->reason.empty() ? "" : "; ", plan->reason)});
  if (KernelReport::Traffic all = kernel.traffic(Kind::Global);
      all.requests > 0)
    facts.push_back(
        {"Global",
         concat(count(all.actual / all.requests, "sector"), " per request, ",
                formatPercent(all.ideal / all.actual), " coalesced")});
  if (KernelReport::Traffic all = kernel.traffic(Kind::Shared);
      all.requests > 0)
    facts.push_back(
        {"Shared",
         concat(count(all.actual - all.ideal, "bank conflict"), " in ",
                count(all.requests, "request"), " for each warp")});
  if (kernel.roofline)
    addRoofline(facts, *kernel.roofline);
  facts.push_back(
      {"Counts", kernel.measuredWarps
                     ? concat("from ", count(kernel.measuredWarps, "warp"),
                              " in the emulator")
                     : "estimated"});
  return facts;
}

std::string describe(const Access &access) {
  return concat(getName(access.space), " ", getName(access.kind), ", ",
                access.bytes, " B", access.variable.empty() ? "" : " of ",
                access.variable);
}

std::string describeCost(const Access &access) {
  if (!access.hasCost())
    return access.space == Kind::Local ? "" : "depends on data";
  if (access.space == Kind::Global)
    return concat(count(access.actual, "sector"), ", ",
                  formatPercent(access.efficiency()), " coalesced");
  return concat(count(access.actual, "wavefront"), ", ",
                count(access.actual - access.ideal, "conflict"));
}

std::string describe(const Branch &branch) {
  return branch.divergence
             ? concat("diverges ", formatPercent(*branch.divergence),
                      " of the time")
             : "depends on data";
}

std::vector<double> getLineCosts(const Report &report,
                                 const KernelReport &kernel, unsigned file) {
  std::vector<double> costs(report.files[file].lines.size() + 1);
  for (const ListedInstruction &instruction : kernel.instructions)
    if (auto [from, line] = instruction.place;
        from == file && line && line < costs.size())
      costs[line] += instruction.cycles;
  return costs;
}

} // namespace coral::explain
