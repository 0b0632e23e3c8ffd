//===- FakeChannel.h - A ring and a doorbell in front of an engine --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKECHANNEL_H
#define CORAL_TEST_FAKES_FAKECHANNEL_H

#include "FakeEngine.h"

namespace coral::test {

/// A channel of NVIDIA's driver. It runs only when asked to, and then only one
/// ring entry, so a host that does not wait sees stale memory.
class FakeChannel {
public:
  FakeChannel(const FakeChip &chip, uint64_t ring, uint32_t entries,
              uint8_t *userd, uint8_t *notifier)
      : engine(chip), ring(ring), entries(entries), userd(userd),
        notifier(notifier) {}

  void ringDoorbell() {
    std::memcpy(&put, userd + 0x8c, sizeof put);
    require(put < entries, "GPPut is inside the ring");
  }

  void step(const FakeEngine::World &world) {
    if (!isBusy() || engine.hung)
      return;
    Block entry(world.resolve(ring + 8 * get, 8).data(), 8, "ring entry");
    get = (get + 1) % entries;
    entry.expectBits(41, 41, 1);
    engine.run(world, entry.bits(39, 2) << 2, 4 * entry.bits(62, 42));
    if (engine.dead) {
      Block error(notifier, 16, "the error notifier starts clear");
      error.put32(8, 31);
      error.put32(12, 0xffff0001);
    }
  }

  /// Whether the GPU may still touch memory.
  bool isBusy() const { return !engine.dead && (engine.hung || get != put); }

private:
  FakeEngine engine;
  uint64_t ring;
  uint32_t entries;
  uint8_t *userd, *notifier;
  uint32_t get = 0, put = 0;
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKECHANNEL_H
