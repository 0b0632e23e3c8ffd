//===- Program.h - Instructions, decoded once for many runs ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_EMULATOR_PROGRAM_H
#define CORAL_RUNTIME_EMULATOR_PROGRAM_H

#include "coral/Emulator/Emulator.h"
#include "coral/ISA/Half.h"

#include <memory>

namespace coral::emu {

using isa::Mod;
using isa::Opcode;
using isa::Operand;
using isa::OperandKind;

/// A set of lanes.
using Mask = uint32_t;
constexpr Mask allLanes = ~Mask(0);

class Step;
using Handler = void (*)(Step &);

/// One register or predicate that an instruction reads or writes.
struct Use {
  isa::Access access;
  uint32_t number;

  bool isSameAs(const Use &other) const {
    return access.kind == other.access.kind && number == other.number;
  }
  bool isUniform() const {
    return access.kind == OperandKind::UReg ||
           access.kind == OperandKind::UPred;
  }
  std::string getName() const;
};

struct Uses {
  std::vector<Use> list;
  /// A bit for each use. Sets whose summaries are disjoint are disjoint.
  uint64_t summary = 0;
  bool hasUniform = false;

  void add(Use use);
};

struct Op {
  const isa::Chip *chip = nullptr;
  isa::Instruction instruction;
  uint32_t address = 0;
  const isa::Properties *properties = nullptr;
  /// Null for an instruction that steers the warp.
  Handler handler = nullptr;
  isa::Rounding rounding = isa::Rounding::Nearest;
  bool hasVariableLatency = false;
  bool hasFixedLatency = true;
  std::array<uint8_t, isa::OperandList::capacity> widths{};
  Uses reads;
  Uses writes;

  struct CachedRead {
    uint8_t slot;
    uint8_t number;
    bool keeps;
  };
  /// The reads that go through a reuse cache.
  std::vector<CachedRead> cachedReads;

  /// One more than the distance that it needs from each of the instructions
  /// just above it, or zero if that is not yet known.
  mutable std::array<uint8_t, 16> knownDistances{};

  Opcode getOpcode() const { return instruction.opcode; }
  const isa::Control &getControl() const { return instruction.control; }
  /// The address, the text and the control fields.
  std::string describe() const;
};

/// A broken rule, named as in docs/emulator.md.
struct Hazard {
  std::string_view name;
  std::string cause;
  /// The other instruction that takes part, if any.
  const Op *earlier = nullptr;
};

/// Does not choose the handler.
Op analyze(const isa::Chip &chip, const isa::Instruction &instruction,
           uint32_t address);

/// Checks what is wrong on any path: control fields and register numbers.
std::optional<Hazard> checkAlone(const isa::Chip &chip, const Op &op,
                                 const Launch &launch);

class Program {
public:
  Program(const isa::Chip &chip, const Launch &launch)
      : chip(chip), launch(launch) {}

  /// Sets `hazard` if the instruction is faulty, and returns null if there is
  /// none at the address.
  const Op *fetch(uint32_t address, std::optional<Hazard> &hazard) {
    size_t index = address / isa::instructionBytes;
    if (index < ops.size() && ops[index])
      return ops[index].get();
    return decode(address, hazard);
  }

private:
  const Op *decode(uint32_t address, std::optional<Hazard> &hazard);

  const isa::Chip &chip;
  const Launch &launch;
  std::vector<std::unique_ptr<Op>> ops;
};

std::string toHex(uint64_t value);

} // namespace coral::emu

#endif // CORAL_RUNTIME_EMULATOR_PROGRAM_H
