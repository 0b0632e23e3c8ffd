//===- Profile.h - What each instruction did in a launch ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_EMULATOR_PROFILE_H
#define CORAL_EMULATOR_PROFILE_H

#include "coral/ISA/MemoryModel.h"
#include "coral/ISA/Properties.h"

#include <map>
#include <vector>

namespace coral::emu {

struct Region;

struct InstructionCounts {
  /// By warps, or by parts of a warp that has diverged.
  uint64_t issues = 0;
  /// The lanes that were there, and those whose guard also held.
  uint64_t presentLanes = 0, activeLanes = 0;
  /// The issues at which the guard held for some lanes but not for all.
  uint64_t splits = 0;

  /// The issues that reached memory.
  uint64_t requests = 0;
  /// Of the last request: where it went, and how wide it was.
  isa::MemorySpace space = isa::MemorySpace::None;
  uint64_t bufferAddress = 0;
  unsigned bytes = 0;
  /// Sectors of global memory, or wavefronts of shared memory.
  isa::AccessCost cost;
};

/// It counts as if every buffer began at the start of a sector, as on a card.
class Profile {
public:
  /// By the instruction's index in its kernel.
  std::vector<InstructionCounts> instructions;
  uint64_t warps = 0;
  /// Each sector of global memory counts once if it is read, and once if it is
  /// written.
  uint64_t distinctSectors = 0;

  void countIssue(uint32_t address, uint32_t present, uint32_t active);
  /// The instruction was the last to issue, and `region` holds its first lane.
  void countAccess(isa::Opcode opcode, isa::MemorySpace space,
                   isa::WarpAccess access, const Region &region);

private:
  size_t current = 0;
  /// By a buffer's address: for each sector, whether it was read and written.
  std::map<uint64_t, std::vector<bool>> touched;
};

} // namespace coral::emu

#endif // CORAL_EMULATOR_PROFILE_H
