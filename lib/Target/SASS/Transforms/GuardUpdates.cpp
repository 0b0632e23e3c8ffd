//===- GuardUpdates.cpp - Conditional arithmetic without selects ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `if near { force += x }` arrives as a sum, and a SEL of each of its words
// against the old ones. Under a guard, the sum alone does the same in place.

#include "IR/MachineIR.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

/// A SEL, as `condition ? updated : old`.
struct Choice {
  Inst *select;
  Operand condition;
  Value old;
};

} // namespace

/// Integer arithmetic keeps its SEL, which may move to the uniform datapath.
static bool isFloatArithmetic(const Inst &inst) {
  using enum Opcode;
  return inst.isMachine() && !inst.isGuarded() &&
         llvm::is_contained({FADD, FMUL, FFMA, DADD, DMUL, DFMA}, inst.opcode);
}

static void guardUpdate(const Inst &update,
                        const llvm::DenseMap<Value, Choice> &choices,
                        const DefUse &defUse) {
  Operand old = update.operands[0], result = old;
  SmallVector<Choice, 2> words;
  for (auto [index, word] : llvm::enumerate(update.operands[0].values())) {
    auto found = choices.find(word);
    // An old word that lives on would need a copy, which costs as much.
    if (found == choices.end() || defUse.uses[word] != 1 ||
        defUse.uses[found->second.old] != 2 ||
        !found->second.select->is(Opcode::SEL) ||
        found->second.select->operands[0].isNone())
      return;
    words.push_back(found->second);
    old.words[index] = found->second.old;
    result.words[index] = found->second.select->operands[0].getValue();
  }
  if (words.front().condition != words.back().condition ||
      llvm::none_of(update.sources(), [&](const Operand &source) {
        return source.isValues() && source.values() == old.values();
      }))
    return;

  Inst guarded = update;
  guarded.operands[0] = result;
  guarded.guard = words.front().condition;
  guarded.otherwise = old;
  for (const Choice &choice : words)
    choice.select->operands[0] = {};
  *std::ranges::min(words, {}, &Choice::select).select = guarded;
}

void sass::guardUpdates(Function &function) {
  DefUse defUse(function);
  for (Block &block : function.blocks) {
    llvm::DenseMap<Value, Choice> choices;
    for (Inst &inst : block.insts) {
      if (!inst.is(Opcode::SEL) || inst.isGuarded() ||
          !llvm::all_of(inst.operands, std::mem_fn(&Operand::isValues)) ||
          inst.sources()[0].hasModifiers() || inst.sources()[1].hasModifiers())
        continue;
      Value ifTrue = inst.sources()[0].getValue(),
            ifFalse = inst.sources()[1].getValue();
      choices[ifTrue] = {&inst, inst.sources()[2], ifFalse};
      choices[ifFalse] = {&inst, !inst.sources()[2], ifTrue};
    }
    for (const Inst &inst : block.insts)
      if (isFloatArithmetic(inst))
        guardUpdate(inst, choices, defUse);
  }
  removeDeadCode(function);
}
