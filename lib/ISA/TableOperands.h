//===- TableOperands.h - What the files of the table share ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_ISA_TABLEOPERANDS_H
#define CORAL_LIB_ISA_TABLEOPERANDS_H

#include "TableBuilder.h"

namespace coral::isa::table {
using enum Mod;

#define ROW(opcode, pipe, code)                                                \
  table.add(Opcode::opcode, #opcode, Pipe::pipe, code)
#define UNIFORM(opcode, code) table.addUniform(Opcode::opcode, #opcode, code)
#define TWIN(opcode, code) table.addTwin(Opcode::opcode, #opcode, code)

using Operands = std::span<const Operand>;

// The operands that Opcode.h names.
constexpr Spec d = reg(16), ud = ureg(16);
constexpr Spec a = reg(24).reused(0);
constexpr Spec b = Spec(OperandKind::Reg, 32, 8, Place::B).reused(1);
constexpr Spec c = Spec(OperandKind::Reg, 64, 8, Place::C).reused(2);
constexpr Spec regC = reg(64).reused(2);
constexpr Spec u = pred(81), v = pred(84), carry = u.optional();
constexpr Spec p = pred(87).neg(90), q = pred(77).neg(80);

// Sources of instructions with a variable latency, which have no reuse cache.
constexpr Spec lateA = reg(24);
constexpr Spec lateB = Spec(OperandKind::Reg, 32, 8, Place::B);

// What unused fields hold.
constexpr Bits noU = bitsAt(81, 7), noV = bitsAt(84, 7);
constexpr Bits falseP = bitsAt(87, 15), falseQ = bitsAt(77, 15);
constexpr Bits noC = bitsAt(64, 255);

constexpr auto convergent = &Properties::isConvergent;

inline Field signedness(unsigned bit) { return atMostOne(bit, 1, {U32, S32}); }
inline Field combine(unsigned bit) { return oneOf(bit, {AND, OR, XOR}); }
inline Field rounding() { return atMostOne(78, 0, {RN, RM, RP, RZ}); }
inline Field ftz() { return flag(FTZ, 80); }
inline Field ftzOrFmz() { return atMostOne(76, 0, {{FMZ, 1}, {FTZ, 16}}); }
inline Field saturate() { return flag(SAT, 77); }
inline Field extended() { return text("X", bitsAt(74)); }

inline Field floatComparison(Mod first = F, Mod last = T) {
  return oneOf(76, {first, LT, EQ, LE, GT, NE, GE, NUM, NaN, LTU, EQU, LEU, GTU,
                    NEU, GEU, last});
}

/// The adder has one extra carry, which the operands at `First` and after it
/// share.
template <unsigned First>
bool negatesOne(Modifiers, Operands operands) {
  return !(operands[First].neg && operands[First + 1].neg);
}

void addFloatRows(Builder &table);
void addMemoryRows(Builder &table);
void addControlRows(Builder &table);

} // namespace coral::isa::table

#endif // CORAL_LIB_ISA_TABLEOPERANDS_H
