//===- Builder.h - Appends machine instructions ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_IR_BUILDER_H
#define CORAL_LIB_TARGET_SASS_IR_BUILDER_H

#include "IR/MachineIR.h"

namespace coral::sass {

/// The truth tables of the three sources of LOP3 and PLOP3. Combining them with
/// C's operators gives the table of that expression.
constexpr uint8_t tableA = 0xf0, tableB = 0xcc, tableC = 0xaa;
constexpr std::array<uint8_t, 3> sourceTables = {tableA, tableB, tableC};

/// Applies a truth table to each bit position of three words.
uint32_t applyTable(uint8_t table, uint32_t a, uint32_t b, uint32_t c);

/// An instruction whose results after the first, and that too unless it is
/// given, are unwanted.
Inst makeInst(Opcode opcode, Modifiers modifiers, ArrayRef<Operand> sources,
              Operand result = {});

/// `result` = `source`, for one word or predicate of any class.
Inst makeMove(RegClass regClass, Operand result, Operand source);

/// The modifier for an access of so many words.
Modifiers getSizeModifier(unsigned words);

class Builder {
public:
  Builder(Function &function, std::vector<Inst> &code)
      : function(function), code(&code) {}

  void setCode(std::vector<Inst> &newCode) { code = &newCode; }

  /// The reference holds until the next instruction is added.
  Inst &append(Inst inst);
  Inst &emit(Opcode opcode, Modifiers modifiers, ArrayRef<Operand> sources) {
    return append(makeInst(opcode, modifiers, sources));
  }
  /// Gives a result of an instruction new values.
  Operand define(Inst &inst, unsigned result = 0);
  Operand compute(Opcode opcode, Modifiers modifiers,
                  ArrayRef<Operand> sources) {
    return define(emit(opcode, modifiers, sources));
  }

  Operand move(Operand word) { return compute(Opcode::MOV, {}, word); }
  /// Puts an operand of `width` words in new registers.
  Operand materialize(Operand operand, unsigned width);
  /// Joins words into one operand, which is a constant if they form one.
  Operand join(ArrayRef<Operand> words);

  Operand add(Operand a, Operand b);
  Operand multiply(Operand a, Operand b, Operand addend = Operand::zero());
  Operand logic(uint8_t table, Operand a, Operand b,
                Operand c = Operand::zero());
  Operand select(Operand condition, Operand ifTrue, Operand ifFalse);
  /// `modifiers` holds the relation, and U32 if it is unsigned.
  Operand compare(Modifiers modifiers, Operand a, Operand b);
  Operand predicateLogic(uint8_t table, Operand p, Operand q,
                         Operand r = Operand::always());
  Operand both(Operand p, Operand q);
  Operand toWord(Operand predicate) {
    return select(predicate, Operand::imm(1), Operand::zero());
  }
  Operand isNonzero(Operand word) {
    return compare({Mod::NE, Mod::U32}, word, Operand::zero());
  }

  Function &function;
  SourceLine source;

private:
  std::vector<Inst> *code;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_IR_BUILDER_H
