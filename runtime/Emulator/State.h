//===- State.h - The registers and memories of a running block ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_EMULATOR_STATE_H
#define CORAL_RUNTIME_EMULATOR_STATE_H

#include "Pipeline.h"

#include <bit>

namespace coral::emu {

using isa::warpSize;

template <typename T>
using PerLane = std::array<T, warpSize>;
using Lanes = PerLane<uint32_t>;

constexpr bool contains(Mask lanes, unsigned lane) { return lanes >> lane & 1; }

inline void forEachLane(Mask lanes, auto action) {
  if (lanes == allLanes) {
    for (unsigned lane = 0; lane < warpSize; ++lane)
      action(lane);
    return;
  }
  for (; lanes; lanes &= lanes - 1)
    action(unsigned(std::countr_zero(lanes)));
}

/// Bits that look random and are the same in every run.
constexpr uint32_t scramble(uint32_t seed) {
  seed = (seed ^ seed >> 16 ^ 0x5bd1e995) * 0x9e3779b1;
  seed = (seed ^ seed >> 15) * 0x9e3779b1;
  return seed ^ seed >> 16;
}

/// Lanes of one warp that execute together.
struct Group {
  enum class Wait : uint8_t { None, Convergence, WarpSync, Barrier };

  Mask lanes;
  Pipeline pipeline;
  /// The next instruction.
  uint32_t address = 0;
  /// The last one, at which a group that waits is standing.
  const Op *last = nullptr;
  Wait wait = Wait::None;
  /// The lanes that the last WARPSYNC named, until the group splits. In a
  /// collective region they take part even if they are at another address.
  Mask synchronized = 0;
  bool isCollective = false;
};

struct Warp {
  static constexpr unsigned numPredicates = isa::truePredicate + 1;

  unsigned index = 0;
  /// The lanes that have not exited.
  Mask live = 0;
  std::vector<Group> groups;

  // A uniform register holds its value in every lane, so that one handler
  // serves an instruction and its uniform twin.
  std::vector<Lanes> registers;
  std::vector<Lanes> uniformRegisters;
  std::array<Mask, numPredicates> predicates{};
  std::array<Mask, numPredicates> uniformPredicates{};

  /// The lanes whose own path gave a uniform register its present value.
  struct Ownership {
    Mask lanes = allLanes;
    const Op *writer = nullptr;
    uint32_t value = 0;
  };
  std::vector<Ownership> uniformOwners;

  /// For each convergence barrier and lane, the lanes that it waits for.
  std::array<Lanes, isa::numConvergenceBarriers> convergence{};
  /// The lanes that have emptied each barrier since they last joined it.
  std::array<Mask, isa::numConvergenceBarriers> cleared{};
  unsigned yields = 0;

  /// The lanes that voted true at the barrier where it waits, and the outcome
  /// of the last reduction.
  Mask barrierVotes = 0;
  uint32_t barrierResult = 0;

  /// The stacks of the lanes, one after another.
  std::vector<uint8_t> stacks;
};

struct Block {
  const isa::Chip &chip;
  const Launch &launch;
  const AddressSpace &memory;
  Program program;

  Dim3 id{};
  std::vector<Warp> warps;
  std::vector<uint8_t> shared;
  Statistics statistics;
  /// Most accesses fall into the region of the one before.
  Region lastRegion;
  std::optional<Hazard> hazard;

  /// Keeps only the first.
  void report(std::string_view name, std::string cause,
              const Op *earlier = nullptr) {
    if (!hazard)
      hazard = {name, std::move(cause), earlier};
  }

  /// A word that the driver has put in bank 0, or zero.
  uint32_t getDriverWord(uint32_t offset) const;
};

/// The high word of a generic address in shared memory.
constexpr uint32_t sharedWindowHigh = 0x00fe0000;

} // namespace coral::emu

#endif // CORAL_RUNTIME_EMULATOR_STATE_H
