//===- Predicate.cpp - Replaces short branches by guards ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A divergent branch costs BSSY, BRA and BSYNC and stops the scheduler, so a
// dozen instructions are better run under a guard. Accesses get the guard;
// arithmetic simply runs, since it cannot fault.

#include "IR/Builder.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

/// The issue slots that both arms and the selects may take.
constexpr unsigned divergentBudget = 14, uniformBudget = 5;

/// The cost of running an arm always, or nothing if it cannot be.
static std::optional<unsigned> getCost(const Block &arm) {
  constexpr unsigned slowCost = 4;
  unsigned cost = 0;
  for (const Inst &inst : llvm::drop_end(arm.insts)) {
    if (!inst.isMachine() || arm.cold)
      return std::nullopt;
    const isa::Properties &properties = inst.getProperties();
    if (properties.isConvergent ||
        (properties.hasSideEffects() && !properties.writes))
      return std::nullopt;
    cost +=
        properties.pipe == isa::Pipe::Slow ? slowCost : 1 + inst.isGuarded();
  }
  return cost;
}

static void appendGuarded(Builder &builder, Block &arm, Operand condition) {
  for (Inst &inst : llvm::drop_end(arm.insts)) {
    builder.source = inst.source;
    if (inst.getProperties().reads || inst.getProperties().writes)
      inst.guard = builder.both(inst.guard, condition);
    builder.append(std::move(inst));
  }
  arm = {};
}

/// Converts the triangle or diamond that starts at `id`.
static bool convertBranch(Function &function, BlockId id) {
  Block &head = function.blocks[id];
  if (head.succs.size() != 2)
    return false;
  // The last block on each side, which is the head itself for an empty side.
  std::array<BlockId, 2> ends, joins;
  for (auto [end, join, succ] : llvm::zip(ends, joins, head.succs)) {
    const Block &next = function.blocks[succ];
    bool isArm = next.preds.size() == 1 && next.succs.size() == 1;
    end = isArm ? succ : id;
    join = isArm ? next.succs[0] : succ;
  }
  Block &join = function.blocks[joins[0]];
  if (joins[0] != joins[1] || joins[0] <= std::max(ends[0], ends[1]) ||
      join.isBareExit())
    return false;

  unsigned taken = join.getPredIndex(ends[0]),
           other = join.getPredIndex(ends[1]);
  unsigned cost = llvm::count_if(join.phis(), [&](const Inst &phi) {
    return phi.sources()[taken] != phi.sources()[other];
  });
  for (BlockId end : ends)
    cost += end == id
                ? 0
                : getCost(function.blocks[end]).value_or(divergentBudget + 1);
  if (cost > (head.divergent ? divergentBudget : uniformBudget))
    return false;

  Operand condition = head.getTerminator().operands[0];
  head.insts.pop_back();
  Builder builder(function, head.insts);
  for (auto [side, end] : llvm::enumerate(ends))
    if (end != id)
      appendGuarded(builder, function.blocks[end],
                    side ? !condition : condition);
  for (Inst &phi : join.phis()) {
    Operand a = phi.sources()[taken], b = phi.sources()[other];
    phi.sources()[taken] =
        function.classes[phi.operands[0].getValue()] == RegClass::Reg
            ? builder.select(condition, a, b)
            : builder.predicateLogic((tableA & tableB) | (~tableA & tableC),
                                     condition, a, b);
    phi.operands.erase(&phi.sources()[other]);
  }
  join.preds[taken] = id;
  join.preds.erase(join.preds.begin() + other);
  builder.append(Inst::makePseudo(Pseudo::Jump, {}, {}));
  head.succs = {joins[0]};
  head.divergent = false;
  return true;
}

/// Turns a branch to the kernel's end into a guarded EXIT, so that the code
/// after it can be scheduled with the code before.
static bool convertExit(Function &function, BlockId id) {
  Block &block = function.blocks[id];
  if (block.succs.size() != 2)
    return false;
  unsigned side = function.blocks[block.succs[1]].isBareExit();
  Block &end = function.blocks[block.succs[side]];
  if (!end.isBareExit() ||
      function.blocks[block.succs[1 - side]].preds.size() != 1)
    return false;
  Inst &exit = block.getTerminator();
  Operand condition = exit.operands[0];
  exit = makeInst(Opcode::EXIT, {}, Operand::always());
  exit.guard = side ? !condition : condition;
  block.insts.push_back(Inst::makePseudo(Pseudo::Jump, {}, {}));
  block.succs.erase(block.succs.begin() + side);
  block.divergent = false;
  llvm::erase(end.preds, id);
  if (end.preds.empty())
    end = {};
  return true;
}

/// Appends a block's only successor to it, if that has no other way in.
static bool absorbSuccessor(Function &function, BlockId id) {
  Block &block = function.blocks[id];
  if (block.succs.size() != 1 || block.endsWithCall())
    return false;
  BlockId nextId = block.succs[0];
  Block &next = function.blocks[nextId];
  if (next.preds.size() != 1)
    return false;
  block.insts.pop_back();
  for (Inst &inst : next.insts)
    block.insts.push_back(
        !inst.isPhi() ? std::move(inst)
                      : makeMove(function.classes[inst.operands[0].getValue()],
                                 inst.operands[0], inst.operands[1]));
  block.succs = next.succs;
  block.divergent = next.divergent;
  next = {};
  for (BlockId succ : block.succs)
    llvm::replace(function.blocks[succ].preds, nextId, id);
  return true;
}

void sass::predicate(Function &function) {
  // Each round converts one more level of nesting.
  for (bool changed = true; std::exchange(changed, false);)
    for (BlockId id = 0; id < function.blocks.size(); ++id)
      while (convertBranch(function, id) || convertExit(function, id) ||
             absorbSuccessor(function, id))
        changed = true;
  function.removeEmptyBlocks();
}
