//===- UniformDatapath.cpp - Computes once for the warp -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Starts by moving every instruction that could be uniform, then moves back
// whatever a vector instruction could not read without a copy. A uniform
// register belongs to the whole warp, so only convergent blocks may write one.

#include "IR/Legality.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

class UniformAssigner {
public:
  explicit UniformAssigner(Function &function)
      : function(function), defUse(function), users(function.getNumValues()) {}

  void run();

private:
  bool isUniform(Value value) const {
    return function.classes[value] == RegClass::UReg ||
           function.classes[value] == RegClass::UPred;
  }
  void setClasses(const Inst &inst, bool uniform);
  void promote(const Block &block, Inst &inst);
  void demote(Inst &inst);
  bool readsOnlyUniforms(const Inst &inst) const;
  std::optional<Value> findUnreadable(const Inst &inst) const;

  Function &function;
  DefUse defUse;
  std::vector<SmallVector<Inst *, 2>> users;
  /// The instructions that are uniform so far, with their vector opcodes.
  llvm::DenseMap<const Inst *, Opcode> promoted;
  std::vector<Inst *> pending;
};

} // namespace

void UniformAssigner::setClasses(const Inst &inst, bool uniform) {
  forEachDef(inst, [&](Value value) {
    RegClass &regClass = function.classes[value];
    regClass = isPredicate(regClass)
                   ? (uniform ? RegClass::UPred : RegClass::Pred)
                   : (uniform ? RegClass::UReg : RegClass::Reg);
  });
}

bool UniformAssigner::readsOnlyUniforms(const Inst &inst) const {
  bool result = true;
  forEachUse(inst, [&](Value value) { result &= isUniform(value); });
  return result;
}

static std::optional<Opcode> findTwin(const Inst &inst) {
  if (!inst.isMachine() || inst.isGuarded() || inst.isConstantMove() ||
      inst.getProperties().isConvergent || inst.getProperties().reads)
    return std::nullopt;
  if (!inst.is(Opcode::S2R))
    return isa::getUniformTwin(inst.opcode);
  auto reg = isa::SpecialReg(inst.operands[1].words[0]);
  if (reg >= isa::SpecialReg::CtaIdX && reg <= isa::SpecialReg::CtaIdZ)
    return Opcode::S2UR;
  return std::nullopt;
}

void UniformAssigner::promote(const Block &block, Inst &inst) {
  std::optional<Opcode> twin = findTwin(inst);
  // A phi is taken on trust, and checked once its sources are known.
  if (!block.convergent ||
      llvm::is_contained(inst.sources(), Operand::stackPointer()) ||
      (inst.isPhi() ? block.barrier != noIndex
                    : !twin || !readsOnlyUniforms(inst)))
    return;
  promoted[&inst] = std::exchange(inst.opcode, twin.value_or(inst.opcode));
  setClasses(inst, true);
}

void UniformAssigner::demote(Inst &inst) {
  inst.opcode = promoted.at(&inst);
  promoted.erase(&inst);
  setClasses(inst, false);
  pending.push_back(&inst);
  forEachDef(inst,
             [&](Value value) { llvm::append_range(pending, users[value]); });
}

/// A promoted value that costs a vector instruction a move.
std::optional<Value> UniformAssigner::findUnreadable(const Inst &inst) const {
  std::optional<Value> last;
  bool readable = inst.isMachine();
  forEachInput(inst, [&](const Operand &input) {
    for (Value value : input.values())
      if (isUniform(value) && promoted.contains(defUse.defs[value])) {
        last = last.value_or(value);
        readable &= &input != &inst.guard && &input != &inst.otherwise &&
                    llvm::all_of(input.values(),
                                 [&](Value word) { return isUniform(word); });
      }
  });
  if (!last || inst.isPhi() ||
      (readable && findSourcesToMove(function, inst) == 0))
    return std::nullopt;
  return last;
}

void UniformAssigner::run() {
  for (Block &block : function.blocks)
    for (Inst &inst : block.insts) {
      forEachUse(inst, [&](Value value) { users[value].push_back(&inst); });
      promote(block, inst);
      pending.push_back(&inst);
    }
  while (!pending.empty()) {
    Inst &inst = *pending.back();
    pending.pop_back();
    if (promoted.contains(&inst)) {
      if (!readsOnlyUniforms(inst) ||
          (inst.isMachine() && !findSourcesToMove(function, inst)))
        demote(inst);
    } else if (std::optional<Value> value = findUnreadable(inst)) {
      demote(*defUse.defs[*value]);
    }
  }
}

bool sass::reducesUnderDivergence(const Function &function) {
  return llvm::any_of(function.blocks, [](const Block &block) {
    return !block.convergent && llvm::any_of(block.insts, [](const Inst &inst) {
      return inst.is(Opcode::REDUX);
    });
  });
}

void sass::useUniformDatapath(Function &function) {
  if (function.chip->uniformRegisters && !reducesUnderDivergence(function))
    UniformAssigner(function).run();
}
