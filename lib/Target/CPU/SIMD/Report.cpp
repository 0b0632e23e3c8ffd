//===- Report.cpp - What was vectorised, for the user ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Vectorise.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace coral::cpu {

unsigned lineOf(const Instruction &instruction) {
  const DILocation *location = instruction.getDebugLoc();
  return location ? location->getLine() : 0;
}

static StringRef remarkOn(Instruction &instruction, const Shapes &shapes) {
  if (instruction.isTerminator())
    return shapes.diverges(*instruction.getParent()) ? "divergent-branch" : "";
  switch (shapes.formOf(instruction)) {
  case Form::Consecutive:
    return "consecutive-access";
  case Form::Scattered:
    return "scattered-access";
  case Form::Reduced:
    return "combined-atomic";
  case Form::Collective:
    return "subgroup-operation";
  case Form::EachLane:
    return "lane-by-lane";
  default:
    return "";
  }
}

std::vector<Remark> collectRemarks(const Shapes &shapes) {
  std::map<std::pair<unsigned, StringRef>, unsigned> counts;
  for (const Flow::Node &node : shapes.flow.nodes())
    for (Instruction &instruction : *node.block)
      if (StringRef kind = remarkOn(instruction, shapes); !kind.empty())
        ++counts[{lineOf(instruction), kind}];
  std::vector<Remark> remarks;
  remarks.reserve(counts.size());
  for (auto [key, count] : counts)
    remarks.push_back({key.first, key.second, count});
  return remarks;
}

json::Object describePlan(StringRef kernel, const Plan &plan) {
  static constexpr StringLiteral schedules[] = {"run", "phases", "resume"};
  json::Array remarks;
  for (const Remark &remark : plan.remarks)
    remarks.push_back(json::Object{
        {"line", remark.line}, {"kind", remark.kind}, {"count", remark.count}});
  return json::Object{
      {"name", json::isUTF8(kernel) ? kernel.str() : json::fixUTF8(kernel)},
      {"width", plan.width},
      {"schedule", schedules[size_t(plan.schedule)]},
      {"reason", plan.reason},
      {"line", plan.line},
      {"remarks", std::move(remarks)}};
}

} // namespace coral::cpu
