//===- Schedule.cpp - Orders the instructions of each block ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A greedy list scheduler can fill the registers with values that nothing is
// ready to consume. This one starts from an order of low pressure, and lets an
// instruction overtake others only if the rest of that order still fits.

#include "Schedule/Schedule.h"
#include "Schedule/DependenceGraph.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace coral;
using namespace coral::sass;

namespace {

using Order = std::vector<uint32_t>;

/// Follows the pressure and the ready instructions as a block is issued.
class Progress {
public:
  Progress(const Function &function, BlockId id, const Liveness &liveness,
           const DependenceGraph &graph);

  bool isReady(uint32_t node) const { return states[node].waitingFor == 0; }
  bool isIssued(uint32_t node) const { return states[node].issued; }
  /// How the pressure changes if the instruction issues now.
  Pressure getChangeNow(uint32_t node) const;
  /// How it changes if all earlier instructions, and no later one, issue first.
  const Pressure &getChangeInOrder(uint32_t node) const {
    return states[node].changeInOrder;
  }
  void issue(uint32_t node);

  Pressure pressure, peak;
  Order order;

private:
  struct Tracked {
    RegClass regClass;
    bool outlives;
    /// The instructions that read it, in order. The last has not issued.
    SmallVector<uint32_t, 2> users;
    unsigned usersLeft = 0;
  };
  struct State {
    Pressure defs, changeInOrder;
    SmallVector<uint32_t, 6> reads;
    unsigned waitingFor = 0;
    bool issued = false;
  };

  const DependenceGraph &graph;
  std::vector<Tracked> values;
  std::vector<State> states;
};

class LatencyScheduler {
public:
  LatencyScheduler(const Block &block, const DependenceGraph &graph,
                   Progress &progress, const isa::Timing &timing,
                   const Pressure &limits);
  void run();

private:
  /// How far an instruction can move up.
  static constexpr size_t windowSize = 256;

  struct Rank {
    /// The longest path to the end of the block.
    unsigned height = 0;
    /// The cycle at which its sources are expected.
    unsigned readyAt = 0;
    /// Whether it is, or leads to, an instruction of variable latency.
    bool feedsLoad = false;
  };

  unsigned getStart(uint32_t node) const;
  bool fits(uint32_t node, const Pressure &peakBefore, size_t distance) const;
  size_t pick() const;
  void issue(uint32_t node);

  const DependenceGraph &graph;
  Progress &progress;
  const isa::Timing &timing;
  const Pressure &limits;
  std::vector<Rank> ranks;
  Order window;
  unsigned now = 0;
  std::array<unsigned, isa::numPipes> pipeFreeAt{};
};

} // namespace

Progress::Progress(const Function &function, BlockId id,
                   const Liveness &liveness, const DependenceGraph &graph)
    : graph(graph), states(graph.nodes.size()) {
  const Block &block = function.blocks[id];
  llvm::DenseMap<Value, uint32_t> indices;
  auto track = [&](Value value) {
    auto [entry, isNew] = indices.try_emplace(value, values.size());
    if (isNew)
      values.push_back(
          {function.classes[value], liveness.isLiveOut(id, value)});
    return entry->second;
  };
  forEachUse(block.getTerminator(),
             [&](Value value) { values[track(value)].outlives = true; });
  for (auto [node, state] : llvm::enumerate(states)) {
    state.waitingFor = graph.nodes[node].preds.size();
    forEachUse(*graph.nodes[node].inst, [&](Value value) {
      uint32_t index = track(value);
      if (Tracked &tracked = values[index];
          !tracked.outlives &&
          (tracked.users.empty() || tracked.users.back() != node)) {
        tracked.users.push_back(node);
        ++tracked.usersLeft;
        state.reads.push_back(index);
      }
    });
  }
  for (auto [node, state] : llvm::enumerate(states)) {
    forEachDef(*graph.nodes[node].inst, [&](Value value) {
      state.defs[function.classes[value]] +=
          indices.contains(value) || liveness.isLiveOut(id, value);
    });
    state.changeInOrder = state.defs;
  }
  for (const Tracked &tracked : values)
    if (!tracked.users.empty())
      --states[tracked.users.back()].changeInOrder[tracked.regClass];
  for (Value value : liveness.in[id])
    ++pressure[function.classes[value]];
  for (const Inst &phi : block.phis())
    ++pressure[function.classes[phi.operands[0].getValue()]];
  peak = pressure;
}

Pressure Progress::getChangeNow(uint32_t node) const {
  Pressure change = states[node].defs;
  for (uint32_t index : states[node].reads)
    change[values[index].regClass] -= values[index].usersLeft == 1;
  return change;
}

void Progress::issue(uint32_t node) {
  peak.raiseTo(pressure += getChangeNow(node));
  order.push_back(node);
  states[node].issued = true;
  for (auto [succ, latency] : graph.nodes[node].succs)
    --states[succ].waitingFor;
  for (uint32_t index : states[node].reads) {
    Tracked &tracked = values[index];
    if (--tracked.usersLeft == 0 || tracked.users.back() != node)
      continue;
    while (isIssued(tracked.users.back()))
      tracked.users.pop_back();
    --states[tracked.users.back()].changeInOrder[tracked.regClass];
  }
}

//===----------------------------------------------------------------------===//
// Few registers
//===----------------------------------------------------------------------===//

/// Predicates count as registers too: one that does not fit moves to one.
static int weigh(const Pressure &pressure) {
  return pressure[RegClass::Reg] + pressure[RegClass::Pred];
}

/// Issues `root` after whatever it still waits for, and then everything that
/// has become ready and frees registers.
static void issueOnDemand(uint32_t root, const DependenceGraph &graph,
                          Progress &progress) {
  SmallVector<uint32_t> stack = {root}, woken;
  while (!stack.empty()) {
    uint32_t node = stack.back();
    if (progress.isIssued(node)) {
      stack.pop_back();
    } else if (!progress.isReady(node)) {
      for (auto [pred, latency] : llvm::reverse(graph.nodes[node].preds))
        stack.push_back(pred);
    } else {
      for (woken = {node}; !woken.empty();) {
        uint32_t next = woken.pop_back_val();
        if (progress.isIssued(next) || !progress.isReady(next) ||
            (next != node && weigh(progress.getChangeNow(next)) >= 0))
          continue;
        progress.issue(next);
        for (auto [succ, latency] : llvm::reverse(graph.nodes[next].succs))
          woken.push_back(succ);
      }
    }
  }
}

/// The present order, but an instruction that only adds to the pressure waits
/// until another needs it.
static void issueLazily(const DependenceGraph &graph, Progress &progress) {
  for (auto [node, entry] : llvm::enumerate(graph.nodes)) {
    // A load for a later block was put here so that it has time to arrive.
    bool isPrefetch =
        (entry.inst->is(Opcode::LDG) || entry.inst->is(Opcode::LDG_OR_ZERO)) &&
        llvm::none_of(entry.succs,
                      std::mem_fn(&DependenceGraph::Edge::latency));
    if (!progress.isIssued(node) &&
        (entry.inst->hasSideEffects() || isPrefetch ||
         weigh(progress.getChangeNow(node)) <= 0))
      issueOnDemand(node, graph, progress);
  }
  for (uint32_t node = 0; node < graph.nodes.size(); ++node)
    issueOnDemand(node, graph, progress);
}

//===----------------------------------------------------------------------===//
// Short time
//===----------------------------------------------------------------------===//

LatencyScheduler::LatencyScheduler(const Block &block,
                                   const DependenceGraph &graph,
                                   Progress &progress,
                                   const isa::Timing &timing,
                                   const Pressure &limits)
    : graph(graph), progress(progress), timing(timing), limits(limits),
      ranks(graph.nodes.size()) {
  for (size_t node = ranks.size(); node-- > 0;) {
    const Inst &inst = *graph.nodes[node].inst;
    Rank &rank = ranks[node];
    rank.height =
        inst.numResults ? DependenceGraph::getExpectedLatency(inst, timing) : 0;
    rank.feedsLoad = inst.numResults && inst.isMachine() &&
                     timing.hasVariableLatency(inst.opcode);
    if (const Inst &last = block.getTerminator();
        last.pseudo == Pseudo::Branch && inst.isMachine() &&
        llvm::is_contained(inst.results(), last.operands[0].withoutModifiers()))
      rank.height = timing.readAfterWrite(
          {inst.opcode, isa::OperandKind::Pred},
          {Opcode::BRA, isa::OperandKind::Pred, isa::Access::guard});
    for (auto [succ, latency] : graph.nodes[node].succs) {
      rank.height = std::max(rank.height, ranks[succ].height + latency);
      rank.feedsLoad |= latency && ranks[succ].feedsLoad;
    }
  }
}

unsigned LatencyScheduler::getStart(uint32_t node) const {
  const Inst &inst = *graph.nodes[node].inst;
  return std::max({now, ranks[node].readyAt,
                   pipeFreeAt[unsigned(inst.getProperties().pipe)]});
}

bool LatencyScheduler::fits(uint32_t node, const Pressure &peakBefore,
                            size_t distance) const {
  // Arithmetic from far ahead would take the registers that loads need.
  constexpr size_t near = 24;
  Pressure change = progress.getChangeNow(node);
  if (distance > near && !ranks[node].feedsLoad && change[RegClass::Reg] > 0)
    change[RegClass::Reg] += limits[RegClass::Reg] / 4;
  for (auto [added, before, limit] :
       llvm::zip(change.counts, peakBefore.counts, limits.counts))
    if (added > 0 && before + added > limit)
      return false;
  return true;
}

/// The instruction that can start soonest; among those, the most critical.
size_t LatencyScheduler::pick() const {
  size_t best = 0;
  unsigned bestStart = getStart(window[0]);
  Pressure running = progress.pressure, peak = running;
  for (auto [position, node] : llvm::enumerate(window)) {
    if (position > 0 && progress.isReady(node)) {
      unsigned start = getStart(node);
      bool isBetter = start != bestStart
                          ? start < bestStart
                          : ranks[node].height > ranks[window[best]].height;
      if (isBetter && fits(node, peak, position)) {
        best = position;
        bestStart = start;
      }
    }
    peak.raiseTo(running += progress.getChangeInOrder(node));
  }
  return best;
}

void LatencyScheduler::issue(uint32_t node) {
  const Inst &inst = *graph.nodes[node].inst;
  unsigned start = getStart(node);
  now = start + inst.isMachine();
  if (inst.isMachine())
    pipeFreeAt[unsigned(inst.getProperties().pipe)] =
        start + timing.issueInterval(inst.opcode);
  for (auto [succ, latency] : graph.nodes[node].succs)
    ranks[succ].readyAt = std::max(ranks[succ].readyAt, start + latency);
  progress.issue(node);
}

void LatencyScheduler::run() {
  for (uint32_t next = 0; progress.order.size() < ranks.size();) {
    while (next < ranks.size() && window.size() < windowSize)
      window.push_back(next++);
    size_t position = pick();
    issue(window[position]);
    window.erase(window.begin() + position);
  }
}

static void reorder(Block &block, const Order &order) {
  size_t first = block.getNumPhis();
  std::vector<Inst> body;
  body.reserve(order.size());
  for (uint32_t node : order)
    body.push_back(std::move(block.insts[first + node]));
  llvm::move(body, block.insts.begin() + first);
}

void sass::orderForPressure(Function &function, const isa::Timing &timing) {
  Liveness liveness(function);
  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    DependenceGraph graph(function, block, timing);
    Progress present(function, id, liveness, graph), lazy = present;
    for (uint32_t node = 0; node < graph.nodes.size(); ++node)
      present.issue(node);
    issueLazily(graph, lazy);
    if (weigh(lazy.peak) < weigh(present.peak))
      reorder(block, lazy.order);
  }
}

void sass::scheduleForLatency(Function &function, const isa::Timing &timing,
                              const Pressure &limits) {
  Liveness liveness(function);
  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    DependenceGraph graph(function, block, timing);
    Progress progress(function, id, liveness, graph);
    LatencyScheduler(block, graph, progress, timing, limits).run();
    reorder(block, progress.order);
  }
}
