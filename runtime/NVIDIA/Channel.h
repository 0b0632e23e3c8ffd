//===- Channel.h - A queue of commands to the GPU -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVIDIA_CHANNEL_H
#define CORAL_RUNTIME_NVIDIA_CHANNEL_H

#include "NVIDIA/AddressSpace.h"
#include "NVIDIA/Commands.h"

namespace coral::runtime::nvidia {

/// Submits by writing memory and a doorbell, and waits by polling memory, so
/// neither makes a system call. After a fault or a timeout the channel is taken
/// off the GPU, and every later use repeats that failure.
class Channel {
public:
  /// Counts submissions, from one.
  using Serial = uint64_t;

  static Result<std::unique_ptr<Channel>>
  open(const Client &client, const Card &card, AddressSpace &space,
       std::chrono::milliseconds timeout);

  Result<Serial> submit(Commands commands);

  /// Waits for a submission, allowing the time of `steps` launches or copies.
  Status wait(Serial serial, size_t steps = 1);
  Status submitAndWait(Commands commands, size_t steps = 1);

  /// Makes the commands that follow wait for those before.
  void addBarrier(Commands &commands) const;

  /// Launches a descriptor `count` times, each after the last has drained, and
  /// gives the milliseconds between the GPU's timestamps around each.
  Result<std::vector<double>> time(uint64_t descriptor, unsigned count);

private:
  Channel(System &system, std::chrono::milliseconds timeout)
      : system(system), timeout(timeout) {}

  Status allocateMemory(AddressSpace &space);
  Status allocateObjects(const Client &client, const Card &card,
                         AddressSpace &space);
  Status waitForSemaphore(uint64_t offset, uint64_t value, size_t steps);
  Failure lose(std::string message);

  System &system;
  std::chrono::milliseconds timeout;
  Memory ring, pushbuffer, semaphores, notifier;
  /// Declared after the memory, which the GPU uses until this has run.
  Cleanup objects;
  volatile uint32_t *doorbell = nullptr;
  uint32_t token = 0;
  Serial submitted = 0;
  uint64_t pushedBytes = 0;
  std::optional<Failure> loss;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_CHANNEL_H
