//===- Legality.h - Which operands an instruction can hold ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_IR_LEGALITY_H
#define CORAL_LIB_TARGET_SASS_IR_LEGALITY_H

#include "IR/MachineIR.h"

namespace coral::sass {

/// The hardware's form of an operand that stands where `plainKind` is always
/// allowed. `registers` gives each value's register; without it, any stands in.
isa::Operand lowerOperand(const Function &function, const Operand &operand,
                          isa::OperandKind plainKind,
                          ArrayRef<uint8_t> registers = {});

/// The hardware's form of a machine instruction.
isa::Instruction lowerInst(const Function &function, const Inst &inst,
                           ArrayRef<uint8_t> registers = {});

/// Whether a machine instruction can be encoded as it stands.
bool isLegal(const Function &function, const Inst &inst);

/// Reorders the sources until the instruction is legal. Returns false, with the
/// instruction unchanged, if no order is.
bool commuteToLegal(const Function &function, Inst &inst);

/// Finds the fewest sources that must move to plain registers for the
/// instruction to be legal in some order, as a mask over its operands.
std::optional<unsigned> findSourcesToMove(const Function &function,
                                          const Inst &inst);

/// The relation with its sides exchanged, and its negation.
Modifiers swapRelation(Modifiers modifiers);
Modifiers invertRelation(Opcode opcode, Modifiers modifiers);

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_IR_LEGALITY_H
