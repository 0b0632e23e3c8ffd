//===- Timing.cpp - Distances between dependent instructions --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LatencyTables.h"
#include "coral/ISA/Chip.h"

namespace coral::isa {

static bool isPredicate(OperandKind kind) {
  return kind == OperandKind::Pred || kind == OperandKind::UPred;
}

/// The pipe whose column holds when an instruction needs its sources.
static Pipe getReaderPipe(const LatencyTables &tables, Opcode opcode) {
  if (opcode == Opcode::MATCH_ANY || opcode == Opcode::MATCH_ALL)
    return Pipe::Slow;
  return opcode == Opcode::ULDC ? Pipe::Constant : tables.getPipe(opcode);
}

static bool isWideMultiply(Opcode opcode) {
  return opcode == Opcode::IMAD_WIDE || opcode == Opcode::IMAD_WIDE_X;
}

static bool comparesF16(Opcode opcode) {
  return opcode == Opcode::HMNMX2 || opcode == Opcode::HSETP2 ||
         opcode == Opcode::HSET2;
}

/// Of two instructions in the F16 pipe: both compute, or both compare. Widening
/// to f32 is neither.
static bool shareF16Unit(Opcode writer, Opcode reader) {
  return writer != Opcode::HADD2_F32 && reader != Opcode::HADD2_F32 &&
         comparesF16(writer) == comparesF16(reader);
}

static Cell findPredicateCell(const LatencyTables &tables, Access write,
                              Access read) {
  Pipe from = tables.getPipe(write.opcode), to = tables.getPipe(read.opcode);
  if (read.operand == Access::guard || read.opcode == Opcode::VOTE)
    return {Distance::Guard, Pipe::None, from};
  if (write.opcode == Opcode::R2P)
    return {Distance::PredicateFromR2P, Pipe::None, to};
  return {Distance::Predicate, from, to};
}

static Cell findValueCell(const LatencyTables &tables, Access write,
                          Access read) {
  Pipe from = tables.getPipe(write.opcode),
       to = getReaderPipe(tables, read.opcode);
  constexpr unsigned addend = 4;
  bool isAddend = to == Pipe::Wide && read.operand == addend &&
                  read.kind == OperandKind::Reg;
  bool isHighAddend = isAddend && read.part == 1 && isWideMultiply(read.opcode);
  if (write.opcode == Opcode::CS2R)
    return {Distance::ValueFromCS2R, Pipe::None, to,
            isHighAddend ? tables.wideHalfGain : 0U};
  if (write.opcode == Opcode::VOTE)
    return {Distance::ValueFromVote, Pipe::None, to};
  // HFMA2.MMA shares the f64 pipe, but not the bypass from f64 results.
  if (read.opcode == Opcode::HFMA2_MMA && from == Pipe::F64 &&
      write.opcode != Opcode::HFMA2_MMA)
    to = Pipe::F16;
  if (from == Pipe::F16 && to == Pipe::F16 && tables.hasSplitF16 &&
      !shareF16Unit(write.opcode, read.opcode))
    to = Pipe::ALU;

  bool isEarlyResult =
      isWideMultiply(write.opcode) && write.part == 0 && to == Pipe::ALU;
  bool isLateSource = isHighAddend || (isAddend && from == Pipe::Wide);
  return {Distance::Value, from, to,
          isEarlyResult || isLateSource ? tables.wideHalfGain : 0U};
}

Cell LatencyTables::findReadAfterWrite(Access write, Access read) const {
  return isPredicate(write.kind) ? findPredicateCell(*this, write, read)
                                 : findValueCell(*this, write, read);
}

Cell LatencyTables::findWriteAfterWrite(Access first, Access second) const {
  return {first.kind == OperandKind::Pred ? Distance::PredicateAfterWrite
                                          : Distance::WriteAfterWrite,
          getPipe(first.opcode), getPipe(second.opcode)};
}

Cell LatencyTables::findWriteAfterRead(Access read, Access write) const {
  if (isPredicate(read.kind))
    return {Distance::PredicateAfterRead, Pipe::None, getPipe(write.opcode)};
  return {Distance::WriteAfterRead, getPipe(read.opcode),
          getPipe(write.opcode)};
}

bool Timing::hasVariableLatency(Opcode opcode) const {
  return tables->kinds[unsigned(tables->getPipe(opcode))] != Fixed;
}

bool Timing::hasFixedLatency(Opcode opcode) const {
  return tables->kinds[unsigned(tables->getPipe(opcode))] != Variable;
}

unsigned Timing::readAfterWrite(Access write, Access read) const {
  return tables->get(tables->findReadAfterWrite(write, read));
}

unsigned Timing::writeAfterWrite(Access first, Access second) const {
  return tables->get(tables->findWriteAfterWrite(first, second));
}

unsigned Timing::writeAfterRead(Access read, Access write) const {
  return tables->get(tables->findWriteAfterRead(read, write));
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
  case Opcode::ERRBAR:
  case Opcode::CCTL:
    return tables->cacheStall;
  case Opcode::BSSY:
  case Opcode::BMOV_CLEAR:
    return 1;
  default:
    return tables->getPipe(opcode) == Pipe::Branch ? tables->otherControlStall
                                                   : 1;
  }
}

unsigned Timing::issueInterval(Opcode opcode) const {
  return tables->issueInterval[unsigned(tables->getPipe(opcode))];
}

unsigned Timing::typicalLatency(Opcode opcode) const {
  return tables->typicalLatency[unsigned(tables->getPipe(opcode))];
}

} // namespace coral::isa
