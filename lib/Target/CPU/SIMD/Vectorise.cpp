//===- Vectorise.cpp - Turns control flow into masks ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes the blocks anew in the order of the Flow, each subtree behind a test
// that some lane needs it. So scalar work inside is safe, and a rare path costs
// one branch. What an edge carries (lanes and the operands of phis) goes
// through variables, which are promoted at the end.

#include "Vectorise.h"
#include "WidenAccesses.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace coral::cpu {
namespace {

/// Lane numbers are constants here, and a shuffle whose sources are too needs
/// no memory.
Value *foldIntegers(Value *value) {
  if (!isa<BinaryOperator, ICmpInst, SelectInst>(value) ||
      !value->getType()->isIntOrIntVectorTy())
    return value;
  auto *instruction = cast<Instruction>(value);
  Constant *folded =
      ConstantFoldInstruction(instruction, instruction->getDataLayout());
  return folded && isGuaranteedNotToBeUndefOrPoison(folded) ? folded : value;
}

class Vectoriser {
public:
  Vectoriser(Function &function, const Shapes &shapes,
             const SIMDOptions &options)
      : function(function), flow(shapes.flow),
        gang(function.getContext(), shapes), accesses(gang, options),
        states(flow.nodes().size()) {}

  /// `lanes` holds a bit for each lane that takes part. Null means all.
  void run(Value *lanes) {
    auto originals = to_vector(make_pointer_range(function));
    gang.SetInsertPoint(BasicBlock::Create(function.getContext(), "prologue",
                                           &function, originals.front()));
    gang.define(function.getArg(Invocation::GangLane), gang.getInt32(0));
    states.front().active =
        lanes ? gang.lanesIn(lanes) : gang.splat(gang.getTrue());
    for (unsigned position = 0; position < states.size(); ++position) {
      closeSubtreesBefore(position);
      emitBlock(position);
    }
    closeSubtreesBefore(states.size());
    gang.CreateRetVoid();

    for (BasicBlock *block : originals)
      block->dropAllReferences();
    for (BasicBlock *block : originals)
      block->eraseFromParent();
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
  }

private:
  struct State {
    /// The lanes that arrive if the block is narrowed, else whether any do.
    /// Null if they are those of the parent.
    AllocaInst *arrivals = nullptr;
    Value *active = nullptr;
    /// Where a loop repeats.
    BasicBlock *start = nullptr;
    bool hasEarlierEdge = false;
  };

  AllocaInst *createVariable(Constant *initial) {
    variables.push_back(new AllocaInst(initial->getType(), 0, "",
                                       function.getEntryBlock().begin()));
    gang.CreateStore(initial, variables.back());
    return variables.back();
  }

  Value *read(AllocaInst *variable) {
    return gang.CreateLoad(variable->getAllocatedType(), variable);
  }

  void closeSubtreesBefore(unsigned position) {
    while (!skips.empty() && skips.back().first <= position) {
      BasicBlock *after = skips.pop_back_val().second;
      gang.CreateBr(after);
      after->moveAfter(gang.GetInsertBlock());
      gang.SetInsertPoint(after);
    }
  }

  /// Finds the lanes of a block, and skips its subtree if there are none.
  void enter(const Flow::Node &node, State &state) {
    gang.active = states[node.parent].active;
    if (node.isHeader || node.parent == 0) {
      // The prologue stays a block of its own.
      state.start = gang.createBlock(node.block->getName());
      gang.CreateBr(state.start);
      gang.SetInsertPoint(state.start);
    }
    Value *arrivals = state.arrivals ? read(state.arrivals) : nullptr;
    if (!node.isInevitable) {
      BasicBlock *inside = gang.createBlock(node.block->getName());
      skips.emplace_back(node.end, gang.createBlock("after"));
      gang.CreateCondBr(node.isNarrowed ? gang.anyOf(arrivals) : arrivals,
                        inside, skips.back().second);
      gang.SetInsertPoint(inside);
    }
    state.active = node.isNarrowed ? arrivals : gang.active;
  }

  void emitBlock(unsigned position) {
    const Flow::Node &node = flow.nodes()[position];
    if (position > 0)
      enter(node, states[position]);
    gang.active = states[position].active;
    accesses.startBlock();
    for (Instruction &instruction : drop_end(*node.block))
      gang.define(&instruction, emit(instruction));

    for (unsigned child = position + 1; child < node.end;
         child = flow.nodes()[child].end)
      declareVariables(flow.nodes()[child], states[child]);
    emitEdges(position);
  }

  /// Every edge to a block lies in the subtree of its parent, so nothing is
  /// carried from earlier than here.
  void declareVariables(const Flow::Node &node, State &state) {
    if (node.isNarrowed)
      state.arrivals =
          createVariable(cast<Constant>(gang.splat(gang.getFalse())));
    else if (!node.isInevitable)
      state.arrivals = createVariable(gang.getFalse());
    for (PHINode &phi : node.block->phis())
      phis[&phi] = createVariable(PoisonValue::get(
          gang.shapes.of(&phi).varies ? gang.widen(phi.getType())
                                      : phi.getType()));
  }

  void emitEdges(unsigned from) {
    BasicBlock *block = flow.nodes()[from].block;
    Value *condition = conditionOf(*block);
    unsigned count = condition ? 2 : !succ_empty(block);
    Value *repeats = nullptr;
    BasicBlock *header = nullptr;
    for (unsigned side = 0; side < count; ++side) {
      unsigned to = flow.positionOf(block->getTerminator()->getSuccessor(side));
      if (to == Flow::exit)
        continue;
      Value *lanes = gang.activeWhere(condition, side == 0);
      Value *taken = nullptr;
      if (!condition || gang.shapes.diverges(*block))
        taken = gang.anyOf(lanes);
      else
        taken = side == 0 ? gang.baseOf(condition)
                          : gang.CreateNot(gang.baseOf(condition));
      carry(block, to, lanes, taken);
      if (to <= from)
        std::tie(repeats, header) = std::pair(taken, states[to].start);
    }
    // The latch is the last block of its loop.
    if (header) {
      BasicBlock *after = gang.createBlock("after.loop");
      gang.CreateCondBr(repeats, header, after);
      gang.SetInsertPoint(after);
    }
  }

  void carry(BasicBlock *from, unsigned to, Value *lanes, Value *taken) {
    const Flow::Node &node = flow.nodes()[to];
    State &state = states[to];
    // What the first edge gives to lanes that do not take it, a later one
    // replaces.
    bool isFirst = !std::exchange(state.hasEarlierEdge, true);
    bool overwrites = node.isHeader || (isFirst && !node.collectsLoop);
    if (state.arrivals) {
      Value *arriving = node.isNarrowed ? lanes : taken;
      if (!overwrites)
        arriving = gang.CreateOr(read(state.arrivals), arriving);
      gang.CreateStore(arriving, state.arrivals);
    }
    for (PHINode &phi : node.block->phis()) {
      Value *value = phi.getIncomingValueForBlock(from);
      value = gang.shapes.of(&phi).varies ? gang.vectorOf(value)
                                          : gang.baseOf(value);
      if (!overwrites && node.isJoin)
        value = gang.blend(lanes, value, read(phis[&phi]));
      else if (!overwrites && !gang.isTrue(taken))
        value = gang.CreateSelect(taken, value, read(phis[&phi]));
      gang.CreateStore(value, phis[&phi]);
    }
  }

  Value *emitOnce(Instruction &instruction) {
    // The bits are disjoint in the active lanes, which lane 0 may not be.
    if (auto *either = dyn_cast<PossiblyDisjointInst>(&instruction))
      if (either->isDisjoint())
        return gang.CreateAdd(gang.baseOf(either->getOperand(0)),
                              gang.baseOf(either->getOperand(1)));
    return gang.copy(instruction,
                     [&](Value *operand) { return gang.baseOf(operand); });
  }

  Value *emit(Instruction &instruction) {
    if (auto *phi = dyn_cast<PHINode>(&instruction))
      return read(phis[phi]);
    switch (gang.shapes.formOf(instruction)) {
    case Form::Omitted:
      return nullptr;
    case Form::Once:
      return foldIntegers(emitOnce(instruction));
    case Form::Vector:
      return foldIntegers(widenOperation(gang, instruction));
    case Form::Consecutive:
      return accesses.consecutive(instruction);
    case Form::Scattered:
      return accesses.scattered(instruction);
    case Form::Reduced:
      accesses.reduced(cast<AtomicRMWInst>(instruction));
      return nullptr;
    case Form::Collective:
      return widenCollective(gang, *Suspension::match(instruction));
    case Form::EachLane:
      break;
    }
    Type *type =
        instruction.use_empty() ? gang.getVoidTy() : instruction.getType();
    return gang.forEachLane(gang.active, type, [&](Value *lane) {
      return gang.copy(instruction, [&](Value *operand) {
        return gang.laneOf(operand, lane);
      });
    });
  }

  Function &function;
  const Flow &flow;
  GangBuilder gang;
  AccessWidener accesses;
  std::vector<State> states;
  DenseMap<PHINode *, AllocaInst *> phis;
  SmallVector<AllocaInst *> variables;
  /// For each subtree that is open and may be skipped: its end, and the block
  /// there.
  SmallVector<std::pair<unsigned, BasicBlock *>> skips;
};

/// Much is built in case it is needed, and must not be saved across a barrier.
void removeDeadCode(Function &function) {
  for (BasicBlock *block : post_order(&function))
    for (Instruction &instruction : make_early_inc_range(reverse(*block)))
      if (isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
}

} // namespace

Shapes analyse(const Invocation &invocation, unsigned width) {
  SmallVector<Shape> arguments(Invocation::ArgCount, Shape::uniform());
  Shape aligned = Shape::strided(1, Log2_32(width));
  arguments[Invocation::LocalX] = arguments[Invocation::GangLane] = aligned;
  arguments[Invocation::Index] =
      invocation.idsFollowIndex() ? aligned : Shape::strided(1, 0);
  return {invocation.function(), width, arguments};
}

std::vector<Remark> vectorise(const Invocation &invocation,
                              const SIMDOptions &options) {
  Function &function = invocation.function();
  // A constant lane number makes most shuffles constant.
  if (invocation.width == host::subgroupSize && invocation.idsFollowIndex())
    invocation.lane()->replaceAllUsesWith(invocation.arg(Invocation::GangLane));
  // Planning has normalised it, but regions make new loops.
  if (invocation.schedule == Schedule::Resume)
    Flow::normalise(function);
  Shapes shapes = analyse(invocation, invocation.width);
  std::vector<Remark> remarks = collectRemarks(shapes);

  uint64_t count = invocation.fixedCount();
  bool isFull = invocation.schedule != Schedule::Resume && count != 0 &&
                count % invocation.width == 0;
  Vectoriser(function, shapes, options)
      .run(isFull ? nullptr : invocation.arg(Invocation::Lanes));
  removeDeadCode(function);
  return remarks;
}

} // namespace coral::cpu
