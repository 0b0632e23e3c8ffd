//===- ControlFlow.cpp - Dominators and loops -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/ControlFlow.h"

#include <cmath>

using namespace coral::sass;

ControlFlow::ControlFlow(const Function &function) {
  findDominators(function);
  findLoops(function);
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    int depth = 0;
    for (BlockId loop = loops[id]; loop != noIndex && depth < 12;
         loop = parents[loop])
      ++depth;
    frequencies.push_back(
        std::ldexp(1.0F, 3 * depth - (function.blocks[id].cold ? 10 : 0)));
  }
}

void ControlFlow::findDominators(const Function &function) {
  BlockId count = function.blocks.size();
  dominators.assign(count, noIndex);
  for (BlockId id = 1; id < count; ++id)
    for (BlockId pred : function.blocks[id].preds) {
      if (pred >= id)
        continue;
      BlockId &common = dominators[id];
      if (common == noIndex)
        common = pred;
      while (common != pred) {
        BlockId &later = common > pred ? common : pred;
        later = dominators[later];
      }
    }

  subtreeSize.assign(count, 1);
  for (BlockId id = count; --id > 0;)
    subtreeSize[dominators[id]] += subtreeSize[id];
  enter.assign(count, 0);
  std::vector<uint32_t> nextChild(count, 1);
  for (BlockId id = 1; id < count; ++id) {
    enter[id] = nextChild[dominators[id]];
    nextChild[dominators[id]] += subtreeSize[id];
    nextChild[id] = enter[id] + 1;
  }
}

void ControlFlow::findLoops(const Function &function) {
  loops.assign(function.blocks.size(), noIndex);
  parents = loops;
  // Inner loops have later headers, so they are complete when an outer one
  // meets them.
  for (BlockId header = function.blocks.size(); header-- > 0;) {
    SmallVector<BlockId> pending;
    for (BlockId pred : function.blocks[header].preds)
      if (pred >= header)
        pending.push_back(pred);
    if (!pending.empty())
      loops[header] = header;
    while (!pending.empty()) {
      BlockId block = pending.pop_back_val();
      if (loops[block] == noIndex) {
        loops[block] = header;
      } else {
        for (block = loops[block]; parents[block] != noIndex;)
          block = parents[block];
        if (block == header)
          continue;
        parents[block] = header;
      }
      llvm::append_range(pending, function.blocks[block].preds);
    }
  }
}

bool ControlFlow::contains(BlockId header, BlockId block) const {
  BlockId loop = loops[block];
  while (loop != header && loop != noIndex)
    loop = parents[loop];
  return loop == header;
}
