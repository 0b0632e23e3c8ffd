//===- Findings.cpp - The findings that follow from the figures -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Analyses.h"
#include "coral/Explain/Render.h"
#include "coral/Support/Text.h"

#include <algorithm>

namespace coral::explain {

constexpr unsigned manyRegisters = 128;
constexpr double lowOccupancy = 0.25, frequentDivergence = 0.5;

static void add(KernelReport &kernel, const char *id, Severity severity,
                Place place, std::string message, std::string fix) {
  kernel.findings.push_back({id, severity, Category::Performance, place,
                             std::move(message), std::move(fix)});
}

static Place findPeak(const KernelReport &kernel) {
  return kernel.registerClasses.empty() ? kernel.place
                                        : kernel.registerClasses[0].peakPlace;
}

static void checkRegisters(KernelReport &kernel) {
  constexpr const char *fix =
      "keep fewer values alive here: smaller tiles or arrays, or a smaller "
      "'--switch unroll=N'";
  if (kernel.registers > manyRegisters)
    add(kernel, "high-registers", Severity::Warning, findPeak(kernel),
        concat("the kernel needs ", kernel.registers, " registers, more than ",
               manyRegisters, ", and the pressure peaks here"),
        fix);
  if (kernel.spillBytes)
    add(kernel, "register-spill", Severity::Warning, findPeak(kernel),
        concat(kernel.spillBytes,
               " bytes of registers are spilled to local memory, and the "
               "pressure peaks here"),
        concat(fix, "; a smaller workgroup may allow more registers"));
}

static void checkOccupancy(KernelReport &kernel) {
  const Occupancy &occupancy = *kernel.occupancy;
  auto [x, y, z] = kernel.workgroupSize;
  if (unsigned size = x * y * z, lanes = (size + 31) / 32 * 32; size != lanes)
    add(kernel, "partial-warp",
        4 * size <= 3 * lanes ? Severity::Warning : Severity::Note,
        kernel.place,
        concat("a workgroup of ", size, " leaves ", lanes - size, " of its ",
               lanes, " lanes idle"),
        "make the workgroup size a multiple of 32");
  if (occupancy.fraction() >= lowOccupancy)
    return;
  using enum Occupancy::Limit;
  add(kernel, "low-occupancy",
      occupancy.warps ? Severity::Warning : Severity::Error,
      occupancy.limit == Registers ? findPeak(kernel) : kernel.place,
      occupancy.warps
          ? concat("only ", occupancy.warps, " of ", occupancy.maxWarps,
                   " warps fit, limited by ", getName(occupancy.limit),
                   ", which is little to hide latency with")
          : concat("a workgroup does not fit, limited by ",
                   getName(occupancy.limit)),
      occupancy.limit == Registers ? "keep fewer values alive at once"
      : occupancy.limit == SharedMemory
          ? "use less workgroup memory, or share it among more invocations"
          : "choose a workgroup of 128 to 256 invocations");
}

static void checkAccesses(KernelReport &kernel) {
  for (const Access &access : kernel.accesses) {
    if (!isCostly(access))
      continue;
    std::string what =
        concat("this ", getName(access.kind),
               access.variable.empty() ? "" : " of '" + access.variable + "'");
    std::string counts = concat(
        formatNumber(access.actual),
        access.space == Kind::Global ? " sectors" : " wavefronts",
        " for each request where ", formatNumber(access.ideal), " would do");
    if (access.space == Kind::Global)
      add(kernel, "uncoalesced-access", Severity::Warning, access.place,
          concat(what, " is ", formatPercent(access.efficiency()),
                 " coalesced: ", counts),
          "let neighbouring invocations use neighbouring elements: index the "
          "last dimension by the x id, keep an array for each field of a "
          "structure, or go through workgroup memory");
    else
      add(kernel, "bank-conflict", Severity::Warning, access.place,
          concat(what, " has bank conflicts: ", counts),
          access.kind == AccessKind::Atomic
              ? "combine the values within the subgroup first, or spread them "
                "over several counters"
              : "make the stride between invocations an odd number of "
                "elements, "
                "for example by padding each row with one");
  }
}

static void checkBranches(KernelReport &kernel) {
  for (const Branch &branch : kernel.branches)
    if (branch.divergence >= frequentDivergence)
      add(kernel, "divergent-branch", Severity::Note, branch.place,
          concat("the lanes of a warp part at ",
                 formatPercent(*branch.divergence),
                 " of this branch's executions, and then take turns"),
          "if the sides are long, let the condition be the same for each 32 "
          "neighbouring invocations");
}

static void checkVectorisation(KernelReport &kernel) {
  const Vectorisation &plan = *kernel.vectorisation;
  if (plan.width == 1)
    add(kernel, "scalar-kernel", Severity::Warning,
        plan.place.line ? plan.place : kernel.place,
        "the kernel is not vectorised: " + plan.reason,
        "remove that cause; consecutive accesses and workgroups of 16 or more "
        "vectorise best");
  for (const Vectorisation::Remark &remark : plan.remarks)
    if (remark.kind == "scattered-access")
      add(kernel, "scattered-access", Severity::Note, remark.place,
          concat(remark.count, remark.count == 1 ? " access" : " accesses",
                 " on this line must gather or scatter"),
          "let neighbouring invocations use neighbouring elements");
    else if (remark.kind == "lane-by-lane")
      add(kernel, "lane-by-lane", Severity::Note, remark.place,
          "a call or an atomic on this line runs for one lane at a time",
          "move it out of the hot loop, or combine values before an atomic");
}

void addFindings(KernelReport &kernel) {
  if (kernel.vectorisation)
    checkVectorisation(kernel);
  else
    checkRegisters(kernel);
  if (kernel.occupancy)
    checkOccupancy(kernel);
  checkAccesses(kernel);
  checkBranches(kernel);
  for (Finding &finding : kernel.findings)
    if (!finding.place.line)
      finding.place = kernel.place;

  auto key = [](const Finding &finding) {
    return std::make_tuple(-int(finding.severity), finding.place,
                           std::cref(finding.id), std::cref(finding.message));
  };
  std::ranges::sort(kernel.findings, {}, key);
  auto repeats = std::ranges::unique(kernel.findings, {}, key);
  kernel.findings.erase(repeats.begin(), repeats.end());
}

} // namespace coral::explain
