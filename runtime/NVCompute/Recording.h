//===- Recording.h - Launches and copies, ready to submit -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVCOMPUTE_RECORDING_H
#define CORAL_RUNTIME_NVCOMPUTE_RECORDING_H

#include "NVCompute/LaunchDescriptor.h"
#include "NVCompute/Queue.h"

namespace coral::runtime::nvidia {

/// Where the chip allows, neighbouring launches start one another on the GPU,
/// so a replay sends a few methods for each copy and none for each launch.
class Recording {
public:
  enum class Next {
    Launch,
    Copy,
    Nothing,
    /// Nothing. All steps are launches, and their only replay is the queue's
    /// next submission. The launch then reports its own end, which is sooner
    /// than the queue would.
    OneReplay,
  };

  /// The descriptors go into `memory` from `offset` on, where there must be
  /// room for their descriptorBytes.
  Recording(const Engine &engine, Queue &queue, const Memory &memory,
            uint64_t offset, uint32_t localBytesPerThread)
      : engine(engine), queue(queue), memory(memory), offset(offset),
        localBytesPerThread(localBytesPerThread) {}

  /// Gives the place of the launch's parameters, which may be overwritten
  /// between replays.
  uint8_t *add(const Launch &launch, Next next);
  void add(const Copy &copy);

  /// Runs all the steps, and waits for the last.
  Status replay() const;

private:
  /// The commands to add to, after all those before have finished.
  Commands &continueCommands();

  const Engine &engine;
  Queue &queue;
  const Memory &memory;
  uint64_t offset;
  uint32_t localBytesPerThread;
  std::vector<Commands> submissions;
  size_t steps = 0;
  /// The last launch starts the next.
  bool isChainOpen = false;
  /// The last launch gives the queue's fence.
  bool isFenced = false;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_RECORDING_H
