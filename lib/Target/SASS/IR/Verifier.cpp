//===- Verifier.cpp - Checks the machine IR -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/ControlFlow.h"
#include "IR/Legality.h"
#include "IR/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace coral;
using namespace coral::sass;

/// Each check returns what is wrong, or null.
using Problem = const char *;

static Problem checkEdges(const Function &function, BlockId id) {
  const Block &block = function.blocks[id];
  if (block.insts.empty() || !block.getTerminator().isTerminator())
    return "does not end with a terminator";
  Pseudo last = block.getTerminator().pseudo;
  if (block.succs.size() != (last == Pseudo::Branch ? 2 : last == Pseudo::Jump))
    return "has the wrong number of successors";
  auto isListedOnce = [&](BlockId other, SmallVector<BlockId, 2> Block::*list) {
    return other < function.blocks.size() &&
           llvm::count(function.blocks[other].*list, id) == 1;
  };
  if (!llvm::all_of(
          block.succs,
          [&](BlockId succ) { return isListedOnce(succ, &Block::preds); }) ||
      !llvm::all_of(block.preds, [&](BlockId pred) {
        return isListedOnce(pred, &Block::succs);
      }))
    return "has an edge that its other end does not list once";
  if (id == 0
          ? !block.preds.empty()
          : llvm::none_of(block.preds, [&](BlockId pred) { return pred < id; }))
    return "is not in reverse post-order";
  return nullptr;
}

static Problem checkShape(const Function &function, const Block &block,
                          const Inst &inst, bool legal) {
  size_t index = &inst - block.insts.data();
  if (inst.isTerminator() && index + 1 != block.insts.size())
    return "a terminator must be last";
  if (inst.isPhi() && index > 0 && !block.insts[index - 1].isPhi())
    return "a phi must be at the top of its block";
  if (inst.isPhi() &&
      (inst.numResults != 1 || inst.sources().size() != block.preds.size()))
    return "a phi needs one result, and a source for each predecessor";
  if (inst.pseudo == Pseudo::Branch && inst.operands.size() != 1)
    return "a branch needs one condition";
  if (!inst.isMachine())
    return nullptr;
  if (inst.operands.size() != inst.getProperties().numOperands)
    return "wrong number of operands";
  for (auto [position, operand] : llvm::enumerate(inst.operands))
    if (operand.isValues() && operand.size != inst.getWidth(position))
      return "an operand has the wrong width";
  if (legal && !isLegal(function, inst))
    return "no encoding holds these operands";
  return nullptr;
}

Status sass::verify(const Function &function, bool legal) {
  auto report = [&](BlockId id, const llvm::Twine &problem) {
    return inputFailure(llvm::formatv("invalid machine IR in {0}: bb{1} {2}",
                                      function.name, id, problem));
  };
  auto reportInst = [&](BlockId id, const Inst &inst, Problem problem) {
    return report(id, "at '" + toString(function, inst) + "': " + problem);
  };
  if (function.blocks.empty())
    return report(0, "is missing");
  for (BlockId id = 0; id < function.blocks.size(); ++id)
    if (Problem problem = checkEdges(function, id))
      return report(id, problem);

  ControlFlow flow(function);
  std::vector<std::pair<BlockId, const Inst *>> defs(function.getNumValues());
  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    for (BlockId succ : block.succs)
      if (succ <= id && !flow.dominates(succ, id))
        return report(id, "closes an irreducible loop");
    for (const Inst &inst : block.insts) {
      Problem problem = checkShape(function, block, inst, legal);
      forEachDef(inst, [&](Value value) {
        if (std::exchange(defs[value], {id, &inst}).second)
          problem = "a value is defined twice";
      });
      if (problem)
        return reportInst(id, inst, problem);
    }
  }

  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (const Inst &inst : block.insts) {
      bool dominated = true;
      auto check = [&](Value value, BlockId at, bool atEnd) {
        auto [home, def] = defs[value];
        dominated &= def && flow.dominates(home, at) &&
                     (home != at || atEnd || def < &inst);
      };
      if (!inst.isPhi())
        forEachUse(inst, [&](Value value) { check(value, id, false); });
      else
        for (auto [source, pred] : llvm::zip(inst.sources(), block.preds))
          for (Value value : source.values())
            check(value, pred, true);
      if (!dominated)
        return reportInst(id, inst, "a use is not dominated by its definition");
    }
  return {};
}
