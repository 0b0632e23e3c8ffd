//===- DependenceGraph.cpp - What must precede what in a block ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Schedule/DependenceGraph.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

DependenceGraph::DependenceGraph(const Function &function, const Block &block,
                                 const isa::Timing &timing)
    : function(function), timing(timing) {
  nodes.reserve(block.insts.size());
  for (const Inst &inst :
       ArrayRef(block.insts).drop_front(block.getNumPhis()).drop_back()) {
    uint32_t node = nodes.size();
    nodes.push_back({&inst});
    addDataEdges(node);
    addMemoryEdges(node);
    addOrderEdges(node);
  }
  addCarriedEdges(block);
}

/// Keeps the next value of a phi after the uses of its present one, so that the
/// two can share a register and the loop needs no copy.
void DependenceGraph::addCarriedEdges(const Block &block) {
  llvm::DenseMap<Value, uint32_t> overwriters;
  for (const Inst &phi : block.phis())
    forEachUse(phi, [&](Value next) {
      auto found = defs.find(next);
      if (found == defs.end())
        return;
      // A guarded result is born as the value that it starts from.
      const Operand &start = nodes[found->second.first].inst->otherwise;
      if (auto earlier = start.isValues()
                             ? defs.find(start.words[found->second.second.part])
                             : defs.end();
          earlier != defs.end())
        found = earlier;
      overwriters[phi.operands[0].getValue()] = found->second.first;
    });
  for (uint32_t node = 0; node < nodes.size() && !overwriters.empty(); ++node)
    forEachUse(*nodes[node].inst, [&](Value value) {
      if (uint32_t overwriter = overwriters.lookup(value); node < overwriter)
        addEdge(node, overwriter);
    });
}

unsigned DependenceGraph::getExpectedLatency(const Inst &inst,
                                             const isa::Timing &timing) {
  // Most global loads miss the first cache.
  constexpr unsigned globalLatency = 300;
  if (!inst.isMachine())
    return 0;
  return inst.getProperties().space == isa::MemorySpace::Global
             ? globalLatency
             : timing.typicalLatency(inst.opcode);
}

void DependenceGraph::addEdge(uint32_t from, uint32_t to, unsigned latency) {
  if (from == noIndex || from == to)
    return;
  auto &succs = nodes[from].succs;
  if (!succs.empty() && succs.back().node == to &&
      succs.back().latency >= latency)
    return;
  succs.push_back({to, latency});
  nodes[to].preds.push_back({from, latency});
}

void DependenceGraph::addDataEdges(uint32_t node) {
  const Inst &inst = *nodes[node].inst;
  auto read = [&](const Operand &operand, unsigned position) {
    for (auto [part, value] : llvm::enumerate(operand.values())) {
      auto found = defs.find(value);
      if (found == defs.end())
        continue;
      auto [from, write] = found->second;
      const Inst &def = *nodes[from].inst;
      bool isFixed = def.isMachine() && inst.isMachine() &&
                     !timing.hasVariableLatency(def.opcode);
      addEdge(from, node,
              isFixed ? timing.readAfterWrite(write, {inst.opcode, write.kind,
                                                      position, unsigned(part)})
                      : getExpectedLatency(def, timing));
    }
  };
  for (unsigned position = inst.numResults; position < inst.operands.size();
       ++position)
    read(inst.operands[position], position);
  read(inst.guard, isa::Access::guard);
  read(inst.otherwise, 0);

  for (auto [position, result] : llvm::enumerate(inst.results()))
    for (auto [part, value] : llvm::enumerate(result.values()))
      defs[value] = {node,
                     {inst.opcode, getOperandKind(function.classes[value]),
                      unsigned(position), unsigned(part)}};
}

static bool mayOverlap(const Inst &a, const Inst &b) {
  if (a.object && b.object && a.object != b.object)
    return false;
  unsigned atA = a.getAddressOperand(), atB = b.getAddressOperand();
  if (atA == noIndex || atB == noIndex || a.operands[atA] != b.operands[atB] ||
      a.operands[atA + 1] != b.operands[atB + 1])
    return true;
  auto getBytes = [](const Inst &inst) {
    return 4 * int32_t(inst.getWidth(
                   inst.getProperties().writes ? inst.operands.size() - 1 : 0));
  };
  int32_t distance =
      b.operands[atB + 2].words[0] - a.operands[atA + 2].words[0];
  return distance < getBytes(a) && -distance < getBytes(b);
}

void DependenceGraph::flush(History &history, uint32_t node) {
  for (uint32_t earlier : llvm::concat<uint32_t>(history.reads, history.writes))
    addEdge(earlier, node);
  addEdge(history.floor, node);
  history = {.floor = node};
}

void DependenceGraph::addMemoryEdges(uint32_t node) {
  // Keeps the search for overlaps linear.
  constexpr size_t longestHistory = 192;
  const Inst &inst = *nodes[node].inst;
  if (!inst.isMachine() || inst.isPure())
    return;
  const isa::Properties &properties = inst.getProperties();
  if (!properties.reads && !properties.writes)
    return;
  History &history = properties.space == isa::MemorySpace::Global   ? global
                     : properties.space == isa::MemorySpace::Shared ? shared
                                                                    : local;
  bool writes = properties.writes || inst.ordered;
  if (writes && history.reads.size() + history.writes.size() > longestHistory)
    return flush(history, node);
  addEdge(history.floor, node);
  auto follow = [&](ArrayRef<uint32_t> accesses) {
    for (uint32_t earlier : accesses)
      if (mayOverlap(*nodes[earlier].inst, inst))
        addEdge(earlier, node);
  };
  follow(history.writes);
  if (writes)
    follow(history.reads);
  (writes ? history.writes : history.reads).push_back(node);
}

void DependenceGraph::addOrderEdges(uint32_t node) {
  const Inst &inst = *nodes[node].inst;
  addEdge(lastCall, node);
  if (inst.pseudo == Pseudo::Call || inst.pseudo == Pseudo::Arguments) {
    for (uint32_t earlier = lastCall + 1; earlier < node; ++earlier)
      addEdge(earlier, node);
    lastCall = node;
    return;
  }
  // Lanes that have exited must not touch memory, read-only memory included.
  if (inst.isMachine() && !inst.is(Opcode::ULDC) &&
      (inst.getProperties().reads || inst.getProperties().writes))
    addEdge(lastExit, node);
  if (inst.is(Opcode::EXIT))
    lastExit = node;
  bool isFence = inst.hasSideEffects() &&
                 !(inst.isMachine() && inst.getProperties().writes);
  if (isFence) {
    flush(global, node);
    flush(shared, node);
  }
  if (isFence || (inst.isMachine() && inst.getProperties().isConvergent))
    addEdge(std::exchange(lastInWarpOrder, node), node);
}
