//===- Features.cpp - What this processor can run -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Features.h"
#include "coral/Binary/HostABI.h"

#include <cpuid.h>

namespace coral::runtime::cpu {

using binary::host::Feature;

/// EAX to EDX, or zeros if the processor has no such leaf.
static std::array<unsigned, 4> cpuid(unsigned leaf) {
  std::array<unsigned, 4> words{};
  __get_cpuid_count(leaf, 0, words.data(), &words[1], &words[2], &words[3]);
  return words;
}

static unsigned savedState() {
  if (!(cpuid(1)[Feature::ECX] & bit_OSXSAVE))
    return 0;
  unsigned low = 0, high = 0;
  asm("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

static std::vector<std::string_view> detectFeatures() {
  unsigned state = savedState();
  // CPUID is slow in a virtual machine.
  std::map<unsigned, std::array<unsigned, 4>> leaves;
  std::vector<std::string_view> present;
  for (const Feature &feature : binary::host::features) {
    if (!leaves.contains(feature.leaf))
      leaves[feature.leaf] = cpuid(feature.leaf);
    if ((leaves[feature.leaf][feature.reg] >> feature.bit & 1) &&
        (state & feature.savedState) == feature.savedState)
      present.push_back(feature.name);
  }
  return present;
}

std::string missingFeatures(std::string_view required) {
  static const std::vector<std::string_view> present = detectFeatures();
  std::string missing;
  while (!required.empty()) {
    std::string_view name = required.substr(0, required.find(','));
    required.remove_prefix(std::min(name.size() + 1, required.size()));
    if (std::ranges::find(present, name) == present.end())
      missing.append(missing.empty() ? "" : ", ").append(name);
  }
  return missing;
}

std::string processorName() {
  std::string name;
  for (unsigned leaf = 0x80000002; leaf <= 0x80000004; ++leaf) {
    auto text = std::bit_cast<std::array<char, 16>>(cpuid(leaf));
    name.append(text.begin(), text.end());
  }
  name.resize(std::strlen(name.c_str()));
  name.erase(0, name.find_first_not_of(' '));
  name.erase(name.find_last_not_of(' ') + 1);
  return name.empty() ? "x86-64" : name;
}

} // namespace coral::runtime::cpu
