//===- CombineArithmetic.cpp - Folds additions into other instructions ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Builder.h"
#include "IR/Legality.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace coral;
using namespace coral::sass;

/// The nonzero terms of an addition whose carries nobody wants, else nothing.
static SmallVector<Operand, 4> getTerms(const Inst *inst) {
  SmallVector<Operand, 4> terms;
  if (inst && inst->is(Opcode::IADD3) && !inst->isGuarded() &&
      inst->operands[1].isNone() && inst->operands[2].isNone())
    llvm::copy_if(inst->sources(), std::back_inserter(terms),
                  [](const Operand &term) { return !term.isZero(); });
  return terms;
}

/// Moves a constant from the base of a 32-bit address to its offset.
static bool foldOffset(Inst &inst, DefUse &defUse) {
  unsigned position = inst.getAddressOperand();
  if (position == noIndex || inst.getWidth(position) != 1 ||
      inst.operands[position].isZero())
    return false;
  Operand base = inst.operands[position];
  SmallVector<Operand, 4> terms =
      base.isImm() ? SmallVector<Operand, 4>{Operand::zero(), base}
                   : getTerms(defUse.getDef(base));
  if (terms.size() != 2)
    return false;
  if (!terms[1].isImm())
    std::swap(terms[0], terms[1]);
  int32_t offset = terms[1].words[0] + inst.operands[position + 2].words[0];
  if (!terms[1].isImm() || terms[0].neg || !llvm::isInt<23>(offset) ||
      (terms[0].isZero() && offset < 0))
    return false;
  Inst folded = inst;
  folded.operands[position] = terms[0];
  folded.operands[position + 2] = Operand::imm(uint32_t(offset));
  defUse.replace(inst, folded);
  return true;
}

/// The ways to add `others` within `def`, whose result is added or, if
/// `negated`, subtracted.
static SmallVector<Inst, 2> findFusions(const Inst &def, bool negated,
                                        SmallVector<Operand, 4> others,
                                        Operand result) {
  if (SmallVector<Operand, 4> inner = getTerms(&def); !inner.empty()) {
    for (const Operand &term : inner)
      others.push_back(negated ? -term : term);
    if (others.size() > 3)
      return {};
    others.resize(3, Operand::zero());
    return {makeInst(Opcode::IADD3, {}, others, result)};
  }
  if (others.size() != 1 || def.isGuarded() || def.sources().size() != 3)
    return {};
  Operand a = def.sources()[0], b = def.sources()[1], c = def.sources()[2];
  if (def.is(Opcode::IMAD) && c.isZero() && (!negated || b.isImm())) {
    SmallVector<Inst, 2> fusions = {
        makeInst(Opcode::IMAD, {}, {a, negated ? -b : b, others[0]}, result)};
    if (b.isImm() && std::has_single_bit(b.getBits()) && !negated)
      fusions.push_back(makeInst(
          Opcode::LEA, {},
          {a, others[0], Operand::imm(std::countr_zero(b.getBits()))}, result));
    return fusions;
  }
  if (def.is(Opcode::SHF) &&
      def.modifiers == Modifiers{Mod::R, Mod::U32, Mod::HI} && a.isZero() &&
      b.isImm() && b.getBits() - 1 < 31 && !negated)
    return {makeInst(
        Opcode::LEA_HI, {},
        {c, others[0], Operand::zero(), Operand::imm(32 - b.getBits())},
        result)};
  return {};
}

static bool fuseAddition(const Function &function, Inst &inst, BlockId block,
                         DefUse &defUse) {
  SmallVector<Operand, 4> terms = getTerms(&inst);
  // A product is tried first: a sum can still join a later addition.
  for (bool wantSum : {false, true})
    for (auto [index, term] : llvm::enumerate(terms)) {
      Inst *def = defUse.getDef(term);
      if (!def || def->is(Opcode::IADD3) != wantSum ||
          defUse.uses[term.getValue()] != 1 ||
          defUse.blocks[term.getValue()] != block)
        continue;
      SmallVector<Operand, 4> others = terms;
      others.erase(others.begin() + index);
      for (Inst &fused : findFusions(*def, term.neg, others, inst.operands[0]))
        if (commuteToLegal(function, fused)) {
          defUse.replace(inst, fused);
          defUse.release(*def);
          return true;
        }
    }
  return false;
}

/// Folds a sum into the minimum or maximum that takes it, as in a clamp.
static void fuseBound(const Function &function, Inst &inst, BlockId block,
                      DefUse &defUse) {
  if (!inst.is(Opcode::VIMNMX) || inst.isGuarded() ||
      !function.chip->has(Opcode::VIADDMNMX))
    return;
  for (unsigned side : {0, 1}) {
    Operand sum = inst.sources()[side], bound = inst.sources()[!side];
    Inst *def = defUse.getDef(sum);
    SmallVector<Operand, 4> terms = getTerms(def);
    if (terms.size() != 2 || defUse.uses[sum.getValue()] != 1 ||
        defUse.blocks[sum.getValue()] != block)
      continue;
    for (unsigned first : {0, 1})
      if (Inst fused =
              makeInst(Opcode::VIADDMNMX, inst.modifiers,
                       {terms[first], terms[!first], bound, inst.sources()[2]},
                       inst.operands[0]);
          isLegal(function, fused)) {
        defUse.replace(inst, fused);
        defUse.release(*def);
        return;
      }
  }
}

/// A shifted addend frees the multiplier's slot for a constant.
static void useShiftAndAdd(const Function &function, Inst &inst) {
  if (!inst.is(Opcode::IMAD) || inst.isGuarded())
    return;
  ArrayRef<Operand> sources = inst.sources();
  if (!sources[1].isImm() || !std::has_single_bit(sources[1].getBits()) ||
      sources[2].isValues() || sources[2].isZero())
    return;
  Inst shifted =
      makeInst(Opcode::LEA, {},
               {sources[0], sources[2],
                Operand::imm(std::countr_zero(sources[1].getBits()))},
               inst.operands[0]);
  shifted.source = inst.source;
  if (isLegal(function, shifted))
    inst = shifted;
}

void sass::combineArithmetic(Function &function) {
  DefUse beforeOffsets(function);
  for (Block &block : function.blocks)
    for (Inst &inst : block.insts)
      while (foldOffset(inst, beforeOffsets)) {
      }
  removeDeadCode(function);

  DefUse defUse(function);
  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (Inst &inst : block.insts) {
      while (fuseAddition(function, inst, id, defUse)) {
      }
      fuseBound(function, inst, id, defUse);
      useShiftAndAdd(function, inst);
    }
  removeDeadCode(function);
}
