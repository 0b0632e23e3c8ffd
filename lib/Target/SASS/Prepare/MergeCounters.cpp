//===- MergeCounters.cpp - One register for counters that agree -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's unroller gives a loop a new counter, even if the loop has the same one
// already. This runs after splitAddresses, which needs the old one's flags.

#include "Prepare/Prepare.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace coral;

void sass::mergeCounters(Function &function) {
  for (BasicBlock &block : function) {
    // The block that it enters from, its start there, and its step.
    using Key = std::tuple<BasicBlock *, Value *, ConstantInt *>;
    SmallDenseMap<Key, std::pair<PHINode *, Instruction *>> counters;
    for (PHINode &phi : block.phis()) {
      if (phi.getNumIncomingValues() != 2)
        break;
      for (unsigned back : {0, 1}) {
        ConstantInt *step;
        auto *next = dyn_cast<Instruction>(phi.getIncomingValue(back));
        if (!next || !match(next, m_Add(m_Specific(&phi), m_ConstantInt(step))))
          continue;
        auto [found, isNew] = counters.try_emplace(
            {phi.getIncomingBlock(!back), phi.getIncomingValue(!back), step},
            &phi, next);
        if (isNew)
          continue;
        // The two additions are now the same, and are shared later.
        phi.replaceAllUsesWith(found->second.first);
        found->second.second->andIRFlags(next);
      }
    }
  }
}
