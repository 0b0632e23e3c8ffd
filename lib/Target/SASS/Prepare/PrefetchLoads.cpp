//===- PrefetchLoads.cpp - Loads one iteration ahead ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In a tiled kernel every warp of a workgroup waits for the same loads before
// the same barrier, so no other warp can hide their latency. Read-only loads at
// the top of such a loop are issued an iteration early instead, and arrive
// while the tile before is being used.

#include "Prepare/Prepare.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace coral;

namespace {

/// The registers that the early values may take.
constexpr unsigned mostPrefetchedBytes = 64;

/// Recomputes values of a loop at one place, for one choice of the header's
/// phis.
class Rebuilder {
public:
  Rebuilder(const Loop &loop, Instruction *before,
            std::function<Value *(PHINode &)> getPhi)
      : builder(before), loop(loop), getPhi(std::move(getPhi)) {}

  Value *rebuild(Value *value) {
    if (!value || loop.isLoopInvariant(value))
      return value;
    if (auto *phi = dyn_cast<PHINode>(value))
      return getPhi(*phi);
    if (Value *known = rebuilt.lookup(value))
      return known;
    Instruction *copy = cast<Instruction>(value)->clone();
    for (Use &operand : copy->operands())
      operand = rebuild(operand);
    return rebuilt[value] = builder.Insert(copy);
  }

  IRBuilder<> builder;

private:
  const Loop &loop;
  std::function<Value *(PHINode &)> getPhi;
  DenseMap<Value *, Value *> rebuilt;
};

} // namespace

/// Whether a value is plain arithmetic on the header's phis and, with `ahead`,
/// the phis' next values are too. `steps` bounds the search.
static bool isPredictable(const Loop &loop, Value *value, bool ahead,
                          unsigned &steps) {
  if (!value || loop.isLoopInvariant(value))
    return true;
  auto *inst = cast<Instruction>(value);
  if (steps == 0)
    return false;
  --steps;
  if (auto *phi = dyn_cast<PHINode>(inst))
    return phi->getParent() == loop.getHeader() &&
           (!ahead ||
            isPredictable(loop,
                          phi->getIncomingValueForBlock(loop.getLoopLatch()),
                          false, steps));
  return !inst->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(inst) &&
         all_of(inst->operands(), [&](Value *operand) {
           return isPredictable(loop, operand, ahead, steps);
         });
}

static bool isPredictable(const Loop &loop, Value *value, bool ahead) {
  unsigned steps = 48;
  return isPredictable(loop, value, ahead, steps);
}

static SmallVector<MemoryAccess> findEarlyLoads(const Loop &loop) {
  SmallVector<MemoryAccess> loads;
  unsigned bytes = 0;
  for (Instruction &inst : *loop.getHeader()) {
    std::optional<MemoryAccess> access = MemoryAccess::match(inst);
    if (!access || access->stored || access->getSpace() != GlobalSpace ||
        !sass::isReadOnly(*access->pointer) ||
        !isPredictable(loop, *access->pointer, true) ||
        !isPredictable(loop, access->guard, true))
      continue;
    bytes += access->getBytes();
    loads.push_back(*access);
  }
  if (bytes > mostPrefetchedBytes)
    loads.clear();
  return loads;
}

static void prefetch(Loop &loop) {
  BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch(),
             *preheader = loop.getLoopPreheader();
  auto *branch = latch ? dyn_cast<BranchInst>(latch->getTerminator()) : nullptr;
  if (!preheader || !branch || loop.getExitingBlock() != latch ||
      !isPredictable(loop, branch->getCondition(), false))
    return;
  SmallVector<MemoryAccess> loads = findEarlyLoads(loop);
  // After the first barrier that follows them, the old values have been stored.
  auto barrier = std::find_if(
      loads.empty() ? header->end() : loads.back().inst->getIterator(),
      header->end(), [](Instruction &inst) { return sass::isBarrier(&inst); });
  if (barrier == header->end())
    return;

  Instruction *place = barrier->getNextNode();
  Rebuilder first(loop, preheader->getTerminator(), [&](PHINode &phi) {
    return phi.getIncomingValueForBlock(preheader);
  });
  Rebuilder present(loop, place, [](PHINode &phi) { return &phi; });
  Rebuilder next(loop, place, [&](PHINode &phi) {
    return present.rebuild(phi.getIncomingValueForBlock(latch));
  });
  Value *continues = present.rebuild(branch->getCondition());
  if (branch->getSuccessor(0) != header)
    continues = present.builder.CreateNot(continues);

  for (const MemoryAccess &load : loads) {
    Value *guard =
        load.guard
            ? next.builder.CreateLogicalAnd(continues, next.rebuild(load.guard))
            : continues;
    PHINode *phi = PHINode::Create(load.type, 2, "", header->begin());
    Value *firstPointer = first.rebuild(*load.pointer);
    phi->addIncoming(createLoad(first.builder, load.type, firstPointer,
                                load.align, first.rebuild(load.guard)),
                     preheader);
    phi->addIncoming(createLoad(next.builder, load.type,
                                next.rebuild(*load.pointer), load.align, guard),
                     latch);
    load.inst->replaceAllUsesWith(phi);
    load.inst->eraseFromParent();
  }
}

void sass::prefetchLoads(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder())
    prefetch(*loop);
}
