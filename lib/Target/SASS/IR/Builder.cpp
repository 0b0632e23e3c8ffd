//===- Builder.cpp - Appends machine instructions -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Builder.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

uint32_t sass::applyTable(uint8_t table, uint32_t a, uint32_t b, uint32_t c) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if (table >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

Inst sass::makeInst(Opcode opcode, Modifiers modifiers,
                    ArrayRef<Operand> sources, Operand result) {
  Inst inst;
  inst.opcode = opcode;
  inst.modifiers = modifiers;
  inst.numResults = isa::getNumResults(opcode);
  inst.operands.resize(inst.numResults);
  if (inst.numResults)
    inst.operands[0] = result;
  inst.operands.append(sources.begin(), sources.end());
  return inst;
}

Inst sass::makeMove(RegClass regClass, Operand result, Operand source) {
  if (!isPredicate(regClass))
    return makeInst(regClass == RegClass::Reg ? Opcode::MOV : Opcode::UMOV, {},
                    source, result);
  return makeInst(regClass == RegClass::Pred ? Opcode::PLOP3 : Opcode::UPLOP3,
                  {},
                  {Operand::always(), Operand::always(), source,
                   Operand::imm(tableC), Operand::zero()},
                  result);
}

Modifiers sass::getSizeModifier(unsigned words) {
  return words == 1 ? Modifiers()
                    : Modifiers{words == 2 ? Mod::B64 : Mod::B128};
}

Inst &Builder::append(Inst inst) {
  inst.source = source;
  return code->emplace_back(std::move(inst));
}

Operand Builder::define(Inst &inst, unsigned result) {
  auto regClass = static_cast<RegClass>(isa::getPlainKind(inst.opcode, result));
  return inst.operands[result] =
             function.createTuple(regClass, inst.getWidth(result));
}

Operand Builder::materialize(Operand operand, unsigned width) {
  SmallVector<Value, 4> values;
  while (values.size() < width) {
    unsigned at = values.size();
    bool zeroPair = operand.isZero() && at + 1 < width;
    Operand piece = zeroPair ? compute(Opcode::CS2R, {},
                                       Operand::special(isa::SpecialReg::Zero))
                             : move(operand.getWord(at));
    llvm::append_range(values, piece.values());
  }
  return Operand::of(values);
}

Operand Builder::join(ArrayRef<Operand> words) {
  if (words.size() == 1)
    return words[0];
  if (words.size() == 2 && words[0].isImm() && words[1].isImm())
    return Operand::imm(words[1].getBits() << 32 | words[0].getBits());
  if (llvm::all_of(words, std::mem_fn(&Operand::isZero)))
    return Operand::zero();
  if (words.size() == 2 && words[0].isCBank() && words[0].words[0] % 8 == 0 &&
      words[1] == words[0].getWord(1))
    return words[0];
  SmallVector<Value, 4> values;
  for (const Operand &word : words)
    values.push_back((word.isValues() ? word : move(word)).getValue());
  return Operand::of(values);
}

Operand Builder::add(Operand a, Operand b) {
  if (a.isImm() && b.isImm())
    return Operand::imm(uint32_t(a.getBits() + b.getBits()));
  if (b.isZero() && !a.neg)
    return a;
  if (a.isZero() && !b.neg)
    return b;
  return compute(Opcode::IADD3, {}, {a, b, Operand::zero()});
}

Operand Builder::multiply(Operand a, Operand b, Operand addend) {
  if (a.isImm() && b.isImm())
    return add(Operand::imm(uint32_t(a.getBits() * b.getBits())), addend);
  if (a.isZero() || b.isZero())
    return addend;
  if (b.isImm(1))
    return add(a, addend);
  return compute(Opcode::IMAD, {}, {a, b, addend});
}

Operand Builder::logic(uint8_t table, Operand a, Operand b, Operand c) {
  return compute(Opcode::LOP3, {},
                 {a, b, c, Operand::imm(table), Operand::never()});
}

Operand Builder::select(Operand condition, Operand ifTrue, Operand ifFalse) {
  if (condition.isImm() || ifTrue == ifFalse)
    return condition.isZero() ? ifFalse : ifTrue;
  return compute(Opcode::SEL, {}, {ifTrue, ifFalse, condition});
}

Operand Builder::compare(Modifiers modifiers, Operand a, Operand b) {
  return compute(Opcode::ISETP, modifiers | Mod::AND,
                 {a, b, Operand::always()});
}

Operand Builder::predicateLogic(uint8_t table, Operand p, Operand q,
                                Operand r) {
  return compute(Opcode::PLOP3, {},
                 {p, q, r, Operand::imm(table), Operand::zero()});
}

Operand Builder::both(Operand p, Operand q) {
  if (p.isImm(1) || p == q)
    return q;
  return q.isImm(1) ? p : predicateLogic(tableA & tableB, p, q);
}
