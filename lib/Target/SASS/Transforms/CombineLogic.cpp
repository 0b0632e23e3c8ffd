//===- CombineLogic.cpp - Folds logic into truth tables -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Builder.h"
#include "IR/Legality.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

/// A Boolean function of the sources of a LOP3 or PLOP3, one of which may be
/// replaced by the sources of its own definition.
class TruthTable {
public:
  TruthTable(const Inst &inst, const Inst *inner)
      : onPredicates(inst.is(Opcode::PLOP3)) {
    rows = evaluate(inst, inner);
  }

  /// The cheapest instruction for the function, if it has three inputs at most
  /// and takes no more than one constant.
  std::optional<Inst> build(Operand result) const;

private:
  /// The rows in which each of five inputs is true.
  static constexpr std::array<uint32_t, 5> columns = {
      0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000};

  uint32_t evaluate(const Inst &inst, const Inst *inner);
  uint32_t getColumn(const Operand &source);
  Operand getTrue() const {
    return Operand::imm(onPredicates ? 1 : UINT32_MAX);
  }

  bool onPredicates;
  SmallVector<Operand, 5> inputs;
  uint32_t rows;
};

} // namespace

uint32_t TruthTable::getColumn(const Operand &source) {
  if (source.isZero() || source == getTrue())
    return source.isZero() ? 0 : UINT32_MAX;
  size_t index = llvm::find(inputs, source) - inputs.begin();
  if (index == inputs.size())
    inputs.push_back(source);
  return columns[index];
}

uint32_t TruthTable::evaluate(const Inst &inst, const Inst *inner) {
  std::array<uint32_t, 3> sources;
  for (auto [column, source] : llvm::zip(sources, inst.sources())) {
    Operand plain = source.withoutModifiers();
    column = inner && plain == inner->operands[0] ? evaluate(*inner, nullptr)
                                                  : getColumn(plain);
    column = source.neg ? ~column : column;
  }
  return applyTable(inst.sources()[3].words[0], sources[0], sources[1],
                    sources[2]);
}

std::optional<Inst> TruthTable::build(Operand result) const {
  SmallVector<Operand, 5> sources;
  SmallVector<unsigned, 5> strides;
  for (auto [index, input] : llvm::enumerate(inputs))
    if (unsigned stride = 1 << index;
        (rows ^ rows >> stride) & ~columns[index]) {
      sources.push_back(input);
      strides.push_back(stride);
    }
  if (sources.size() > 3)
    return std::nullopt;
  size_t count = sources.size();
  sources.resize(3, Operand::zero());
  strides.resize(3, 0);
  uint8_t table = 0;
  for (unsigned row = 0; row < 8; ++row)
    table |= (rows >> ((row & 4 ? strides[0] : 0) + (row & 2 ? strides[1] : 0) +
                       (row & 1 ? strides[2] : 0)) &
              1)
             << row;

  RegClass regClass = onPredicates ? RegClass::Pred : RegClass::Reg;
  if (llvm::all_of(sources,
                   [](const Operand &source) { return source.isImm(); }))
    return makeMove(
        regClass, result,
        Operand::imm(applyTable(table, sources[0].words[0], sources[1].words[0],
                                sources[2].words[0]) &
                     getTrue().getBits()));
  if (count == 1 && (table == tableA || onPredicates))
    return makeMove(regClass, result,
                    table == tableA ? sources[0] : !sources[0]);
  if (llvm::count_if(ArrayRef(sources).take_front(count),
                     std::mem_fn(&Operand::isConstant)) > 1)
    return std::nullopt;
  sources.append({Operand::imm(table), Operand::zero()});
  return makeInst(onPredicates ? Opcode::PLOP3 : Opcode::LOP3, {}, sources,
                  result);
}

static bool isLogic(const Inst *inst) {
  return inst && (inst->is(Opcode::LOP3) || inst->is(Opcode::PLOP3)) &&
         !inst->isGuarded() && inst->operands[1].isNone();
}

/// Absorbs the definition of one source. A definition that has other uses is
/// absorbed only if that adds no input, or it would lengthen live ranges.
static bool absorbSource(Inst &inst, BlockId block, DefUse &defUse) {
  auto countInputs = [](const Inst &logic) {
    return llvm::count_if(logic.sources(), std::mem_fn(&Operand::isValues));
  };
  if (!isLogic(&inst))
    return false;
  for (Operand source : inst.sources().take_front(3)) {
    Inst *def = defUse.getDef(source);
    if (!isLogic(def))
      continue;
    Value value = source.getValue();
    std::optional<Inst> merged = TruthTable(inst, def).build(inst.operands[0]);
    if (!merged)
      continue;
    bool isPrivate = defUse.uses[value] == 1 && defUse.blocks[value] == block;
    if (!isPrivate && countInputs(*merged) > countInputs(inst))
      continue;
    defUse.replace(inst, *merged);
    if (defUse.uses[value] == 0)
      defUse.release(*def);
    return true;
  }
  return false;
}

/// A compare can combine its answer with one more predicate.
static void absorbCompare(Inst &inst, BlockId block, DefUse &defUse) {
  if (!inst.is(Opcode::PLOP3) || !isLogic(&inst) ||
      llvm::count_if(inst.sources(), std::mem_fn(&Operand::isValues)) != 2)
    return;
  // The later compare first: the other one is then ready when it issues.
  std::array<unsigned, 2> candidates = {0, 1};
  if (defUse.getDef(inst.sources()[0]) < defUse.getDef(inst.sources()[1]))
    std::swap(candidates[0], candidates[1]);
  for (unsigned index : candidates) {
    Operand own = inst.sources()[index], other = inst.sources()[1 - index];
    Inst *def = defUse.getDef(own);
    if (!def || defUse.uses[own.getValue()] != 1 ||
        defUse.blocks[own.getValue()] != block ||
        !(def->is(Opcode::ISETP) || def->is(Opcode::FSETP) ||
          def->is(Opcode::DSETP)) ||
        def->isGuarded() || !def->operands[1].isNone() ||
        !def->operands[4].isImm(1) || !def->modifiers.has(Mod::AND) ||
        def->modifiers.hasAny({Mod::MIN, Mod::MAX}))
      continue;
    for (unsigned inversions = 0; inversions < 4; ++inversions) {
      uint8_t x = sourceTables[index] ^ (inversions & 1 ? 0xff : 0);
      uint8_t y = sourceTables[1 - index] ^ (inversions & 2 ? 0xff : 0);
      for (auto [combiner, table] :
           {std::pair(Mod::AND, x & y), {Mod::OR, x | y}, {Mod::XOR, x ^ y}}) {
        if (!inst.sources()[3].isImm(table))
          continue;
        Inst compare = *def;
        if (inversions & 1)
          compare.modifiers = invertRelation(compare.opcode, compare.modifiers);
        compare.modifiers.remove(Mod::AND).add(combiner);
        compare.operands[0] = inst.operands[0];
        compare.operands[4] = inversions & 2 ? !other : other;
        defUse.replace(inst, compare);
        defUse.release(*def);
        return;
      }
    }
  }
}

void sass::combineLogic(Function &function) {
  // Bounds the walk through chains that other instructions still use.
  constexpr unsigned mostSteps = 8;
  DefUse defUse(function);
  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (Inst &inst : block.insts) {
      if (!isLogic(&inst))
        continue;
      std::optional<Inst> canonical =
          TruthTable(inst, nullptr).build(inst.operands[0]);
      if (!canonical)
        continue;
      defUse.replace(inst, *canonical);
      absorbCompare(inst, id, defUse);
      for (unsigned step = 0;
           step < mostSteps && absorbSource(inst, id, defUse);)
        ++step;
    }
  simplify(function);
}
