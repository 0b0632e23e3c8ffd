//===- Targets.cpp - The table of targets ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stages.h"

#include "coral/Binary/AMDChip.h"
#include "coral/Target/AMDGPU/AMDGPUTarget.h"
#include "coral/Target/CPU/CPUTarget.h"
#include "coral/Target/SASS/SASSTarget.h"

namespace coral {

static constexpr TargetDescription targets[] = {
    {"cpu", compileToCPU, false},    {"sm_35", nullptr, false},
    {"sm_37", nullptr, false},       {"sm_50", nullptr, true},
    {"sm_52", nullptr, true},        {"sm_53", nullptr, true},
    {"sm_60", nullptr, false},       {"sm_61", nullptr, true},
    {"sm_62", nullptr, true},        {"sm_70", compileToSASS, false},
    {"sm_75", compileToSASS, true},  {"sm_80", compileToSASS, false},
    {"sm_86", compileToSASS, true},  {"sm_89", compileToSASS, true},
    {"sm_90", compileToSASS, false}, {"sm_100", compileToSASS, false},
    {"sm_120", compileToSASS, true},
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
  if (llvm::StringRef number = name; number.consume_front("compute_"))
    return findTarget("sm_" + number.str());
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

std::optional<std::string> getBinaryTarget(std::string_view name) {
  const TargetDescription *target = findTarget(name);
  if (!target)
    return std::nullopt;
  if (target->backEnd && name == target->name)
    return target->name;
  return "compute_" + llvm::StringRef(target->name).split('_').second.str();
}

std::string getTargetForChip(std::string_view chip) {
  unsigned sm = 0;
  if (llvm::StringRef number = chip; findTarget(chip) ||
                                     !number.consume_front("sm_") ||
                                     number.getAsInteger(10, sm))
    return std::string(chip);
  constexpr unsigned mostSm = 1000;
  for (unsigned earlier = std::min(sm, mostSm); earlier-- > 0;)
    if (std::string number = std::to_string(earlier);
        findTarget("sm_" + number))
      return (earlier / 10 == sm / 10 ? "sm_" : "compute_") + number;
  return std::string(chip);
}

std::string_view getBinaryExtension(std::string_view target) {
  if (llvm::StringRef(target).contains(','))
    return ".bundle";
  std::string name = getBinaryTarget(target).value_or("");
  return name == "cpu"                  ? ".so"
         : name.starts_with("gfx")      ? ".hsaco"
         : name.starts_with("compute_") ? ".ptx"
                                        : ".cubin";
}

} // namespace coral
