//===- Generation.h - What a launch needs to know of a chip ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVCOMPUTE_GENERATION_H
#define CORAL_RUNTIME_NVCOMPUTE_GENERATION_H

#include "NVCompute/QMD.h"
#include "coral/ISA/Chip.h"
#include "coral/Runtime/Device.h"

namespace coral::runtime::nvidia {

struct Generation {
  unsigned sm;
  /// "Hopper".
  std::string_view name;
  uint32_t computeClass, copyClass, channelClass, userModeClass;
  const QMDLayout &qmd;
  uint32_t sassVersion;
  /// The ways to split a multiprocessor's memory, in KiB of shared memory; the
  /// rest is L1 cache. As in libcuda, those below 32 go unused.
  std::span<const uint32_t> sharedConfigs;

  /// Whether a launch can start the next, or the queue must wait between them.
  bool chainsLaunches() const { return bool(qmd.successorAddress); }
};

/// A chip for which Coral has both launches and an instruction set.
struct Engine {
  const Generation &generation;
  const isa::Chip &chip;
};

/// The engine of a card whose target is set. The failure ends with `advice`.
Result<Engine> findEngine(const DeviceInfo &card, std::string_view advice);

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_GENERATION_H
