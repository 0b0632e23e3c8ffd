//===- Listing.cpp - Linked code, ready for its control fields ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Control/Listing.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;
using isa::Opcode;

Listing::Listing(llvm::MutableArrayRef<isa::Instruction> code,
                 const isa::Timing &timing)
    : code(code), timing(timing), entries(code.size()) {
  // Where registers, uniform registers and both kinds of predicates start.
  constexpr std::array<uint16_t, 4> bases = {0, 256, 384, 392};
  for (auto [index, instruction, entry] : llvm::enumerate(code, entries)) {
    Opcode opcode = instruction.opcode;
    auto add = [&](const isa::Operand &operand, unsigned position) {
      if (!operand.isAllocated())
        return;
      unsigned width =
          operand.isRegister()
              ? isa::getWidth(opcode, instruction.modifiers, position)
              : 1;
      for (unsigned part = 0; part < width; ++part)
        entry.touches.push_back(
            {uint16_t(bases[unsigned(operand.kind)] + operand.value + part),
             position < isa::getNumResults(opcode),
             {opcode, operand.kind, position, part}});
    };
    for (auto [position, operand] : llvm::enumerate(instruction.operands))
      add(operand, position);
    add(instruction.guard, isa::Access::guard);
    if (std::optional<uint32_t> target = getBranchTarget(index))
      entries[*target].branchesHere.push_back(index);
  }
}

bool Listing::fallsThrough(uint32_t index) const {
  const isa::Instruction &instruction = code[index];
  bool leaves = instruction.opcode == Opcode::BRA ||
                instruction.opcode == Opcode::EXIT ||
                instruction.opcode == Opcode::RET;
  return index + 1 < code.size() && !(leaves && instruction.guard.isTrue() &&
                                      instruction.operands[0].isTrue());
}

std::optional<uint32_t> Listing::getBranchTarget(uint32_t index) const {
  if (code[index].opcode != Opcode::BRA)
    return std::nullopt;
  return code[index].operands[1].value / isa::instructionBytes;
}

/// Flags the registers that the next instruction reads through the same slot.
static void setReuseFlags(Listing &listing) {
  auto getSlot = [](const isa::Instruction &instruction, unsigned position) {
    return isa::getReuseSlot(
        instruction.opcode,
        {instruction.operands.begin(), instruction.operands.end()}, position);
  };
  for (size_t index = 0; index + 1 < listing.code.size(); ++index) {
    isa::Instruction &first = listing.code[index],
                     &second = listing.code[index + 1];
    if (first.control.yield || !first.guard.isTrue() ||
        !second.guard.isTrue() ||
        !listing.timing.hasFixedLatency(first.opcode) ||
        !listing.timing.hasFixedLatency(second.opcode) ||
        !listing.entries[index + 1].branchesHere.empty())
      continue;
    const auto &touches = listing.entries[index].touches;
    for (const Listing::Touch &read : touches) {
      if (read.writes || read.access.kind != isa::OperandKind::Reg ||
          read.access.part)
        continue;
      unsigned position = read.access.operand,
               width = isa::getWidth(first.opcode, first.modifiers, position);
      std::optional<unsigned> slot = getSlot(first, position);
      // The cache would keep the old value of a register that is written.
      if (!slot || llvm::any_of(touches, [&](const Listing::Touch &write) {
            return write.writes &&
                   unsigned(write.location - read.location) < width;
          }))
        continue;
      first.operands[position].reuse = llvm::any_of(
          listing.entries[index + 1].touches, [&](const Listing::Touch &next) {
            return !next.writes && next.location == read.location &&
                   !next.access.part &&
                   getSlot(second, next.access.operand) == slot &&
                   isa::getWidth(second.opcode, second.modifiers,
                                 next.access.operand) == width;
          });
    }
  }
}

static void waitForEverything(Listing &listing) {
  for (auto [instruction, entry] : llvm::zip(listing.code, listing.entries)) {
    instruction.control = {.stall = 15, .yield = true, .waitMask = 3};
    if (!listing.timing.hasVariableLatency(instruction.opcode))
      continue;
    for (const Listing::Touch &touch : entry.touches)
      if (touch.writes)
        instruction.control.writeScoreboard = 0;
      else if (touch.isLateRead())
        instruction.control.readScoreboard = 1;
  }
}

void sass::setControlCodes(llvm::MutableArrayRef<isa::Instruction> code,
                           const isa::Timing &timing, bool fullWaits) {
  Listing listing(code, timing);
  if (fullWaits)
    return waitForEverything(listing);
  setScoreboards(listing);
  setStalls(listing);
  setReuseFlags(listing);
}
