//===- Recording.h - Launches and copies as jobs for an AMD card ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_AMDGPU_RECORDING_H
#define CORAL_RUNTIME_AMDGPU_RECORDING_H

#include "AMDGPU/AddressSpace.h"
#include "AMDGPU/Packets.h"
#include "AMDGPU/Queue.h"

namespace coral::runtime::amdgpu {

/// Builds the commands and the arguments of steps that run in order, for
/// memory at a given address. Neighbours share a job where they can.
class Recording {
public:
  /// amdgpu limits the time of a whole job, and its length.
  static constexpr uint32_t mostStepsPerJob = 1024;

  /// Has `addSteps` fill a recording, and puts that in `memory`, which it
  /// replaces if that is too small. No job may be using it.
  static Result<std::vector<Job>>
  write(const Card &card, AddressSpace &space, Memory &memory,
        const std::function<void(Recording &)> &addSteps);

  /// Gives the offset of its parameters in the memory.
  uint64_t launch(const Launch &launch);
  /// Gives the offset of two timestamps, from before it and after it.
  uint64_t timedLaunch(const Launch &launch);
  /// A short copy stays in the job of the launches around it.
  void copy(uint64_t to, uint64_t from, uint64_t bytes);
  /// A copy on the copy ring.
  void transfer(uint64_t to, uint64_t from, uint64_t bytes);

private:
  Recording(const Card &card, uint64_t address) : card(card), base(address) {}

  uint64_t append(std::span<const uint8_t> more);
  void addJob(Ring ring, const Words &words, uint32_t steps);
  /// Orders a step after the one before it.
  ComputePackets &startStep(bool isCopy);
  void endJob();

  const Card &card;
  uint64_t base;
  std::vector<uint8_t> bytes;
  std::vector<Job> jobs;
  std::optional<ComputePackets> packets;
  uint32_t stepsInJob = 0;
  bool followsCopy = false;
};

} // namespace coral::runtime::amdgpu

#endif // CORAL_RUNTIME_AMDGPU_RECORDING_H
