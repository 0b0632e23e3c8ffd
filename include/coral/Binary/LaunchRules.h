//===- LaunchRules.h - What a cubin demands of its launches ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_LAUNCHRULES_H
#define CORAL_BINARY_LAUNCHRULES_H

#include "coral/Binary/ELF.h"

#include <map>

namespace coral::binary {

struct LaunchRule {
  /// From `__launch_bounds__`, or zero.
  uint64_t maxThreads = 0;
  bool needsCluster = false;
};

struct LaunchRules {
  /// 75 if the code came from PTX for compute_75. Zero if unknown.
  unsigned sourceSM = 0;
  /// By symbol.
  std::map<std::string, LaunchRule> kernels;
};

Result<LaunchRules> readLaunchRules(Bytes bytes);

} // namespace coral::binary

#endif // CORAL_BINARY_LAUNCHRULES_H
