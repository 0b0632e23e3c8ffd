//===- Staging.h - Copies between the host and video memory ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVCOMPUTE_STAGING_H
#define CORAL_RUNTIME_NVCOMPUTE_STAGING_H

#include "Core/ThreadPool.h"
#include "NVCompute/Queue.h"

namespace coral::runtime::nvidia {

/// Copies in chunks through two slots of system memory, so that the copy engine
/// moves one chunk while the host moves its neighbour.
class Staging {
public:
  Staging(Connection &connection, Queue &queue)
      : connection(connection), queue(queue) {}

  /// Until `pinned` is freed, the copy engine reaches it directly.
  void bypassFor(Memory &pinned);

  Status upload(uint64_t to, std::span<const uint8_t> from);
  Status download(std::span<uint8_t> to, uint64_t from);

private:
  /// The GPU's address of a range of pinned memory.
  std::optional<uint64_t> findPinned(std::span<const uint8_t> range) const;
  Status copyDirectly(uint64_t to, uint64_t from, uint64_t bytes);

  /// The slots grow with the copies.
  Status prepare(uint64_t slotBytes);
  uint64_t slotOffset(uint64_t index) const;
  void copyOnHost(uint8_t *to, const uint8_t *from, uint64_t bytes);
  /// Has the copy engine move chunk `index` to or from its slot.
  Status start(uint64_t index, uint64_t to, uint64_t from, uint64_t bytes);
  /// Waits until the copy engine is done with the slot of chunk `index`.
  Status finish(uint64_t index);

  Connection &connection;
  Queue &queue;
  /// By the host's address.
  std::map<uintptr_t, const Memory *> pinnedMemory;
  Memory slots;
  std::array<Queue::Serial, 2> lastUse{};
  ThreadPool threads;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_STAGING_H
