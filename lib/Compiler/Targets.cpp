//===- Targets.cpp - The table of targets ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stages.h"

#include "coral/Binary/AMDChip.h"
#include "coral/Target/AMDGPU/AMDGPUTarget.h"
#include "coral/Target/CPU/CPUTarget.h"
#include "coral/Target/SASS/SASSTarget.h"

namespace coral {

static constexpr TargetDescription targets[] = {
    {"cpu", compileToCPU, false},    {"sm_80", nullptr, false},
    {"sm_86", nullptr, true},        {"sm_89", nullptr, true},
    {"sm_90", compileToSASS, false}, {"sm_100", nullptr, false},
    {"sm_120", nullptr, true},
};

static const std::vector<TargetDescription> &getAllTargets() {
  static const std::vector<TargetDescription> all = [] {
    std::vector<TargetDescription> list(std::begin(targets), std::end(targets));
    for (const binary::AMDChip &chip : binary::AMDChip::all())
      list.push_back({chip.name.data(), compileToAMDGPU, !chip.hasFastF64});
    return list;
  }();
  return all;
}

const TargetDescription *findTarget(std::string_view name) {
  for (const TargetDescription &target : getAllTargets())
    if (name == target.name)
      return &target;
  return nullptr;
}

std::vector<std::string> getTargetNames() {
  std::vector<std::string> names;
  for (const TargetDescription &target : getAllTargets())
    if (target.backEnd)
      names.emplace_back(target.name);
  return names;
}

} // namespace coral
