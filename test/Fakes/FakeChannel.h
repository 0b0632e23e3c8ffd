//===- FakeChannel.h - Executes a command stream --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKECHANNEL_H
#define CORAL_TEST_FAKES_FAKECHANNEL_H

#include "Block.h"

#include "coral/Emulator/Emulator.h"

#include <chrono>

namespace coral::test {

/// What a launch descriptor asked for.
struct SeenLaunch {
  uint32_t sharedBytes, leastSharedKiB, targetSharedKiB;
  bool wasChained;
};

/// The GPU's side of a channel. It runs only when asked to, and then only one
/// ring entry, so a host that does not wait sees stale memory.
class FakeChannel {
public:
  /// What a launch adds to the clock.
  static constexpr std::chrono::milliseconds launchTime{250};

  struct World {
    const emu::AddressSpace &memory;
    std::chrono::nanoseconds &clock;
    std::vector<SeenLaunch> &launches;
  };

  FakeChannel(uint64_t ring, uint32_t entries, uint8_t *userd,
              uint8_t *notifier)
      : ring(ring), entries(entries), userd(userd), notifier(notifier) {}

  void ringDoorbell();
  void step(const World &world, bool launchesHang);
  /// Whether the GPU may still touch memory.
  bool isBusy() const { return !dead && (hung || get != put); }

private:
  void execute(const World &world, uint32_t subchannel, uint32_t method);
  void releaseSemaphore(const World &world);
  void copy(const World &world);
  /// Gives the address of the descriptor's successor, or zero.
  uint64_t launch(const World &world, uint64_t address, bool wasChained);
  void checkLocalMemory(const World &world, uint32_t bytesPerThread);
  uint32_t state(uint32_t subchannel, uint32_t method) const;
  uint64_t highFirst(uint32_t subchannel, uint32_t method) const;

  uint64_t ring;
  uint32_t entries;
  uint8_t *userd, *notifier;
  uint32_t get = 0, put = 0;
  bool hung = false, dead = false, willHang = false;
  /// No wait has followed the last launch.
  bool launchInFlight = false;
  /// The shader caches were invalidated in this submission.
  bool cachesAreClean = false;
  /// The last value of each method of each subchannel.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> registers;
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKECHANNEL_H
