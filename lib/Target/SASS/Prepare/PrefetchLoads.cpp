//===- PrefetchLoads.cpp - Loads for later iterations ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In a tiled kernel every warp of a workgroup waits for the same loads before
// the same barrier, so no other warp can hide their latency. Read-only loads at
// the top of such a loop are issued an iteration early instead, and arrive
// while the tile before is being used.
//
// A loop without a barrier needs several loads in flight to fill the memory
// bus. If its trip count is unknown, as in a grid-stride loop, it is unrolled
// with all its exits, and the loads of the later copies go to the top under the
// condition that the loop gets so far.

#include "Prepare/Prepare.h"
#include "coral/Optimizer/GPUCostModel.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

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

/// The read-only loads of a block whose operands are predictable.
static SmallVector<coral::MemoryAccess>
findEarlyLoads(const Loop &loop, BasicBlock &block, bool ahead) {
  SmallVector<coral::MemoryAccess> loads;
  for (Instruction &inst : block)
    if (std::optional<coral::MemoryAccess> access =
            coral::MemoryAccess::match(inst);
        access && !access->stored && access->getSpace() == GlobalSpace &&
        sass::isReadOnly(*access->pointer) &&
        isPredictable(loop, *access->pointer, ahead) &&
        isPredictable(loop, access->guard, ahead))
      loads.push_back(*access);
  return loads;
}

static unsigned countBytes(ArrayRef<coral::MemoryAccess> loads) {
  unsigned bytes = 0;
  for (const coral::MemoryAccess &load : loads)
    bytes += load.getBytes();
  return bytes;
}

/// The branch of a loop that has one exit, at its end, under a predictable
/// condition.
static BranchInst *getPredictableLatch(const Loop &loop) {
  BasicBlock *latch = loop.getLoopLatch();
  auto *branch = latch ? dyn_cast<BranchInst>(latch->getTerminator()) : nullptr;
  return loop.getLoopPreheader() && branch && loop.getExitingBlock() == latch &&
                 isPredictable(loop, branch->getCondition(), false)
             ? branch
             : nullptr;
}

/// Under which condition an exiting branch stays in the loop.
static Value *rebuildStay(Rebuilder &rebuilder, const Loop &loop,
                          const BranchInst &branch) {
  Value *taken = rebuilder.rebuild(branch.getCondition());
  return loop.contains(branch.getSuccessor(0))
             ? taken
             : rebuilder.builder.CreateNot(taken);
}

/// The same load at the rebuilder's place, if `wanted`, which may be null.
static Value *rebuildLoad(Rebuilder &rebuilder, const coral::MemoryAccess &load,
                          Value *wanted) {
  Value *guard = rebuilder.rebuild(load.guard);
  if (wanted)
    guard = guard ? rebuilder.builder.CreateLogicalAnd(wanted, guard) : wanted;
  Value *pointer = rebuilder.rebuild(*load.pointer);
  rebuilder.builder.SetCurrentDebugLocation(load.inst->getDebugLoc());
  return createLoad(rebuilder.builder, load.type, pointer, load.align, guard);
}

static void prefetch(Loop &loop, const BranchInst &branch,
                     ArrayRef<coral::MemoryAccess> loads) {
  BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch(),
             *preheader = loop.getLoopPreheader();
  // After the first barrier that follows them, the old values have been stored.
  auto barrier =
      std::find_if(loads.back().inst->getIterator(), header->end(),
                   [](Instruction &inst) { return sass::isBarrier(&inst); });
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
  Value *continues = rebuildStay(present, loop, branch);
  for (const coral::MemoryAccess &load : loads) {
    PHINode *phi = PHINode::Create(load.type, 2, "", header->begin());
    phi->addIncoming(rebuildLoad(first, load, nullptr), preheader);
    phi->addIncoming(rebuildLoad(next, load, continues), latch);
    load.inst->replaceAllUsesWith(phi);
    load.inst->eraseFromParent();
  }
}

/// How many iterations of a loop to load for at once.
static unsigned chooseBatch(const Loop &loop, unsigned bytes) {
  // Beyond these, a loop has enough else in flight or to do.
  constexpr unsigned mostBytes = 32, largestBody = 80;
  if (loop.getNumBlocks() > 1 || hasUnrollTransformation(&loop) & TM_Disable ||
      loop.getHeader()->size() > largestBody || callsOrSynchronizes(loop))
    return 1;
  unsigned factor =
      loop.getHeader()->getParent()->getFnAttributeAsParsedInteger(
          unrollAttribute, 1);
  // Single words need twice the loads to fill the bus.
  return std::min(mostBytes / bytes, factor > 1 ? 2 * factor : 1);
}

/// Moves the loads of an unrolled loop, which is a chain of exiting blocks, to
/// its first block.
static void gatherLoads(Loop &loop) {
  BasicBlock *block = loop.getHeader();
  Rebuilder top(loop, &*block->getFirstInsertionPt(),
                [](PHINode &phi) { return &phi; });
  for (Value *reached = nullptr; block != loop.getLoopLatch();) {
    auto *branch = cast<BranchInst>(block->getTerminator());
    if (!branch->isConditional() ||
        !isPredictable(loop, branch->getCondition(), false))
      return;
    Value *stays = rebuildStay(top, loop, *branch);
    reached = reached ? top.builder.CreateLogicalAnd(reached, stays) : stays;
    block = branch->getSuccessor(!loop.contains(branch->getSuccessor(0)));
    for (const coral::MemoryAccess &load :
         findEarlyLoads(loop, *block, false)) {
      load.inst->replaceAllUsesWith(rebuildLoad(top, load, reached));
      load.inst->eraseFromParent();
    }
  }
}

static void batch(Loop &loop, unsigned count, LoopInfo &loops,
                  DominatorTree &dominators) {
  Function &function = *loop.getHeader()->getParent();
  TargetLibraryInfoImpl libraryImpl(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(libraryImpl);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  TargetTransformInfo costs = getGPUCostModel(function);
  formLCSSARecursively(*loop.getOutermostLoop(), dominators, &loops,
                       &evolution);
  if (UnrollLoop(&loop, {.Count = count, .Force = true}, &loops, &evolution,
                 &dominators, &assumptions, &costs, nullptr,
                 /*PreserveLCSSA=*/true) == LoopUnrollResult::PartiallyUnrolled)
    gatherLoads(loop);
}

bool sass::prefetchLoads(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  bool batched = false;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    BranchInst *branch = getPredictableLatch(*loop);
    if (!branch)
      continue;
    SmallVector<coral::MemoryAccess> loads =
        findEarlyLoads(*loop, *loop->getHeader(), true);
    unsigned bytes = countBytes(loads);
    if (bytes == 0 || bytes > mostPrefetchedBytes)
      continue;
    if (unsigned count = chooseBatch(*loop, bytes); count > 1) {
      batch(*loop, count, loops, dominators);
      batched = true;
    } else {
      prefetch(*loop, *branch, loads);
    }
  }
  return batched;
}
