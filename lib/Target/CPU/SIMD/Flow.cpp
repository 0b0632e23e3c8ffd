//===- Flow.cpp - The order in which a gang visits blocks -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Flow.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Utils.h"

using namespace llvm;

namespace coral::cpu {

Value *conditionOf(const BasicBlock &block) {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch && !block.getUniqueSuccessor() ? branch->getCondition()
                                               : nullptr;
}

void Flow::normalise(Function &function) {
  PassRegistry &registry = *PassRegistry::getPassRegistry();
  initializeCycleInfoWrapperPassPass(registry);
  initializeTransformUtils(registry);
  removeUnreachableBlocks(function);
  legacy::FunctionPassManager passes(function.getParent());
  for (Pass *pass : std::initializer_list<Pass *>{
           createLowerSwitchPass(), createFixIrreduciblePass(),
           createLoopSimplifyPass(), createLCSSAPass()})
    passes.add(pass);
  passes.doInitialization();
  passes.run(function);
  passes.doFinalization();
}

/// The blocks from which nothing more happens.
static DenseSet<BasicBlock *> findExits(ArrayRef<BasicBlock *> forward) {
  DenseSet<BasicBlock *> exits;
  for (BasicBlock *block : reverse(forward.drop_front()))
    if (block->getFirstNonPHIIt()->isTerminator() &&
        all_of(successors(block),
               [&](BasicBlock *next) { return exits.contains(next); }))
      exits.insert(block);
  return exits;
}

Flow::Flow(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  auto forward = to_vector(ReversePostOrderTraversal<Function *>(&function));
  DenseSet<BasicBlock *> exits = findExits(forward);

  DenseMap<BasicBlock *, SmallVector<BasicBlock *, 2>> children;
  for (BasicBlock *block : drop_begin(forward)) {
    if (exits.contains(block))
      continue;
    BasicBlock *parent = dominators[block]->getIDom()->getBlock();
    for (Loop *loop = loops.getLoopFor(parent); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      parent = loop->getLoopPreheader();
    children[parent].push_back(block);
  }

  SmallVector<std::pair<BasicBlock *, unsigned>> stack{{forward.front(), 0}};
  while (!stack.empty()) {
    auto [block, parent] = stack.pop_back_val();
    unsigned position = positions[block] = order.size();
    order.push_back({block, parent, position + 1, loops.getLoopDepth(block),
                     loops.isLoopHeader(block)});
    for (BasicBlock *child : reverse(children[block]))
      stack.emplace_back(child, position);
  }
  for (const Node &node : reverse(order))
    order[node.parent].end = std::max(order[node.parent].end, node.end);
  findInevitable();
}

/// A child is inevitable if no edge before it, from its parent on, leaps it.
void Flow::findInevitable() {
  order.front().isInevitable = true;
  for (auto [position, parent] : enumerate(order)) {
    unsigned scanned = position, farthest = 0;
    for (unsigned child = position + 1; child < parent.end;
         child = order[child].end) {
      for (; scanned < child; ++scanned) {
        if (succ_empty(order[scanned].block))
          farthest = exit;
        for (BasicBlock *next : successors(order[scanned].block))
          farthest = std::max(farthest, positionOf(next));
      }
      order[child].isInevitable = farthest <= child;
    }
  }
}

/// Follows the two sides of one branch forwards until they meet. Lanes that are
/// certainly together carry one label, as in Rosemann, Moll and Hack, "An
/// Abstract Interpretation for SPMD Divergence on Reducible Control Flow
/// Graphs".
class Flow::Parting {
public:
  Parting(Flow &flow, unsigned origin) : flow(flow), origin(origin) {}

  void follow() {
    for (BasicBlock *next : successors(flow.order[origin].block))
      reach(origin, next, ++lastLabel);
    while (pending.size() > (someReturned ? 0 : 1)) {
      Arrival first = pending.extract(pending.begin()).mapped();
      bool othersWait = any_of(make_second_range(pending), [&](Arrival other) {
        return other.label != first.label;
      });
      if (first.repeats)
        repeatLoop(first, othersWait);
      else
        passBlock(first, othersWait);
    }
  }

private:
  struct Arrival {
    unsigned position;
    unsigned label;
    /// By the back edge.
    bool repeats;
  };

  void reach(unsigned from, BasicBlock *block, unsigned label) {
    unsigned to = flow.positionOf(block);
    someReturned |= to == exit;
    bool repeats = to <= from;
    // A loop that starts after the branch is entered by one side as a whole.
    if (to == exit || (repeats && to > origin))
      return;
    unsigned time = repeats ? 2 * flow.order[to].end - 1 : 2 * to;
    Arrival &arrival =
        pending.try_emplace(time, Arrival{to, label, repeats}).first->second;
    if (arrival.label != label) {
      flow.order[to].isJoin = true;
      arrival.label = ++lastLabel;
    }
  }

  void passBlock(Arrival arrival, bool othersWait) {
    Node &node = flow.order[arrival.position];
    node.keepsLanesWaiting |= othersWait;
    node.isNarrowed |= node.parent <= origin && !node.isInevitable;
    someReturned |= succ_empty(node.block);
    for (BasicBlock *next : successors(node.block))
      reach(arrival.position, next, arrival.label);
  }

  /// Some lanes start another iteration, and may then leave by any exit.
  void repeatLoop(Arrival arrival, bool othersWait) {
    Node &header = flow.order[arrival.position];
    header.isNarrowed = true;
    for (unsigned from = arrival.position; from < header.end; ++from) {
      Node &node = flow.order[from];
      node.keepsLanesWaiting |= othersWait;
      node.inDivergentLoop |= othersWait;
      for (BasicBlock *next : successors(node.block)) {
        unsigned to = flow.positionOf(next);
        if (to < header.end)
          continue;
        if (othersWait && to != exit)
          flow.order[to].isJoin = flow.order[to].collectsLoop = true;
        reach(from, next, othersWait ? ++lastLabel : arrival.label);
      }
    }
  }

  Flow &flow;
  unsigned origin;
  /// By when the gang gets there.
  std::map<unsigned, Arrival> pending;
  unsigned lastLabel = 0;
  bool someReturned = false;
};

void Flow::partLanesAt(unsigned position) { Parting(*this, position).follow(); }

} // namespace coral::cpu
