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
  /// `bytes` is not zero.
  Result<Serial> submitCopy(uint64_t to, uint64_t from, uint64_t bytes);
  Status wait(Serial serial);
  Status submitAndWait(Commands commands);

  /// What marks the end of the next submission.
  Signal nextFence() const;
  /// For commands that give nextFence() themselves.
  Status submitFencedAndWait(const Commands &commands);

  /// A submission that gives this after each step, counted from one, has the
  /// time limit for each of them.
  Signal progress(uint64_t step) const;

  /// Submits `launch` `count` times, each after the last has drained, and gives
  /// the milliseconds between the GPU's timestamps around each.
  Result<std::vector<double>> time(const Commands &launch, unsigned count);

private:
  Result<Serial> push(const Commands &commands);
  Status waitForSemaphore(uint64_t offset, uint64_t value);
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
