//===- Chip.h - What differs between GPU generations ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_CHIP_H
#define CORAL_ISA_CHIP_H

#include "coral/ISA/Properties.h"

namespace coral::isa {

/// One instruction's read or write of one register.
struct Access {
  static constexpr unsigned guard = ~0U;

  Opcode opcode;
  /// Reg, UReg, Pred or UPred.
  OperandKind kind;
  /// The operand's position, or `guard`.
  unsigned operand = 0;
  /// Which register of a tuple.
  unsigned part = 0;
};

struct LatencyTables;

/// The distances, in cycles of stall counts, that the hardware needs and does
/// not check. Where the earlier instruction has a variable latency, a
/// scoreboard takes their place.
class Timing {
public:
  constexpr explicit Timing(const LatencyTables &tables) : tables(&tables) {}

  /// A wait issues at least this long after the scoreboard's setter.
  static constexpr unsigned scoreboardDelay = 2;

  /// Whether scoreboards guard the results and the sources in vector registers.
  /// All other sources are read at issue.
  bool hasVariableLatency(Opcode opcode) const;
  /// Whether stall counts do. Before sm_90 an f64 operation needs both: its
  /// latency is fixed or variable by the model of the card.
  bool hasFixedLatency(Opcode opcode) const;

  unsigned readAfterWrite(Access write, Access read) const;
  unsigned writeAfterWrite(Access first, Access second) const;
  unsigned writeAfterRead(Access read, Access write) const;

  /// The least stall count of the instruction itself.
  unsigned leastStall(Opcode opcode) const;

  // Estimates for a scheduler. The hardware interlocks on both.

  /// Cycles until the pipe takes another warp's instruction.
  unsigned issueInterval(Opcode opcode) const;
  /// Cycles until the result is there, with a hit in the first cache.
  unsigned typicalLatency(Opcode opcode) const;

  const LatencyTables &getTables() const { return *tables; }

private:
  const LatencyTables *tables;
};

/// Byte offsets in constant bank 0, which the launch fills.
struct DriverConstants {
  uint32_t blockSize;
  uint32_t gridSize;
  /// From sm_90 on, a special register has its high word instead.
  std::optional<uint32_t> sharedWindow;
  uint32_t localWindow;
  uint32_t stackTop;
  uint32_t dynamicSharedBytes;
  /// Before sm_80 no instruction reads it.
  uint32_t memoryDescriptor;
  uint32_t params;
};

/// Constant data, and the addresses of global data.
constexpr unsigned dataBank = 3;
constexpr unsigned addressBank = 4;
constexpr unsigned numConstantBanks = 18;
constexpr uint32_t constantBankBytes = 0x10000;

struct Chip {
  /// "sm_90" and 90.
  std::string_view name;
  unsigned sm;

  /// What a compiler must leave.
  Timing timing;
  /// The least that ptxas leaves, which the emulator demands.
  Timing leastTiming;

  DriverConstants constants;
  uint32_t maxParamBytes;

  /// Arithmetic may read a constant bank. Otherwise only LDC and ULDC do.
  bool hasConstantOperands;
  /// That costs no more than reading a uniform register.
  bool hasFastConstantOperands;
  /// BMOV.32.CLEAR has to empty a convergence barrier before its BSSY.
  bool needsBarrierClear;
  /// ptxas starts every kernel with a shuffle that no lane executes.
  bool needsOpeningShuffle;

  /// The greatest count that a kernel declares. The count includes
  /// `reservedRegisters` above the highest one that the code names.
  unsigned maxRegisters;
  unsigned reservedRegisters;
  unsigned uniformRegisters;
  /// Of each kind, without PT.
  unsigned predicates;
  unsigned registerBanks;

  /// A block's shared variables start at this address.
  uint32_t reservedSharedBytes;
  /// Without the reserved part.
  uint32_t maxSharedBytesPerBlock;
  unsigned maxThreadsPerBlock;

  // One multiprocessor.
  unsigned schedulers;
  unsigned maxWarps;
  unsigned maxBlocks;
  unsigned registerFileWords;
  /// A thread's register count is rounded up to a multiple of this.
  unsigned registerGranule;
  uint32_t sharedBytes;
  uint32_t sharedGranule;
  /// What each block takes beyond its variables.
  uint32_t sharedOverhead;

  bool has(Opcode opcode) const;

  /// How many warps of a kernel fit on a multiprocessor; zero if no block does.
  unsigned getResidentWarps(unsigned registers, unsigned blockThreads,
                            uint32_t blockSharedBytes) const;
  /// The greatest declared count that leaves room for so many warps.
  unsigned getRegisterBudget(unsigned warps) const;
};

std::span<const Chip> getChips();
/// sm_90.
const Chip &getDefaultChip();
const Chip *findChip(std::string_view name);
const Chip *findChip(unsigned sm);

} // namespace coral::isa

#endif // CORAL_ISA_CHIP_H
