//===- FakeRadeon.h - A strict stand-in for an AMD card's rings -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKERADEON_H
#define CORAL_TEST_FAKES_FAKERADEON_H

#include "Block.h"

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>

namespace coral::test {

/// The page tables of one descriptor.
struct RadeonPages {
  struct Range {
    uint32_t handle;
    uint64_t bytes;
    bool isExecutable;
    std::shared_ptr<uint8_t> storage;
  };

  /// Null, and a fault, unless all of it is mapped.
  uint8_t *reach(uint64_t address, uint64_t bytes);
  /// The range that holds all of it, or the end.
  std::map<uint64_t, Range>::iterator find(uint64_t address, uint64_t bytes);

  std::map<uint64_t, Range> ranges;
  std::optional<uint64_t> fault;
};

/// A launch, as its registers give it.
struct RadeonDispatch {
  uint32_t generation, waveSize;
  uint64_t entry;
  uint32_t rsrc2, ldsBytes, stackBytes;
  std::array<uint32_t, 3> groups, block;
  std::array<uint32_t, 16> userData;
  uint64_t kernargs, scratch;
  /// Whether a timestamp is right before it.
  bool isTimed;
};

/// Decodes commands and checks them, with the state of registers and caches.
/// It runs no instructions itself.
class FakeRadeon {
public:
  using Execute = std::function<void(const RadeonDispatch &, RadeonPages &)>;

  /// `core` is the version of the graphics core, such as 0x0b0000.
  FakeRadeon(uint32_t core, uint32_t engines, RadeonPages &pages,
             const Execute &execute)
      : core(core), engines(engines), pages(pages), execute(execute) {}

  void runCompute(std::span<uint32_t> words);
  void runCopy(std::span<uint32_t> words);

  /// Of a counter at 100 MHz. A launch takes a quarter of a second.
  uint64_t ticks = 0;

private:
  uint32_t generation() const { return core >> 16; }
  bool isMI300() const { return core >= 0x090403 && generation() == 9; }
  uint32_t get(uint32_t address) const;
  uint64_t getAddress(uint32_t address) const;

  void setRegisters(std::span<uint32_t> body);
  void acquire(Block &body);
  void copyData(Block &body);
  void release(Block &body);
  void dispatch(Block &body);
  void checkFixedRegisters() const;
  const uint8_t *findDescriptor(uint64_t entry);
  void readUserData(RadeonDispatch &launch, uint32_t properties);
  void checkScratch(RadeonDispatch &launch);
  void move(uint64_t to, uint64_t from, uint64_t bytes);

  uint32_t core, engines;
  RadeonPages &pages;
  const Execute &execute;
  /// Those that this job has set.
  std::map<uint32_t, uint32_t> registers;
  bool isRunning = false, isCopying = false, followsTimestamp = false;
  /// A job starts with stale caches, and must leave nothing in L2.
  bool areShaderCachesStale = true, isL2Stale = true, isL2Dirty = false;
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKERADEON_H
