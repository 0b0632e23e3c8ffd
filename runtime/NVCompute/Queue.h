//===- Queue.h - Submitting commands and waiting for them -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVCOMPUTE_QUEUE_H
#define CORAL_RUNTIME_NVCOMPUTE_QUEUE_H

#include "NVCompute/Commands.h"
#include "NVCompute/Connection.h"

namespace coral::runtime::nvidia {

/// Waits by polling memory that the GPU writes. After a fault or a timeout the
/// channel is taken off the GPU, and every later use repeats that failure.
class Queue {
public:
  /// Counts submissions, from one.
  using Serial = uint64_t;

  /// The commands of one submission stay well below this.
  static constexpr uint64_t pushbufferBytes = 1 << 20;

  Queue(Connection &connection, Memory pushbuffer, Memory semaphores,
        std::chrono::milliseconds timeout);

  Result<Serial> submit(Commands commands);

  /// Waits for a submission, allowing the time of `steps` launches or copies.
  Status wait(Serial serial, size_t steps = 1);
  Status submitAndWait(Commands commands, size_t steps = 1);

  /// Makes the commands that follow wait for those before.
  void addBarrier(Commands &commands) const;

  /// Submits `launch` `count` times, each after the last has drained, and gives
  /// the milliseconds between the GPU's timestamps around each.
  Result<std::vector<double>> time(const Commands &launch, unsigned count);

private:
  Status waitForSemaphore(uint64_t offset, uint64_t value, size_t steps);
  Failure lose(Failure failure);

  Connection &connection;
  Memory pushbuffer, semaphores;
  std::chrono::milliseconds timeout;
  Serial submitted = 0;
  uint64_t pushedBytes = 0;
  std::optional<Failure> loss;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_QUEUE_H
