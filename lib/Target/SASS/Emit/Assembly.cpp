//===- Assembly.cpp - Straight code in physical registers -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/Assembly.h"
#include "IR/Builder.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;
using isa::OperandKind;
using Op = isa::Operand;

AssemblyLine &AssemblyBuilder::emit(Opcode opcode, Modifiers modifiers,
                                    isa::OperandList operands, Op guard) {
  return code.emplace_back(
      AssemblyLine{{opcode, modifiers, guard, operands}, source});
}

static bool clears(const isa::Instruction &instruction, Op reg) {
  const isa::OperandList &operands = instruction.operands;
  return (instruction.opcode == Opcode::MOV ||
          instruction.opcode == Opcode::IMAD) &&
         instruction.guard.isTrue() && operands[0] == reg &&
         std::all_of(operands.begin() + 1, operands.end(),
                     [](Op source) { return source == Op::rz(); });
}

static bool touches(const isa::Instruction &instruction, Op reg) {
  for (auto [position, operand] : llvm::enumerate(instruction.operands))
    if (operand.kind == reg.kind && operand.isAllocated() &&
        reg.value - operand.value <
            isa::getWidth(instruction.opcode, instruction.modifiers, position))
      return true;
  return false;
}

/// CS2R clears a pair. If the other half of `reg`'s has just been cleared, and
/// nothing since has used `reg`, that instruction does both.
static bool clearWithNeighbour(MutableArrayRef<AssemblyLine> code, Op reg) {
  constexpr size_t reach = 32;
  for (AssemblyLine &line : llvm::reverse(code.take_back(reach))) {
    isa::Instruction &earlier = line.instruction;
    if (isa::getProperties(earlier.opcode).pipe == isa::Pipe::Branch ||
        touches(earlier, reg))
      return false;
    if (clears(earlier, Op::reg(reg.value ^ 1))) {
      earlier = {.opcode = Opcode::CS2R,
                 .operands = {Op::reg(reg.value & ~1U),
                              Op::of(OperandKind::Special,
                                     unsigned(isa::SpecialReg::Zero))}};
      return true;
    }
  }
  return false;
}

void AssemblyBuilder::emitMove(Move move) {
  auto [to, from] = move;
  if (to.kind == OperandKind::Reg && from == Op::rz() &&
      clearWithNeighbour(code, to))
    return;
  if (to.isPredicate()) {
    Op yes = Op::of(to.kind, isa::truePredicate);
    emit(to.kind == OperandKind::Pred ? Opcode::PLOP3 : Opcode::UPLOP3, {},
         {to, yes, yes, yes, from, Op::imm(tableC), Op::imm(0)});
  } else if (to.kind == OperandKind::UReg) {
    if (from.kind == OperandKind::CBank)
      emit(Opcode::ULDC, {}, {to, from, Op::urz()});
    else
      emit(Opcode::UMOV, {}, {to, from});
  } else if (from.kind == OperandKind::CBank && !chip.hasConstantOperands) {
    emit(Opcode::LDC, {}, {to, from, Op::rz()});
  } else if (!code.empty() &&
             isa::getProperties(code.back().instruction.opcode).pipe ==
                 isa::Pipe::ALU) {
    // The ALU is busy for another cycle; the FMA pipe can move too.
    emit(Opcode::IMAD, {Mod::U32}, {to, Op::rz(), Op::rz(), from});
  } else {
    emit(Opcode::MOV, {}, {to, from});
  }
}

void AssemblyBuilder::emitSwap(Op a, Op b) {
  Op table = Op::imm(tableA ^ tableB);
  bool isUniform = a.kind == OperandKind::UReg || a.kind == OperandKind::UPred;
  Op yes = isUniform ? Op::upt() : Op::pt();
  for (Op to : {a, b, a}) {
    if (a.isPredicate())
      emit(isUniform ? Opcode::UPLOP3 : Opcode::PLOP3, {},
           {to, yes, a, b, yes, table, Op::imm(0)});
    else
      emit(isUniform ? Opcode::ULOP3 : Opcode::LOP3, {},
           {to, yes, a, b, Op::of(a.kind, isa::zeroRegister), table,
            yes.negated()});
  }
}

static bool isSameRegister(Op a, Op b) {
  return a.kind == b.kind && a.value == b.value;
}

void AssemblyBuilder::emitParallelMoves(SmallVector<Move> moves) {
  while (true) {
    llvm::erase_if(moves, [](const Move &move) {
      return move.to == move.from || !move.to.isAllocated();
    });
    if (moves.empty())
      return;
    auto *ready = llvm::find_if(moves, [&](const Move &move) {
      return llvm::none_of(moves, [&](const Move &other) {
        return &other != &move && isSameRegister(other.from, move.to);
      });
    });
    if (ready != moves.end()) {
      emitMove(*ready);
      moves.erase(ready);
      continue;
    }
    // Only cycles are left. A swap puts one source in place.
    Op a = moves[0].to, b = Op::of(a.kind, moves[0].from.value);
    emitSwap(a, b);
    for (Move &move : moves)
      if (isSameRegister(move.from, a) || isSameRegister(move.from, b))
        move.from.value ^= a.value ^ b.value;
  }
}
