//===- DependenceGraph.h - What must precede what in a block --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_SCHEDULE_DEPENDENCEGRAPH_H
#define CORAL_LIB_TARGET_SASS_SCHEDULE_DEPENDENCEGRAPH_H

#include "IR/MachineIR.h"

#include "llvm/ADT/DenseMap.h"

namespace coral::sass {

/// The instructions between a block's phis and its terminator, numbered in
/// their present order.
class DependenceGraph {
public:
  struct Edge {
    uint32_t node;
    /// The cycles that the later instruction is expected to wait.
    uint32_t latency;
  };
  struct Node {
    const Inst *inst;
    SmallVector<Edge, 4> preds;
    SmallVector<Edge, 4> succs;
  };

  DependenceGraph(const Function &function, const Block &block,
                  const isa::Timing &timing);

  /// The expected cycles from the issue of an instruction to a use of its
  /// result by an unknown reader.
  static unsigned getExpectedLatency(const Inst &inst,
                                     const isa::Timing &timing);

  std::vector<Node> nodes;

private:
  /// The accesses to one memory space since the last one that follows them all.
  struct History {
    SmallVector<uint32_t> reads, writes;
    uint32_t floor = noIndex;
  };

  void addEdge(uint32_t from, uint32_t to, unsigned latency = 0);
  void addDataEdges(uint32_t node);
  void addMemoryEdges(uint32_t node);
  void addOrderEdges(uint32_t node);
  void addCarriedEdges(const Block &block);
  void flush(History &history, uint32_t node);

  const Function &function;
  const isa::Timing &timing;
  llvm::DenseMap<Value, std::pair<uint32_t, isa::Access>> defs;
  History global, shared, local;
  uint32_t lastInWarpOrder = noIndex, lastCall = noIndex, lastExit = noIndex;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_SCHEDULE_DEPENDENCEGRAPH_H
