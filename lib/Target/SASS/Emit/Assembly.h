//===- Assembly.h - Straight code in physical registers -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_EMIT_ASSEMBLY_H
#define CORAL_LIB_TARGET_SASS_EMIT_ASSEMBLY_H

#include "IR/MachineIR.h"

namespace coral::sass {

/// An instruction, and what linking needs to know of it. Targets, and the
/// return address of a call, count from the start of the routine.
struct AssemblyLine {
  isa::Instruction instruction;
  SourceLine source;
  /// For a CALL, the subroutine.
  uint32_t callee = noIndex;
  /// Its immediate is a code address.
  bool loadsAddress = false;
};

/// A compiled kernel or subroutine. A subroutine has the registers that suit
/// it; its callers move the arguments there and save what it overwrites.
struct Routine {
  std::vector<AssemblyLine> code;
  /// It and its callees write only registers and predicates below these.
  unsigned registers = 0, predicates = 0;
  uint32_t frameBytes = 0, spillBytes = 0;
  /// The first of a pair.
  isa::Operand returnAddress;
  /// RZ for an argument that it ignores.
  SmallVector<isa::Operand> arguments, results;
};

struct Move {
  isa::Operand to, from;
};

class AssemblyBuilder {
public:
  AssemblyBuilder(const isa::Chip &chip, std::vector<AssemblyLine> &code)
      : chip(chip), code(code) {}

  AssemblyLine &emit(Opcode opcode, Modifiers modifiers,
                     isa::OperandList operands,
                     isa::Operand guard = isa::Operand::pt());
  /// Moves a word or a predicate of any class.
  void emitMove(Move move);
  /// Does all the moves as if at once, with no spare register.
  void emitParallelMoves(SmallVector<Move> moves);

  SourceLine source;

private:
  const isa::Chip &chip;
  void emitSwap(isa::Operand a, isa::Operand b);

  std::vector<AssemblyLine> &code;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_EMIT_ASSEMBLY_H
