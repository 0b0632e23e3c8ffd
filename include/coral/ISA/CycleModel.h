//===- CycleModel.h - How long instructions keep a scheduler busy ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_CYCLEMODEL_H
#define CORAL_ISA_CYCLEMODEL_H

#include "coral/ISA/Chip.h"

namespace coral::isa {

/// What a warp scheduler can run out of.
enum class Unit : uint8_t {
  Issue, ///< One instruction a cycle, of any kind.
  ALU,
  FMA,
  Multiplier, ///< The half of the FMA pipe that takes integers and f16.
  F64,
  Slow,
  Memory,
  Uniform,
};

constexpr unsigned numUnits = static_cast<unsigned>(Unit::Uniform) + 1;

/// "issue", "alu" and so on.
std::string_view getName(Unit unit);

/// With enough warps to hide every latency, a scheduler takes as long as its
/// busiest unit. That is a lower bound: caches, memory bandwidth and bank
/// conflicts are left out. docs/performance.md compares it with the card.
class CycleModel {
public:
  explicit CycleModel(const Chip &chip) : timing(chip.timing) {}

  /// Counts an instruction that warps issue so many times.
  void add(Opcode opcode, uint64_t times = 1);

  uint64_t getCycles(Unit unit) const { return busy[unsigned(unit)]; }
  Unit getBusiest() const;
  uint64_t getCycles() const { return getCycles(getBusiest()); }

private:
  Timing timing;
  std::array<uint64_t, numUnits> busy{};
};

} // namespace coral::isa

#endif // CORAL_ISA_CYCLEMODEL_H
