//===- CombineArithmetic.cpp - Folds additions into other instructions ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Builder.h"
#include "IR/Legality.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/MapVector.h"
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

/// Whether a shared address can multiply its base by 4, 8 or 16.
static bool scalesAddresses(const isa::Chip &chip) {
  using Op = isa::Operand;
  Op base = Op::reg(0);
  base.swizzle = isa::Swizzle::X4;
  return isa::isEncodable(chip, Opcode::LDS, {},
                          std::array{Op::rz(), base, Op::urz(), Op::imm(0)});
}

/// The unguarded IMAD that defines an operand, or null.
static Inst *getProduct(const Operand &operand, const DefUse &defUse) {
  Inst *def = operand.hasModifiers() ? nullptr : defUse.getDef(operand);
  return def && def->is(Opcode::IMAD) && !def->isGuarded() ? def : nullptr;
}

/// Leaves a product to the addresses, if nothing else needs it.
static void foldScales(Function &function) {
  DefUse defUse(function);
  llvm::MapVector<Inst *, SmallVector<Operand *>> bases;
  for (Block &block : function.blocks)
    for (Inst &inst : block.insts)
      if (unsigned position = inst.getAddressOperand();
          position != noIndex &&
          inst.getProperties().space == isa::MemorySpace::Shared)
        if (Inst *product = getProduct(inst.operands[position], defUse))
          bases[product].push_back(&inst.operands[position]);

  for (auto &[product, readers] : bases) {
    Operand index = product->sources()[0], factor = product->sources()[1];
    if (readers.size() != defUse.uses[product->operands[0].getValue()] ||
        !index.isValues() || index.hasModifiers() ||
        !product->sources()[2].isZero())
      continue;
    index.swizzle = factor.isImm(4)    ? isa::Swizzle::X4
                    : factor.isImm(8)  ? isa::Swizzle::X8
                    : factor.isImm(16) ? isa::Swizzle::X16
                                       : isa::Swizzle::None;
    if (index.hasModifiers())
      for (Operand *reader : readers)
        *reader = index;
  }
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

/// Such a product needs a move wherever it is, and all the multiples of one
/// parameter share that.
static bool multipliesConstants(const Inst &inst) {
  return inst.is(Opcode::IMAD) && inst.sources()[0].isCBank() &&
         inst.sources()[1].isImm() && inst.sources()[2].isValues();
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
        if (commuteToLegal(function, fused) || multipliesConstants(fused)) {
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

/// (p q) k + (b k + c) becomes (p q + b) k + c. Numbering the invocations of a
/// grid gives such sums.
static void takeOutFactor(const Function &function, Inst &inst, BlockId block,
                          DefUse &defUse) {
  if (!inst.is(Opcode::IMAD) || inst.isGuarded() || !inst.sources()[1].isImm())
    return;
  auto getOwn = [&](const Operand &operand) {
    Inst *def = getProduct(operand, defUse);
    return def && defUse.uses[operand.getValue()] == 1 &&
                   defUse.blocks[operand.getValue()] == block
               ? def
               : nullptr;
  };
  Operand factor = inst.sources()[1];
  Inst *product = getOwn(inst.sources()[0]), *sum = getOwn(inst.sources()[2]);
  if (!product || !sum || !product->sources()[2].isZero() ||
      sum->sources()[1] != factor)
    return;
  // All of their sources are there by the later of the two.
  Inst *earlier = std::min(product, sum), *later = std::max(product, sum);
  Inst inner = makeInst(
      Opcode::IMAD, {},
      {product->sources()[0], product->sources()[1], sum->sources()[0]},
      later->operands[0]);
  Inst outer = makeInst(Opcode::IMAD, {},
                        {later->operands[0], factor, sum->sources()[2]},
                        inst.operands[0]);
  if (!commuteToLegal(function, inner) || !isLegal(function, outer))
    return;
  defUse.replace(inst, outer);
  defUse.replace(*later, inner);
  defUse.release(*earlier);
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
      takeOutFactor(function, inst, id, defUse);
      useShiftAndAdd(function, inst);
    }
  removeDeadCode(function);
  if (!scalesAddresses(*function.chip))
    return;
  foldScales(function);
  removeDeadCode(function);
}
