//===- JSON.cpp - A report as JSON ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Saved reports are read by `coral diff`; docs/explain.md fixes the keys.

#include "coral/Support/JSON.h"
#include "coral/Explain/Render.h"
#include "coral/Support/Text.h"

#include <cstdio>

namespace coral::explain {
namespace {

/// Eight digits keep totals exact enough, and hide the order of a sum.
JSON number(double value) {
  char digits[32];
  std::snprintf(digits, sizeof digits, "%.8g", value);
  return JSON::number(digits);
}

JSON null() { return JSON::number("null"); }

class Writer {
public:
  explicit Writer(const Report &report) : report(report) {}

  JSON write(const KernelReport &kernel) const;
  JSON write(const Finding &finding) const;

  template <typename T>
  JSON write(const std::vector<T> &items) const {
    return JSON::array(items, [&](const T &item) { return write(item); });
  }

private:
  template <typename T>
  JSON write(const std::optional<T> &item) const {
    return item ? write(*item) : null();
  }

  /// Ends with `line`, and `file` unless that is the input.
  JSON locate(Place place, JSON::Members members) const {
    members.emplace_back("line", place.line);
    if (place.file)
      members.emplace_back("file", report.files[place.file].name);
    return JSON::object(members);
  }

  JSON write(double value) const { return number(value); }
  JSON write(Place place) const { return locate(place, {}); }
  JSON write(const RegisterClass &one) const {
    return locate(
        one.peakPlace,
        {{"class", one.name}, {"used", one.used}, {"peak", one.peak}});
  }
  JSON write(const Occupancy &occupancy) const {
    return JSON::object({{"warps", occupancy.warps},
                         {"max_warps", occupancy.maxWarps},
                         {"workgroups", occupancy.workgroups},
                         {"limit", getName(occupancy.limit)}});
  }
  JSON write(const Branch &branch) const {
    return locate(branch.place, {{"executions", number(branch.executions)},
                                 {"divergence", write(branch.divergence)}});
  }
  JSON write(const Vectorisation::Remark &remark) const {
    return locate(remark.place,
                  {{"kind", remark.kind}, {"count", remark.count}});
  }
  JSON write(const Vectorisation &plan) const {
    return JSON::object({{"width", plan.width},
                         {"schedule", plan.schedule},
                         {"reason", plan.reason},
                         {"remarks", write(plan.remarks)}});
  }
  JSON write(const Access &access) const;
  JSON write(const Roofline &roofline) const;

  const Report &report;
};

JSON Writer::write(const Finding &finding) const {
  JSON::Members members = {{"id", finding.id},
                           {"severity", getName(finding.severity)},
                           {"category", getName(finding.category)},
                           {"message", finding.message},
                           {"fix", finding.fix}};
  if (finding.related)
    members.emplace_back("related", write(*finding.related));
  return locate(finding.place, std::move(members));
}

JSON Writer::write(const Access &access) const {
  JSON::Members members = {{"space", getName(access.space)},
                           {"kind", getName(access.kind)},
                           {"bytes", access.bytes},
                           {"variable", access.variable},
                           {"requests", number(access.requests)}};
  auto add = [&](const char *key, double value) {
    members.emplace_back(key, access.hasCost() ? number(value) : null());
  };
  if (access.space == Kind::Global) {
    add("sectors_per_request", access.actual);
    add("coalescing", access.efficiency());
  } else if (access.space == Kind::Shared) {
    add("wavefronts_per_request", access.actual);
    add("conflicts_per_request", access.actual - access.ideal);
  }
  return locate(access.place, std::move(members));
}

JSON Writer::write(const Roofline &roofline) const {
  return JSON::object({{"device", roofline.device},
                       {"peak_f32_gflops", number(roofline.peakF32)},
                       {"peak_f64_gflops", number(roofline.peakF64)},
                       {"peak_gb_per_s", number(roofline.bandwidth)},
                       {"flops_f32", number(roofline.flopsF32)},
                       {"flops_f64", number(roofline.flopsF64)},
                       {"bytes", number(roofline.bytes)},
                       {"intensity", number(roofline.intensity())},
                       {"bound", roofline.bound},
                       {"nanoseconds", number(roofline.nanoseconds)},
                       {"attainable_gflops", number(roofline.attainable())}});
}

JSON writeMix(const KernelReport &kernel) {
  JSON::Members kinds;
  auto mixes = kernel.mixByKind();
  for (unsigned kind = 0; kind < numKinds; ++kind)
    if (const KernelReport::Mix &mix = mixes[kind]; mix.instructions)
      kinds.emplace_back(getName(Kind(kind)),
                         JSON::object({{"instructions", mix.instructions},
                                       {"executions", number(mix.executions)},
                                       {"cycles", number(mix.cycles)}}));
  return JSON::object(kinds);
}

JSON Writer::write(const KernelReport &kernel) const {
  KernelReport::Mix mix = kernel.mix();
  KernelReport::Traffic global = kernel.traffic(Kind::Global),
                        shared = kernel.traffic(Kind::Shared);
  auto ratio = [](double a, double b) {
    return b > 0 ? number(a / b) : null();
  };
  return locate(
      kernel.place,
      {{"name", kernel.name},
       {"workgroup_size", JSON::array(kernel.workgroupSize,
                                      [](auto size) { return JSON(size); })},
       {"workgroup_size_assumed", kernel.isSizeAssumed},
       {"registers", kernel.registers},
       {"register_classes", write(kernel.registerClasses)},
       {"shared_bytes", kernel.sharedBytes},
       {"stack_bytes", kernel.stackBytes},
       {"spill_bytes", kernel.spillBytes},
       {"occupancy",
        kernel.occupancy ? number(kernel.occupancy->fraction()) : null()},
       {"residency", write(kernel.occupancy)},
       {"vectorisation", write(kernel.vectorisation)},
       {"measured_warps", kernel.measuredWarps},
       {"instructions", mix.instructions},
       {"executions", number(mix.executions)},
       {"cycles", number(mix.cycles)},
       {"mix", writeMix(kernel)},
       {"sectors_per_request", ratio(global.actual, global.requests)},
       {"coalescing", ratio(global.ideal, global.actual)},
       {"bank_conflicts", number(shared.actual - shared.ideal)},
       {"accesses", write(kernel.accesses)},
       {"branches", write(kernel.branches)},
       {"roofline", write(kernel.roofline)},
       {"findings", write(kernel.findings)}});
}

} // namespace

std::string renderJSON(const Report &report) {
  Writer writer(report);
  return JSON::object({{"format", reportFormat},
                       {"version", reportVersion},
                       {"file", report.files[0].name},
                       {"target", report.target},
                       {"kernels", writer.write(report.kernels)},
                       {"findings", writer.write(report.findings)}})
             .text() +
         '\n';
}

} // namespace coral::explain
