//===- Findings.h - Collects and words what was found ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SANITIZER_FINDINGS_H
#define CORAL_RUNTIME_SANITIZER_FINDINGS_H

#include "coral/Runtime/Sanitizer.h"

namespace coral::runtime::sanitizer {

enum class Fault : uint8_t { DataRace, OutOfRange, UnwrittenRead };

/// An invocation, by its index in the launch, at a site.
struct Actor {
  uint32_t site = 0;
  uint32_t invocation = 0;
};

class Findings {
public:
  /// `table` is the contents of debug::sitesVariable.
  Findings(std::string_view table, const Launch &launch);

  const std::vector<Finding> &all() const { return findings; }
  /// What the compiler has noted at a site.
  const std::string &textOf(uint32_t site) const { return sites[site].message; }
  /// "invocation (1, 0, 0) of workgroup (2, 0, 0)"
  std::string describe(Actor actor) const;
  Occurrence place(Actor actor, std::string message) const;

  /// Counts a fault. Gives its finding to fill in if it is the first of its
  /// kind at these sites, and else null.
  Finding *count(Fault fault, uint32_t site, uint32_t otherSite = 0);

private:
  Dim3 groups, block;
  std::vector<Occurrence> sites;
  std::vector<Finding> findings;
  std::map<std::tuple<Fault, uint32_t, uint32_t>, size_t> indices;
};

} // namespace coral::runtime::sanitizer

#endif // CORAL_RUNTIME_SANITIZER_FINDINGS_H
