//===- WorkgroupRunner.h - One workgroup on one thread --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CPU_WORKGROUPRUNNER_H
#define CORAL_RUNTIME_CPU_WORKGROUPRUNNER_H

#include "HostModule.h"
#include "Memory.h"

namespace coral::runtime::cpu {

/// Runs workgroups of one launch in turn, and owns the memory that they need.
class WorkgroupRunner {
public:
  /// `params` is the launch's parameter block, with host::memoryAlignment.
  static Result<WorkgroupRunner> create(const Launch &launch,
                                        const uint8_t *params);

  /// Fails if the invocations deadlock.
  Status run(Dim3 id);

private:
  WorkgroupRunner() = default;

  Status runResumable();
  /// Runs `ready`, and whichever lanes that releases, until all have exited or
  /// wait at a barrier. Gives the latter.
  Result<uint32_t> runToBarrier(size_t index, uint32_t ready);
  Failure describeDeadlock(size_t index, uint32_t waiting) const;

  const HostKernel *kernel = nullptr;
  host::Workgroup workgroup{};
  uint32_t invocations = 0;
  Memory memory;
  Memory frames;
  /// The size of one subgroup's frame.
  uint64_t frameBytes = 0;
  std::vector<host::Subgroup> subgroups;
  /// For each subgroup, the lanes that have not exited.
  std::vector<uint32_t> liveLanes;
};

} // namespace coral::runtime::cpu

#endif // CORAL_RUNTIME_CPU_WORKGROUPRUNNER_H
