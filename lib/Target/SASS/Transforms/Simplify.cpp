//===- Simplify.cpp - Propagation, sharing and dead code ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/Builder.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

/// Compares instructions by what they compute.
struct SameWork : llvm::DenseMapInfo<const Inst *> {
  static unsigned getHashValue(const Inst *inst) {
    uint64_t hash = inst->modifiers.hash() + unsigned(inst->opcode);
    for (const Operand &source : inst->sources())
      hash = hash * 0x9e3779b97f4a7c15 + source.getBits();
    return hash ^ hash >> 32;
  }
  static bool isEqual(const Inst *a, const Inst *b) {
    if (a == b || b == getEmptyKey() || b == getTombstoneKey() ||
        a == getEmptyKey() || a == getTombstoneKey())
      return a == b;
    return a->opcode == b->opcode && a->modifiers == b->modifiers &&
           a->sources() == b->sources() && a->guard == b->guard &&
           a->otherwise == b->otherwise &&
           std::ranges::equal(a->results(), b->results(), {}, &Operand::size,
                              &Operand::size);
  }
};

class Propagator {
public:
  explicit Propagator(Function &function)
      : function(function), known(function.getNumValues()) {}

  /// Returns whether it learned of a phi that is a plain copy.
  bool run();

private:
  Operand resolve(Value value) const;
  void substitute(Operand &operand) const;
  std::optional<Operand> findCopiedOperand(const Inst &inst) const;

  Function &function;
  /// What each value equals, if that is known.
  std::vector<Operand> known;
};

} // namespace

Operand Propagator::resolve(Value value) const {
  Operand result = Operand::of(value);
  while (result.isValues() && !known[result.getValue()].isNone())
    result = result.neg ? !known[result.getValue()] : known[result.getValue()];
  return result;
}

void Propagator::substitute(Operand &operand) const {
  if (!operand.isValues())
    return;
  if (isPredicate(function.classes[operand.getValue()])) {
    operand = operand.neg ? !resolve(operand.getValue())
                          : resolve(operand.getValue());
    return;
  }
  SmallVector<Operand, 4> words;
  for (Value &value : operand.values()) {
    words.push_back(resolve(value));
    // A constant cannot stand in a tuple, so there its move stays in use.
    while (known[value].isValues())
      value = known[value].getValue();
  }
  if (operand.size == 1 && (!words[0].isImm() || !operand.hasModifiers()))
    operand = words[0].withModifiersOf(operand);
  else if (operand.size == 2 && words[0].isImm() && words[1].isImm() &&
           !operand.hasModifiers())
    operand = Operand::imm(words[1].getBits() << 32 | words[0].getBits());
}

std::optional<Operand> Propagator::findCopiedOperand(const Inst &inst) const {
  ArrayRef<Operand> sources = inst.sources();
  if (inst.isPhi()) {
    auto others = llvm::make_filter_range(sources, [&](const Operand &source) {
      return source != inst.operands[0];
    });
    if (others.empty() || !llvm::all_equal(others))
      return std::nullopt;
    return *others.begin();
  }
  if (inst.isGuarded())
    return std::nullopt;
  if (inst.is(Opcode::MOV))
    return sources[0];
  if (inst.is(Opcode::SEL) && (sources[2].isImm() || sources[0] == sources[1]))
    return sources[sources[2].isZero()];
  if (inst.is(Opcode::PLOP3) && sources[3].isImm(tableC))
    return sources[2];
  return std::nullopt;
}

bool Propagator::run() {
  bool foundPhi = false;
  llvm::DenseSet<const Inst *, SameWork> seen;
  for (Block &block : function.blocks) {
    seen.clear();
    for (Inst &inst : block.insts) {
      forEachInput(inst, [&](Operand &input) { substitute(input); });
      if (std::optional<Operand> copied = findCopiedOperand(inst)) {
        Value result = inst.operands[0].getValue();
        if (known[result].isNone() &&
            (!copied->isValues() || function.classes[copied->getValue()] ==
                                        function.classes[result])) {
          known[result] = *copied;
          foundPhi |= inst.isPhi();
        }
      } else if (inst.isPure() && !inst.isConstantMove()) {
        const Inst *first = *seen.insert(&inst).first;
        if (first == &inst)
          continue;
        for (auto [mine, theirs] : llvm::zip(inst.results(), first->results()))
          for (auto [value, same] : llvm::zip(mine.values(), theirs.values()))
            known[value] = Operand::of(same);
      }
    }
  }
  for (Block &block : function.blocks)
    for (Inst &phi : block.phis())
      forEachInput(phi, [&](Operand &input) { substitute(input); });
  return foundPhi;
}

void sass::removeDeadCode(Function &function) {
  std::vector<const Inst *> defs(function.getNumValues());
  std::vector<bool> live(function.getNumValues());
  SmallVector<const Inst *> pending;
  for (const Block &block : function.blocks)
    for (const Inst &inst : block.insts) {
      forEachDef(inst, [&](Value value) { defs[value] = &inst; });
      if (inst.hasSideEffects())
        pending.push_back(&inst);
    }
  while (!pending.empty())
    forEachUse(*pending.pop_back_val(), [&](Value value) {
      if (!live[value])
        pending.push_back(defs[value]);
      live[value] = true;
    });

  auto isUnused = [&](const Operand &result) {
    return llvm::none_of(result.values(),
                         [&](Value value) { return live[value]; });
  };
  for (Block &block : function.blocks) {
    llvm::erase_if(block.insts, [&](const Inst &inst) {
      return !inst.hasSideEffects() && llvm::all_of(inst.results(), isUnused);
    });
    for (Inst &inst : block.insts)
      for (Operand &result : inst.results())
        if (inst.otherwise.isNone() && isUnused(result))
          result = {};
  }
}

void sass::simplify(Function &function) {
  // A phi that turns out to be a copy may make an earlier one a copy too.
  Propagator propagator(function);
  while (propagator.run()) {
  }
  removeDeadCode(function);
}
