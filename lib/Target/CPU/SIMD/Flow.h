//===- Flow.h - The order in which a gang visits blocks -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A gang has one program counter, so it visits every block that any lane needs,
// in one fixed order. That order is a tree: a block is followed by those that
// it dominates, except that what follows a loop hangs from the preheader. So a
// loop is one subtree, a subtree that no lane enters can be skipped, and a
// definition still comes before its uses.

#ifndef CORAL_LIB_TARGET_CPU_SIMD_FLOW_H
#define CORAL_LIB_TARGET_CPU_SIMD_FLOW_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"

namespace coral::cpu {

class Flow {
public:
  /// The position of the blocks that only return. They are not visited.
  static constexpr unsigned exit = ~0U;

  struct Node {
    llvm::BasicBlock *block = nullptr;
    unsigned parent = 0;
    /// The position after its subtree.
    unsigned end = 0;
    unsigned loopDepth = 0;
    bool isHeader = false;
    /// Every lane that runs the parent comes here.
    bool isInevitable = false;

    // The rest follows from the branches at which lanes part.
    /// It may run for only some of the lanes of its parent.
    bool isNarrowed = false;
    /// Lanes may arrive by different edges, or in different iterations.
    bool isJoin = false;
    /// It follows a loop that lanes leave in different iterations.
    bool collectsLoop = false;
    /// It lies in such a loop.
    bool inDivergentLoop = false;
    /// It may run while other lanes wait to run something else.
    bool keepsLanesWaiting = false;
  };

  /// Rewrites `function` to have only two-way branches and natural loops, in
  /// LLVM's simplified and loop-closed forms.
  static void normalise(llvm::Function &function);

  /// `function` must be normalised.
  explicit Flow(llvm::Function &function);

  /// Records that lanes may go different ways at the end of a block.
  void partLanesAt(unsigned position);

  llvm::ArrayRef<Node> nodes() const { return order; }
  unsigned positionOf(const llvm::BasicBlock *block) const {
    return positions.lookup_or(block, exit);
  }

private:
  class Parting;

  void findInevitable();

  std::vector<Node> order;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> positions;
};

/// What chooses between two successors of `block`, or null.
llvm::Value *conditionOf(const llvm::BasicBlock &block);

} // namespace coral::cpu

#endif // CORAL_LIB_TARGET_CPU_SIMD_FLOW_H
