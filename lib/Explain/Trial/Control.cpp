//===- Control.cpp - Takes a trial's lanes through the code ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Blocks run in reverse post-order, with each loop as one node, so lanes that
// have parted meet again at the first block that they share.

#include "Trial/Trial.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace coral::explain {

/// Past this many steps loops get two rounds, and past twice as many none.
constexpr uint64_t stepBudget = 12'000'000;
constexpr uint64_t mostCells = 4'000'000;
constexpr unsigned mostRounds = 1024, sampledRounds = 32, graceRounds = 4;

struct Trial::Shape {
  explicit Shape(Function &function)
      : dominators(function), postDominators(function), loops(dominators) {
    for (BasicBlock *block : ReversePostOrderTraversal(&function)) {
      Loop *loop = loops.getLoopFor(block);
      nodes[loop].push_back(block);
      if (loop && loop->getHeader() == block)
        nodes[loop->getParentLoop()].push_back(block);
    }
  }

  DominatorTree dominators;
  PostDominatorTree postDominators;
  LoopInfo loops;
  /// A loop's own blocks, and the headers of the loops just inside it.
  DenseMap<Loop *, SmallVector<BasicBlock *>> nodes;
  DenseMap<Loop *, unsigned> tripCounts;
};

/// One call of a function.
struct Trial::Frame {
  Frame(Shape &shape, Value *result) : shape(shape), result(result) {}

  Shape &shape;
  /// The call, or null for the kernel.
  Value *result;
  DenseMap<BasicBlock *, LaneList> waiting;
};

/// One round of a loop.
struct Trial::Round {
  Loop *loop;
  unsigned number = 1;
  /// The round in which to leave by any exit, and by one that is invented.
  unsigned last = mostRounds, lastInvented = 0;
  size_t numLanes = 0;
};

Trial::Trial(Function &kernel, const binary::KernelInfo &info,
             const TrialOptions &options)
    : kernel(kernel), info(info), layout(kernel.getDataLayout()),
      options(options) {
  constexpr uint64_t warps = 64;
  uint64_t affordable =
      alignDown(mostCells / std::max(kernel.getInstructionCount(), 1U), warps);
  numLanes = std::min<uint64_t>(
      {uint64_t(options.block[0]) * options.block[1] * options.block[2],
       options.mostLanes, std::max(affordable, warps)});
  ended.resize(numLanes);
  addresses.resize(numLanes);
  changes.resize(numLanes);
}

Trial::~Trial() = default;

Trial::Shape &Trial::getShape(Function &function) {
  std::unique_ptr<Shape> &shape = shapes[&function];
  if (shape)
    return *shape;
  shape = std::make_unique<Shape>(function);
  if (options.extrapolates && !shape->loops.empty()) {
    TargetLibraryInfoImpl names(function.getParent()->getTargetTriple());
    TargetLibraryInfo library(names);
    AssumptionCache assumptions(function);
    ScalarEvolution evolution(function, library, assumptions, shape->dominators,
                              shape->loops);
    for (Loop *loop : shape->loops.getLoopsInPreorder())
      shape->tripCounts[loop] = evolution.getSmallConstantTripCount(loop);
  }
  return *shape;
}

/// The value by which a block chooses its successor, if it does.
static Value *getCondition(BasicBlock &block) {
  Instruction *last = block.getTerminator();
  return last->getNumSuccessors() > 1 ? last->getOperand(0) : nullptr;
}

uint8_t Trial::getPathTaint(Instruction &inst, unsigned lane) {
  Shape &shape = getShape(*inst.getFunction());
  uint8_t taint = Exact;
  for (DomTreeNode *node = shape.dominators[inst.getParent()]; node;
       node = node->getIDom()) {
    BasicBlock *block = node->getBlock();
    if (Value *condition = getCondition(*block);
        condition && !shape.postDominators.dominates(inst.getParent(), block))
      taint |= get(condition)(lane).taint;
  }
  return taint;
}

void Trial::end(Lanes lanes, bool isTrap) {
  for (unsigned lane : lanes)
    ended[lane] = true;
  observer->onExit(lanes, isTrap);
}

void Trial::follow(Frame &frame, BasicBlock &from, BasicBlock &to,
                   Lanes lanes) {
  // Which value a join takes depends on the branch that opened it.
  Value *choice = nullptr;
  if (!frame.shape.loops.isLoopHeader(&to))
    choice = getCondition(*frame.shape.dominators[&to]->getIDom()->getBlock());
  std::optional<View> chooser;
  if (choice)
    chooser = get(choice);

  SmallVector<Cell, 0> incoming;
  for (PHINode &phi : to.phis()) {
    View value = get(phi.getIncomingValueForBlock(&from));
    for (unsigned i = 0, count = countElements(phi.getType()); i < count; ++i)
      for (unsigned lane : lanes) {
        incoming.push_back(value(lane, i));
        incoming.back().taint |= chooser ? (*chooser)(lane).taint : 0;
      }
  }
  const Cell *next = incoming.begin();
  for (PHINode &phi : to.phis()) {
    View result = get(&phi);
    for (unsigned i = 0; i < result.laneStep; ++i)
      for (unsigned lane : lanes)
        result(lane, i) = *next++;
  }
  append_range(frame.waiting[&to], lanes);
}

/// Where all lanes go whatever the condition says, if anywhere.
BasicBlock *Trial::overrule(Instruction &inst, Lanes lanes, uint8_t taint,
                            Round *round) {
  if (options.wanted && taint)
    for (BasicBlock *successor : successors(&inst))
      if (successor->getUniquePredecessor() &&
          options.wanted->contains(successor))
        return successor;
  if (!round)
    return nullptr;
  auto exit = find_if(successors(&inst), [&](BasicBlock *successor) {
    return !round->loop->contains(successor);
  });
  unsigned last =
      taint ? std::min(round->last, round->lastInvented) : round->last;
  if (exit == succ_end(&inst) || round->number < last)
    return nullptr;
  // If some lanes left here and others went on, those could meet a barrier
  // alone. An invented exit that only some lanes see is left for another.
  if (lanes.size() != round->numLanes) {
    if (round->number < round->last + graceRounds)
      return nullptr;
    faithful = false;
  }
  View condition = get(inst.getOperand(0));
  if (condition.laneStep && !taint)
    for (unsigned lane : lanes)
      condition(lane).taint = FromWarpData;
  return *exit;
}

void Trial::branch(Frame &frame, Instruction &inst, Lanes lanes, Round *round) {
  BasicBlock &block = *inst.getParent();
  if (!getCondition(block))
    return follow(frame, block, *inst.getSuccessor(0), lanes);

  View condition = get(inst.getOperand(0));
  auto *table = dyn_cast<SwitchInst>(&inst);
  SmallVector<BasicBlock *, 0> targets(numLanes);
  uint8_t taint = Exact;
  for (unsigned lane : lanes) {
    uint64_t value = condition(lane).bits;
    taint |= condition(lane).taint;
    targets[lane] = inst.getSuccessor(!table && !value);
    if (table)
      for (auto entry : table->cases())
        if (entry.getCaseValue()->getLimitedValue() == value)
          targets[lane] = entry.getCaseSuccessor();
  }
  observer->onBranch(inst, lanes, targets, taint);
  if (BasicBlock *target = overrule(inst, lanes, taint, round))
    return follow(frame, block, *target, lanes);

  SmallPtrSet<BasicBlock *, 4> done;
  for (BasicBlock *successor : successors(&inst)) {
    LaneList part(make_filter_range(
        lanes, [&](unsigned lane) { return targets[lane] == successor; }));
    if (!part.empty() && done.insert(successor).second)
      follow(frame, block, *successor, part);
  }
}

void Trial::call(CallBase &inst, LaneList &lanes) {
  switch (inst.getIntrinsicID()) {
  case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
  case Intrinsic::nvvm_barrier_cta_sync_all:
    return observer->onBarrier(inst, lanes);
  case Intrinsic::nvvm_bar_warp_sync:
    return observer->onWarpBarrier(lanes);
  case Intrinsic::nvvm_exit:
  case Intrinsic::trap:
    end(lanes, inst.getIntrinsicID() == Intrinsic::trap);
    return lanes.clear();
  default:
    break;
  }
  // The math library's subroutines are long, and touch nothing of interest.
  Function *callee = inst.getCalledFunction();
  if (!callee || callee->isDeclaration() || running.contains(callee) ||
      (callee->doesNotAccessMemory() && inst.getType()->isFloatingPointTy()))
    return evaluate(inst, lanes);
  for (auto [parameter, argument] : zip(callee->args(), inst.args()))
    copy(&parameter, argument, lanes);
  runFunction(*callee, lanes, &inst);
  erase_if(lanes, [&](unsigned lane) { return bool(ended[lane]); });
}

void Trial::runBlock(Frame &frame, BasicBlock &block, Round *round) {
  LaneList lanes = std::exchange(frame.waiting[&block], {});
  sort(lanes);
  if (options.wanted)
    options.wanted->erase(&block);
  observer->onBlock(block, lanes);
  for (Instruction &inst :
       make_range(block.getFirstNonPHIIt(), std::prev(block.end()))) {
    // Each instruction has a fixed cost too.
    steps += lanes.size() + 16;
    if (auto *callInst = dyn_cast<CallBase>(&inst))
      call(*callInst, lanes);
    else
      evaluate(inst, lanes);
    if (lanes.empty())
      return;
  }
  steps += lanes.size() + 16;
  Instruction &last = *block.getTerminator();
  if (isa<BranchInst, SwitchInst>(last))
    branch(frame, last, lanes, round);
  else if (!isa<ReturnInst>(last) || !frame.result)
    end(lanes, !isa<ReturnInst>(last));
  else if (last.getNumOperands())
    copy(frame.result, last.getOperand(0), lanes);
}

void Trial::runLoop(Frame &frame, Round round) {
  BasicBlock *header = round.loop->getHeader();
  round.lastInvented = std::max(
      options.inventedRounds >> std::min(round.loop->getLoopDepth() - 1, 8U),
      2U);
  double outerWeight = weight;
  if (unsigned trips = frame.shape.tripCounts.lookup(round.loop);
      trips > sampledRounds) {
    round.last = sampledRounds;
    weight *= double(trips) / sampledRounds;
  }
  for (; !frame.waiting[header].empty(); ++round.number) {
    if (steps > stepBudget)
      round.last = std::min(round.last, std::max(round.number, 2U));
    if (round.number > round.last + 2 * graceRounds || steps > 2 * stepBudget) {
      faithful = false;
      end(std::exchange(frame.waiting[header], {}), /*isTrap=*/true);
      break;
    }
    round.numLanes = frame.waiting[header].size();
    runRegion(frame, &round);
  }
  weight = outerWeight;
}

void Trial::runRegion(Frame &frame, Round *round) {
  Loop *loop = round ? round->loop : nullptr;
  ArrayRef<BasicBlock *> nodes = frame.shape.nodes[loop];
  auto isWaiting = [&](BasicBlock *block) {
    return !frame.waiting[block].empty();
  };
  // Only a cycle with several entries needs more than one sweep.
  for (unsigned sweep = 0; sweep < sampledRounds; ++sweep) {
    for (BasicBlock *block : nodes) {
      if (!isWaiting(block))
        continue;
      if (Loop *inner = frame.shape.loops.getLoopFor(block); inner != loop)
        runLoop(frame, {inner});
      else
        runBlock(frame, *block, round);
    }
    nodes = ArrayRef(frame.shape.nodes[loop]).drop_front();
    if (none_of(nodes, isWaiting))
      return;
    faithful = false;
  }
  for (BasicBlock *block : nodes)
    end(std::exchange(frame.waiting[block], {}), /*isTrap=*/true);
}

void Trial::runFunction(Function &function, Lanes lanes, Value *result) {
  if (steps > 2 * stepBudget) {
    faithful = false;
    return;
  }
  running.insert(&function);
  Frame frame(getShape(function), result);
  append_range(frame.waiting[&function.getEntryBlock()], lanes);
  runRegion(frame, nullptr);
  running.erase(&function);
}

void Trial::run(TrialObserver &watcher) {
  observer = &watcher;
  bindArguments();
  runFunction(kernel, to_vector(seq<uint16_t>(numLanes)), nullptr);
}

} // namespace coral::explain
