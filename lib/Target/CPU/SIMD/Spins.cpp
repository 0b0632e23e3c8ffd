//===- Spins.cpp - Loops that may wait for another invocation -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scalar code runs each invocation to its end, so a lock is free again before
// the next wants it. In a gang, the lane that has taken the lock waits for the
// others, which spin on it forever.

#include "Vectorise.h"

#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace coral::cpu {
namespace {

constexpr StringLiteral retryAttribute = "coral-retry";

/// Whether it can see what another invocation does meanwhile.
bool observesOthers(const Instruction &instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) &&
         !instruction.use_empty();
}

bool mayObserveOthers(const CallBase &call, DenseSet<const Function *> &seen) {
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return true;
  return !callee->hasFnAttribute(retryAttribute) &&
         seen.insert(callee).second &&
         any_of(instructions(*callee), [&](const Instruction &instruction) {
           auto *inner = dyn_cast<CallBase>(&instruction);
           return inner ? mayObserveOthers(*inner, seen)
                        : observesOthers(instruction);
         });
}

/// Whether the value can decide a branch of a loop, directly or through a
/// variable.
bool steersLoop(const Instruction &source, const Flow &flow) {
  SetVector<const Instruction *> reached;
  reached.insert(&source);
  for (size_t next = 0; next < reached.size(); ++next) {
    const Instruction *instruction = reached[next];
    unsigned position = flow.positionOf(instruction->getParent());
    if (position == Flow::exit || flow.nodes()[position].loopDepth == 0)
      continue;
    auto access = MemoryAccess::match(const_cast<Instruction &>(*instruction));
    if (instruction->isTerminator() ||
        (access && access->stored && access->getSpace() != GlobalSpace))
      return true;
    for (const User *user : instruction->users())
      reached.insert(cast<Instruction>(user));
  }
  return false;
}

/// Looks through casts, and through the phi that a bounds check leaves.
Value *sourceOf(Value *value, const Loop &loop) {
  if (auto *cast = dyn_cast<BitCastInst>(value))
    return sourceOf(cast->getOperand(0), loop);
  auto *phi = dyn_cast<PHINode>(value);
  if (phi && loop.contains(phi) && phi->getParent() != loop.getHeader() &&
      phi->getNumIncomingValues() == 2)
    for (unsigned i : {0, 1})
      if (isa<Constant>(phi->getIncomingValue(i)))
        return sourceOf(phi->getIncomingValue(1 - i), loop);
  return value;
}

/// The compare-and-swap of a loop that does little else, and that passes it by
/// only for a bounds check. Or null.
AtomicCmpXchgInst *findOnlySwap(const Loop &loop) {
  AtomicCmpXchgInst *swap = nullptr;
  SmallPtrSet<Value *, 2> checks;
  for (BasicBlock *block : loop.blocks()) {
    if (Value *condition = conditionOf(*block);
        condition && !loop.isLoopExiting(block))
      checks.insert(condition);
    for (Instruction &instruction : *block) {
      if (!swap && (swap = dyn_cast<AtomicCmpXchgInst>(&instruction)))
        continue;
      if (isa<CallInst>(instruction)
              ? instruction.mayReadOrWriteMemory()
              : instruction.mayWriteToMemory() && !isa<LoadInst>(instruction))
        return nullptr;
    }
  }
  bool isChecked = checks.size() == 1 && loop.isLoopInvariant(*checks.begin());
  return checks.empty() || isChecked ? swap : nullptr;
}

/// Whether the loop repeats only if `swap` failed, and then expects what it has
/// just seen. So it ends unless another thread keeps writing.
bool retries(const Loop &loop, AtomicCmpXchgInst &swap) {
  auto isOld = [&](Value *value) {
    return match(sourceOf(value, loop), m_ExtractValue<0>(m_Specific(&swap)));
  };
  Value *expected = sourceOf(swap.getCompareOperand(), loop);
  auto *phi = dyn_cast<PHINode>(expected);
  auto *load = dyn_cast<LoadInst>(expected);
  BasicBlock *latch = loop.getLoopLatch();
  bool isFresh =
      phi ? phi->getParent() == loop.getHeader() &&
                isOld(phi->getIncomingValueForBlock(latch))
          : load && loop.contains(load) &&
                load->getPointerOperand() == swap.getPointerOperand();
  Value *condition = conditionOf(*latch);
  if (!isFresh || !condition || !loop.isLoopInvariant(swap.getPointerOperand()))
    return false;

  bool leavesIfTrue = !loop.contains(latch->getTerminator()->getSuccessor(0));
  auto *compare = dyn_cast<ICmpInst>(condition);
  if (!compare)
    return leavesIfTrue && match(sourceOf(condition, loop),
                                 m_ExtractValue<1>(m_Specific(&swap)));
  return compare->getPredicate() ==
             (leavesIfTrue ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE) &&
         any_of(seq(2), [&](int i) {
           return isOld(compare->getOperand(i)) &&
                  sourceOf(compare->getOperand(1 - i), loop) == expected;
         });
}

} // namespace

void outlineRetryLoops(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SmallVector<std::pair<SmallVector<BasicBlock *>, DebugLoc>, 2> found;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    // Nothing may learn what the loop saw, or it could be part of a lock.
    BasicBlock *exit = loop->getUniqueExitBlock();
    if (!loop->isInnermost() || !exit || !exit->phis().empty())
      continue;
    if (AtomicCmpXchgInst *swap = findOnlySwap(*loop);
        swap && retries(*loop, *swap))
      found.emplace_back(loop->getBlocks(), swap->getDebugLoc());
  }
  for (auto &[blocks, location] : found) {
    CodeExtractorAnalysisCache cache(function);
    if (Function *outlined = CodeExtractor(blocks).extractCodeRegion(cache)) {
      outlined->addFnAttr(retryAttribute);
      cast<CallInst>(outlined->user_back())->setDebugLoc(location);
    }
  }
  if (!found.empty())
    Flow::normalise(function);
}

const Instruction *findPossibleSpin(const Flow &flow) {
  DenseSet<const Function *> seen;
  for (const Flow::Node &node : flow.nodes()) {
    for (const Instruction &instruction : *node.block) {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (call ? mayObserveOthers(*call, seen)
               : observesOthers(instruction) && steersLoop(instruction, flow))
        return &instruction;
    }
  }
  return nullptr;
}

} // namespace coral::cpu
