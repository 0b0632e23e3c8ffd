//===- Properties.h - What a compiler asks about an opcode ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_PROPERTIES_H
#define CORAL_ISA_PROPERTIES_H

#include "coral/ISA/Instruction.h"

#include <utility>

namespace coral::isa {

struct Chip;

/// The unit that executes an opcode, split as finely as latencies differ.
enum class Pipe : uint8_t {
  ALU,
  FMA,
  IMAD,
  Wide, ///< IMAD.WIDE and IMAD.HI.
  F16,
  F64,
  Slow,     ///< MUFU, conversions and bit counting.
  Memory,   ///< Also SHFL, MATCH, S2R, barriers and fences.
  Constant, ///< LDC.
  Uniform,
  UniformMove, ///< UMOV, ULDC and VOTEU.
  ToUniform,   ///< R2UR.
  SlowUniform, ///< S2UR and REDUX.
  Branch,
  None,  ///< NOP and DEPBAR.
  ALU64, ///< sm_120's 64-bit integers.
};

constexpr unsigned numPipes = static_cast<unsigned>(Pipe::ALU64) + 1;

enum class MemorySpace : uint8_t {
  None,
  Global,
  Shared,
  Local,
  Constant,
  Generic,
};

struct Properties {
  /// The enumerator's name, such as "IMAD_WIDE".
  std::string_view name;
  Pipe pipe = Pipe::None;
  uint8_t numResults = 0;
  uint8_t numOperands = 0;
  MemorySpace space = MemorySpace::None;
  bool reads = false;
  bool writes = false;
  /// Orders memory accesses, as a barrier or a fence does.
  bool isFence = false;
  /// The result depends on which lanes execute it together.
  bool isConvergent = false;
  /// Control may go elsewhere than to the next instruction.
  bool isBranch = false;
  /// Runs once for the warp, and its guard is a uniform predicate.
  bool isUniform = false;

  /// Whether it must stay even if nothing reads its results.
  bool hasSideEffects() const {
    return writes || isFence || pipe == Pipe::Branch || numResults == 0;
  }
};

const Properties &getProperties(Opcode opcode);

inline std::string_view getName(Opcode opcode) {
  return getProperties(opcode).name;
}
std::optional<Opcode> findOpcode(std::string_view name);

inline unsigned getNumResults(Opcode opcode) {
  return getProperties(opcode).numResults;
}

/// The number of 32-bit words in an operand: 1, 2 or 4. A tuple of registers
/// starts at a multiple of that.
unsigned getWidth(Opcode opcode, Modifiers modifiers, unsigned operand);

/// The kind of operand that is always allowed at that position.
OperandKind getPlainKind(Opcode opcode, unsigned operand);

/// Whether an instruction word can hold these modifiers and operands. It looks
/// at kinds, flags, immediates and offsets, but of a register's number only at
/// whether it is zeroRegister.
bool isEncodable(const Chip &chip, Opcode opcode, Modifiers modifiers,
                 std::span<const Operand> operands);

/// The pairs of operands that may be swapped with no other change.
std::span<const std::pair<uint8_t, uint8_t>> getCommutablePairs(Opcode opcode);

/// The opcode that computes the same from the same operand list on the uniform
/// datapath.
std::optional<Opcode> getUniformTwin(Opcode opcode);

/// The reuse cache (0 to 2) that serves an operand, if it is a register that
/// may carry the reuse flag.
std::optional<unsigned> getReuseSlot(Opcode opcode,
                                     std::span<const Operand> operands,
                                     unsigned operand);

} // namespace coral::isa

#endif // CORAL_ISA_PROPERTIES_H
