//===- ControlFlow.h - Dominators and loops -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_IR_CONTROLFLOW_H
#define CORAL_LIB_TARGET_SASS_IR_CONTROLFLOW_H

#include "IR/MachineIR.h"

namespace coral::sass {

/// Dominators and natural loops. Blocks are in reverse post-order and the graph
/// is reducible, so each takes one pass. A loop is named by its header.
class ControlFlow {
public:
  explicit ControlFlow(const Function &function);

  BlockId getDominator(BlockId block) const { return dominators[block]; }
  bool dominates(BlockId a, BlockId b) const {
    return enter[a] <= enter[b] && enter[b] < enter[a] + subtreeSize[a];
  }

  /// The innermost loop around a block, or noIndex.
  BlockId getLoop(BlockId block) const { return loops[block]; }
  BlockId getParentLoop(BlockId header) const { return parents[header]; }
  bool isHeader(BlockId block) const { return loops[block] == block; }
  /// noIndex stands for the whole function.
  bool contains(BlockId header, BlockId block) const;
  /// The block from which a loop is entered.
  BlockId getPreheader(BlockId header) const { return dominators[header]; }

  /// A guess at how often a block runs, relative to the entry.
  float getFrequency(BlockId block) const { return frequencies[block]; }

private:
  void findDominators(const Function &function);
  void findLoops(const Function &function);

  std::vector<BlockId> dominators, loops, parents;
  /// Each block's place in a preorder walk of the dominator tree.
  std::vector<uint32_t> enter, subtreeSize;
  std::vector<float> frequencies;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_IR_CONTROLFLOW_H
