//===- Timing.cpp - Distances between dependent instructions --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LatencyTables.h"
#include "coral/ISA/Chip.h"

namespace coral::isa {

static Pipe getPipe(Opcode opcode) { return getProperties(opcode).pipe; }

static bool isPredicate(OperandKind kind) {
  return kind == OperandKind::Pred || kind == OperandKind::UPred;
}

/// Whether a predicate is needed as early as a guard is.
static bool isReadAtIssue(Access read) {
  return read.operand == Access::guard || read.opcode == Opcode::VOTE ||
         read.opcode == Opcode::P2R || read.opcode == Opcode::R2P;
}

static bool isWideMultiply(Opcode opcode) {
  return opcode == Opcode::IMAD_WIDE || opcode == Opcode::IMAD_WIDE_X;
}

bool Timing::hasVariableLatency(Opcode opcode) const {
  return tables->isVariable[unsigned(getPipe(opcode))];
}

unsigned Timing::readAfterWrite(Access write, Access read) const {
  constexpr unsigned addendOperand = 4;
  Pipe from = getPipe(write.opcode), to = getPipe(read.opcode);
  if (isPredicate(write.kind))
    return isReadAtIssue(read) ? tables->guard[unsigned(from)]
                               : tables->predicate.get(from, to);

  unsigned cycles = tables->value.get(from, to);
  if (isWideMultiply(write.opcode) && write.part == 0 && to == Pipe::ALU)
    cycles -= tables->wideLowWordGain;
  if (from == Pipe::Wide && to == Pipe::Wide && read.operand == addendOperand)
    cycles -= tables->wideAddendGain;
  if (write.opcode == Opcode::CS2R)
    cycles += tables->specialMoveLoss;
  return cycles;
}

unsigned Timing::writeAfterWrite(Access first, Access second) const {
  return tables->writeAfterWrite.get(getPipe(first.opcode),
                                     getPipe(second.opcode));
}

unsigned Timing::writeAfterRead(Access read, Access write) const {
  if (isPredicate(read.kind))
    return write.opcode == Opcode::VOTEU ? 2 : 1;
  return tables->writeAfterRead.get(getPipe(read.opcode),
                                    getPipe(write.opcode));
}

unsigned Timing::leastStall(Opcode opcode) const {
  switch (opcode) {
  case Opcode::BAR:
  case Opcode::BAR_RED:
  case Opcode::MEMBAR:
    return tables->fenceStall;
  case Opcode::DEPBAR:
    return tables->scoreboardWaitStall;
  case Opcode::BSYNC:
  case Opcode::WARPSYNC:
  case Opcode::WARPSYNC_ALL:
    return tables->branchStall;
  default:
    return getProperties(opcode).isBranch ? tables->branchStall : 1;
  }
}

unsigned Timing::issueInterval(Opcode opcode) const {
  return tables->issueInterval[unsigned(getPipe(opcode))];
}

unsigned Timing::typicalLatency(Opcode opcode) const {
  return tables->typicalLatency[unsigned(getPipe(opcode))];
}

} // namespace coral::isa
