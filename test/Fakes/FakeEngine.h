//===- FakeEngine.h - Decodes and runs NVIDIA's command stream ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKEENGINE_H
#define CORAL_TEST_FAKES_FAKEENGINE_H

#include "FakeQMD.h"

#include "coral/Emulator/Emulator.h"

#include <chrono>

namespace coral::test {

/// What a launch descriptor asked for.
struct SeenLaunch {
  uint32_t sharedBytes, leastSharedKiB, targetSharedKiB;
  bool wasChained;
};

/// The GPU's side of a channel, under either kernel driver.
class FakeEngine {
public:
  /// What a launch adds to the clock.
  static constexpr std::chrono::milliseconds launchTime{250};

  struct World {
    const emu::AddressSpace &memory;
    std::chrono::nanoseconds &clock;
    std::vector<SeenLaunch> &launches;
    bool launchesHang;

    /// The range must be mapped.
    std::span<uint8_t> resolve(uint64_t address, uint64_t bytes) const;
  };

  explicit FakeEngine(const FakeChip &chip) : chip(chip) {}

  /// Runs one push, up to a hang or a fault.
  void run(const World &world, uint64_t address, uint64_t bytes);

  bool hung = false, dead = false;

private:
  /// What a cache may still hold, by address.
  using Cache = std::map<uint64_t, std::vector<uint8_t>>;

  void execute(const World &world, uint32_t subchannel, uint32_t method);
  void releaseSemaphore(const World &world);
  void copy(const World &world);
  void launchChain(const World &world);
  void launch(const World &world, const FakeQMD &qmd, bool wasChained);
  void checkLocalMemory(const World &world, uint32_t bytesPerThread) const;
  void checkLaunchBank(const emu::Launch &grid) const;
  uint32_t state(uint32_t subchannel, uint32_t method) const;
  uint64_t highFirst(uint32_t subchannel, uint32_t method) const;

  const FakeChip &chip;
  /// Nothing has waited for the last launch.
  bool launchInFlight = false;
  Cache instructions, constants;
  /// The last value of each method of each subchannel.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> registers;
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKEENGINE_H
