//===- KeepCounters.cpp - Let a counter leave its loop as itself ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where a loop ends because its counter has reached a limit, LLVM hands on the
// limit instead. If another exit hands on the counter, the two then meet in a
// third register, which every iteration sets once for each exit.

#include "Passes.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// What equals `limit` on the edge between the blocks; else null.
static Value *findEqual(Value *limit, BasicBlock *from, BasicBlock *to) {
  CmpPredicate predicate;
  Value *other;
  BasicBlock *ifTrue, *ifFalse;
  if (!match(from->getTerminator(),
             m_Br(m_c_ICmp(predicate, m_Specific(limit), m_Value(other)),
                  ifTrue, ifFalse)) ||
      !ICmpInst::isEquality(predicate) || ifTrue == ifFalse)
    return nullptr;
  return to == (predicate == ICmpInst::ICMP_EQ ? ifTrue : ifFalse) ? other
                                                                   : nullptr;
}

PreservedAnalyses coral::keepCounters(Function &function,
                                      FunctionAnalysisManager &analyses) {
  bool changed = false;
  for (Loop *loop :
       analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    auto varies = [&](Value *value) { return !loop->isLoopInvariant(value); };
    SmallVector<Loop::Edge> exits;
    loop->getExitEdges(exits);
    for (auto [from, to] : exits)
      for (PHINode &phi : to->phis()) {
        Value *limit = phi.getIncomingValueForBlock(from);
        // Equal pointers may still belong to different objects.
        if (!phi.getType()->isIntegerTy() || varies(limit) ||
            none_of(phi.incoming_values(), varies))
          continue;
        if (Value *counter = findEqual(limit, from, to);
            counter && varies(counter)) {
          phi.setIncomingValueForBlock(from, counter);
          changed = true;
        }
      }
  }
  return keepCFG(changed);
}
