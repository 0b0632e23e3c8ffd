//===- Timing.cpp - Distances between dependent instructions --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LatencyTables.h"
#include "coral/ISA/Chip.h"

#include <algorithm>

namespace coral::isa {

static Pipe getPipe(Opcode opcode) { return getProperties(opcode).pipe; }

static bool isPredicate(OperandKind kind) {
  return kind == OperandKind::Pred || kind == OperandKind::UPred;
}

/// The pipe whose column holds when an instruction needs its sources.
static Pipe getReaderPipe(Opcode opcode) {
  if (opcode == Opcode::MATCH_ANY || opcode == Opcode::MATCH_ALL)
    return Pipe::Slow;
  return opcode == Opcode::ULDC ? Pipe::Constant : getPipe(opcode);
}

static bool isWideMultiply(Opcode opcode) {
  return opcode == Opcode::IMAD_WIDE || opcode == Opcode::IMAD_WIDE_X;
}

static unsigned getPredicateLatency(const LatencyTables &tables, Access write,
                                    Access read) {
  Pipe from = getPipe(write.opcode);
  if (read.operand == Access::guard || read.opcode == Opcode::VOTE)
    return tables.guard[unsigned(from)];
  unsigned cycles = tables.predicate.get(from, getPipe(read.opcode));
  if (write.opcode == Opcode::R2P)
    return std::max<unsigned>(cycles, tables.predicateFromR2P);
  return cycles;
}

static unsigned getValueLatency(const LatencyTables &tables, Access write,
                                Access read) {
  Pipe from = getPipe(write.opcode), to = getReaderPipe(read.opcode);
  if (write.opcode == Opcode::CS2R)
    return tables.valueFromCS2R[unsigned(to)];
  if (write.opcode == Opcode::VOTE)
    return tables.valueFromVote[unsigned(to)];
  // HFMA2.MMA shares the f64 pipe, but not the bypass from f64 results.
  if (read.opcode == Opcode::HFMA2_MMA && from == Pipe::F64 &&
      write.opcode != Opcode::HFMA2_MMA)
    to = Pipe::F16;

  constexpr unsigned addend = 4;
  bool isAddend = to == Pipe::Wide && read.operand == addend &&
                  read.kind == OperandKind::Reg;
  bool isEarlyResult =
      isWideMultiply(write.opcode) && write.part == 0 && to == Pipe::ALU;
  bool isLateSource =
      isAddend &&
      (from == Pipe::Wide || (read.part == 1 && isWideMultiply(read.opcode)));
  return tables.value.get(from, to) -
         (isEarlyResult || isLateSource ? tables.wideHalfGain : 0);
}

bool Timing::hasVariableLatency(Opcode opcode) const {
  return tables->isVariable[unsigned(getPipe(opcode))];
}

unsigned Timing::readAfterWrite(Access write, Access read) const {
  return isPredicate(write.kind) ? getPredicateLatency(*tables, write, read)
                                 : getValueLatency(*tables, write, read);
}

unsigned Timing::writeAfterWrite(Access first, Access second) const {
  if (first.kind == OperandKind::Pred)
    return tables->predicateOverwrite;
  return tables->writeAfterWrite.get(getPipe(first.opcode),
                                     getPipe(second.opcode));
}

unsigned Timing::writeAfterRead(Access read, Access write) const {
  if (isPredicate(read.kind))
    return write.opcode == Opcode::VOTEU ? tables->predicateOverwrite : 1;
  return tables->writeAfterRead.get(getPipe(read.opcode),
                                    getPipe(write.opcode));
}

unsigned Timing::leastStall(Opcode opcode) const {
  switch (opcode) {
  case Opcode::BRA:
  case Opcode::BRA_DIV:
  case Opcode::BRA_CONV:
  case Opcode::BRA_U:
    return tables->branchStall;
  case Opcode::BAR:
  case Opcode::BAR_RED:
  case Opcode::MEMBAR:
  case Opcode::CGAERRBAR:
    return tables->fenceStall;
  case Opcode::DEPBAR:
    return tables->scoreboardWaitStall;
  case Opcode::BSSY:
    return 1;
  default:
    return getPipe(opcode) == Pipe::Branch ? tables->otherControlStall : 1;
  }
}

unsigned Timing::issueInterval(Opcode opcode) const {
  return tables->issueInterval[unsigned(getPipe(opcode))];
}

unsigned Timing::typicalLatency(Opcode opcode) const {
  return tables->typicalLatency[unsigned(getPipe(opcode))];
}

} // namespace coral::isa
