//===- MemoryModel.h - What one access of a warp costs --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/explain.md compares these counts with Nsight Compute's.

#ifndef CORAL_ISA_MEMORYMODEL_H
#define CORAL_ISA_MEMORYMODEL_H

#include "coral/ISA/Instruction.h"

namespace coral::isa {

constexpr unsigned sectorBytes = 32;

/// One load, store or atomic of a warp.
struct WarpAccess {
  /// Those of absent lanes are ignored.
  std::array<uint64_t, warpSize> addresses{};
  uint32_t lanes = 0;
  /// For each lane; at most 16.
  unsigned bytes = 4;
};

/// Sectors or wavefronts.
struct AccessCost {
  uint64_t actual = 0;
  /// If the same data lay at the best addresses.
  uint64_t ideal = 0;

  void operator+=(AccessCost other) {
    actual += other.actual;
    ideal += other.ideal;
  }
};

/// The sectors of global memory that the access touches.
AccessCost countSectors(const WarpAccess &access);

/// What happens when lanes name one word of shared memory.
enum class SameWord : uint8_t {
  Load,   ///< They share it, and wide loads may then take fewer passes.
  Store,  ///< One of them wins.
  Atomic, ///< They take turns.
};

/// The passes through shared memory's 32 banks. Each pass beyond the ideal
/// number is a bank conflict.
AccessCost countWavefronts(const WarpAccess &access, SameWord sameWord);

} // namespace coral::isa

#endif // CORAL_ISA_MEMORYMODEL_H
