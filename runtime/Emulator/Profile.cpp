//===- Profile.cpp - What each instruction did in a launch ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Emulator/Profile.h"
#include "State.h"

namespace coral::emu {

void Profile::countIssue(uint32_t address, Mask present, Mask active) {
  current = address / isa::instructionBytes;
  if (current >= instructions.size())
    instructions.resize(current + 1);
  InstructionCounts &counts = instructions[current];
  ++counts.issues;
  counts.presentLanes += std::popcount(present);
  counts.activeLanes += std::popcount(active);
  counts.splits += active && active != present;
}

static isa::SameWord getSameWord(isa::Opcode opcode) {
  const isa::Properties &properties = isa::getProperties(opcode);
  if (!properties.writes)
    return isa::SameWord::Load;
  return properties.reads && opcode != isa::Opcode::ATOMS_POPC_INC
             ? isa::SameWord::Atomic
             : isa::SameWord::Store;
}

void Profile::countAccess(isa::Opcode opcode, isa::MemorySpace space,
                          isa::WarpAccess access, const Region &region) {
  InstructionCounts &counts = instructions[current];
  ++counts.requests;
  counts.space = space;
  counts.bytes = access.bytes;
  if (space == isa::MemorySpace::Shared)
    counts.cost += isa::countWavefronts(access, getSameWord(opcode));
  if (space != isa::MemorySpace::Global)
    return;

  counts.bufferAddress = region.address;
  std::vector<bool> &sectors = touched[region.address];
  sectors.resize(2 * (region.size / isa::sectorBytes + 1));
  bool writes = isa::getProperties(opcode).writes;
  forEachLane(access.lanes, [&](unsigned lane) {
    uint64_t offset = access.addresses[lane] - region.address;
    access.addresses[lane] -= region.address % isa::sectorBytes;
    if (offset >= region.size)
      return;
    auto mark = sectors[2 * (offset / isa::sectorBytes) + writes];
    distinctSectors += !mark;
    mark = true;
  });
  counts.cost += isa::countSectors(access);
}

} // namespace coral::emu
