//===- Queue.h - Submissions to an AMD card -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_AMDGPU_QUEUE_H
#define CORAL_RUNTIME_AMDGPU_QUEUE_H

#include "AMDGPU/Card.h"

namespace coral::runtime::amdgpu {

enum class Ring : uint8_t { Compute, Copy };

/// Commands that lie ready in memory.
struct Job {
  Ring ring;
  uint64_t address;
  uint32_t bytes;
  /// Launches and copies, each of which may take the whole time limit.
  uint32_t steps;
};

/// A context that runs one job at a time. Once a job has ended badly, or not at
/// all, every call repeats that failure.
class Queue {
public:
  Queue(const drm::RenderNode &node, const Card &card,
        std::chrono::milliseconds timeout)
      : node(node), card(card), timeout(timeout) {}

  Status open();

  /// Finishes the job before, if there is one.
  Status start(const Job &job);
  Status finish();
  Status run(std::span<const Job> jobs);

private:
  Status wait(const Job &job) const;
  Status checkFaults() const;

  const drm::RenderNode &node;
  const Card &card;
  std::chrono::milliseconds timeout;
  Cleanup cleanup;
  uint32_t context = 0;
  std::optional<Job> running;
  uint64_t fence = 0;
  Status health;
};

} // namespace coral::runtime::amdgpu

#endif // CORAL_RUNTIME_AMDGPU_QUEUE_H
