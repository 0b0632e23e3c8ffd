//===- Bundles.cpp - Values that share registers --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Allocate/Bundles.h"
#include "IR/ControlFlow.h"
#include "IR/Liveness.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <numeric>

using namespace coral;
using namespace coral::sass;

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

namespace {

/// Collects the moves of one parallel copy.
class CopyBuilder {
public:
  explicit CopyBuilder(Function &function) : function(function) {}

  void add(const Operand &result, const Operand &source) {
    results.push_back(result);
    for (unsigned index = 0; index < result.size; ++index)
      sources.push_back(source.size > 1 ? source.getWord(index) : source);
  }
  /// Gives a tuple of new values that copy the old ones.
  Operand isolate(const Operand &tuple) {
    Operand copy =
        function.createTuple(function.classes[tuple.getValue()], tuple.size);
    add(copy, tuple.withoutModifiers());
    return copy.withModifiersOf(tuple);
  }
  void flush(std::vector<Inst> &code, SourceLine source) {
    if (!results.empty())
      code.emplace_back(Inst::makePseudo(Pseudo::Copy, results, sources))
          .source = source;
    results.clear();
    sources.clear();
  }

private:
  Function &function;
  SmallVector<Operand> results, sources;
};

} // namespace

/// Whether a tuple is an aligned part of the result that defines it.
static bool isInPlace(const Operand &tuple,
                      ArrayRef<const Operand *> definitions) {
  ArrayRef<Value> whole = definitions[tuple.getValue()]->values();
  size_t start = llvm::find(whole, tuple.getValue()) - whole.begin();
  return start % tuple.size == 0 &&
         whole.drop_front(start).take_front(tuple.size) == tuple.values();
}

static void
isolateOperands(Inst &inst, CopyBuilder &copy,
                llvm::function_ref<Operand(const Operand &)> isolate,
                ArrayRef<const Operand *> definitions) {
  // Shared memory takes the expected and the new value as one tuple.
  if (inst.is(Opcode::ATOMS_CAS)) {
    MutableArrayRef<Operand> pair = inst.sources().take_back(2);
    Operand joined = copy.isolate(Operand::of(llvm::to_vector(
        llvm::concat<Value>(pair[0].values(), pair[1].values()))));
    pair[0] = Operand::of(joined.values().take_front(pair[0].size));
    pair[1] = Operand::of(joined.values().take_back(pair[1].size));
    return;
  }
  for (Operand &source : inst.sources())
    if (source.size > 1 && !isInPlace(source, definitions))
      source = isolate(source);
  if (inst.otherwise.isValues())
    inst.otherwise = copy.isolate(inst.otherwise);
}

static void insertCopies(Function &function) {
  std::vector<const Operand *> definitions(function.getNumValues());
  for (const Block &block : function.blocks)
    for (const Inst &inst : block.insts)
      for (const Operand &result : inst.results())
        for (Value value : result.values())
          definitions[value] = &result;

  // The old instructions stay as they are until all blocks are done.
  std::vector<std::vector<Inst>> rewritten(function.blocks.size());
  CopyBuilder copy(function);
  ControlFlow flow(function);
  std::map<BlockId, CopyBuilder> early;
  for (auto [id, block, code] : llvm::enumerate(function.blocks, rewritten)) {
    // Lanes on another path may still need whatever uniform register is free
    // on this one, so such a copy is made before they part.
    auto isolate = [&](const Operand &tuple) {
      if (block.convergent ||
          function.classes[tuple.getValue()] != RegClass::UReg)
        return copy.isolate(tuple);
      BlockId home = id;
      while (home != 0 && !function.blocks[home].convergent)
        home = flow.getDominator(home);
      return early.try_emplace(home, function).first->second.isolate(tuple);
    };
    for (Inst inst : block.insts) {
      if (inst.isPhi()) {
        Operand merged = function.createTuple(
            function.classes[inst.operands[0].getValue()], 1);
        copy.add(std::exchange(inst.operands[0], merged), merged);
      } else {
        copy.flush(code, inst.source);
        isolateOperands(inst, copy, isolate, definitions);
        copy.flush(code, inst.source);
      }
      code.push_back(std::move(inst));
    }
  }
  for (auto [block, code] : llvm::zip(function.blocks, rewritten))
    block.insts = std::move(code);
  for (auto &[id, copies] : early) {
    std::vector<Inst> code, &insts = function.blocks[id].insts;
    auto parting = insts.end() - 1;
    if (function.blocks[id].endsWithCall())
      while (!parting->isPartingCall())
        --parting;
    copies.flush(code, parting->source);
    insts.insert(parting, code.begin(), code.end());
  }

  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    for (BlockId succ : block.succs)
      for (Inst &phi : function.blocks[succ].phis()) {
        Operand outgoing = function.createTuple(
            function.classes[phi.operands[0].getValue()], 1);
        copy.add(
            outgoing,
            std::exchange(phi.sources()[function.blocks[succ].getPredIndex(id)],
                          outgoing));
      }
    std::vector<Inst> code;
    copy.flush(code, block.getTerminator().source);
    block.insertBeforeTerminator(code);
  }
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

namespace {

class Coalescer : public Bundles {
public:
  explicit Coalescer(const Function &function)
      : function(function), flow(function) {}
  void run();

private:
  struct Affinity {
    Value a, b;
    float weight;
  };

  void createBundles();
  void addSegments();
  void addAccumulatorChains();
  void merge(Value a, Value b);

  const Function &function;
  ControlFlow flow;
  std::vector<Value> contents;
  std::vector<Affinity> affinities;
};

} // namespace

void Coalescer::createBundles() {
  constexpr float required = std::numeric_limits<float>::infinity();
  places.resize(function.getNumValues());
  contents.resize(function.getNumValues());
  std::iota(contents.begin(), contents.end(), 0);
  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (const Inst &inst : block.insts) {
      for (const Operand &result : inst.results()) {
        if (!result.isValues())
          continue;
        for (auto [slot, value] : llvm::enumerate(result.values()))
          places[value] = {uint32_t(bundles.size()), uint32_t(slot)};
        Bundle &bundle =
            bundles.emplace_back(Bundle{function.classes[result.getValue()]});
        bundle.slots.resize(result.size);
        llvm::append_range(bundle.members, result.values());
      }
      if (inst.isPhi())
        forEachUse(inst, [&](Value value) {
          affinities.push_back({inst.operands[0].getValue(), value, required});
        });
      if (inst.otherwise.isValues())
        affinities.push_back(
            {inst.operands[0].getValue(), inst.otherwise.getValue(), required});
      if (inst.pseudo != Pseudo::Copy)
        continue;
      const Operand *source = inst.sources().begin();
      forEachDef(inst, [&](Value value) {
        const Operand &from = *source++;
        if (!from.isValues() || from.neg ||
            function.classes[from.getValue()] != function.classes[value])
          return;
        contents[value] = contents[from.getValue()];
        affinities.push_back({value, from.getValue(), flow.getFrequency(id)});
      });
    }
}

void Coalescer::addSegments() {
  Liveness liveness(function);
  // The end of each value's segment in the block at hand, or zero.
  std::vector<uint32_t> ends(function.getNumValues());
  auto close = [&](Value value, uint32_t start) {
    uint32_t end = std::max(std::exchange(ends[value], 0), start + 1);
    auto &segments = bundles[places[value].bundle].slots[places[value].slot];
    if (!segments.empty() && segments.back().end == start)
      segments.back().end = end;
    else
      segments.push_back({start, end, contents[value]});
  };
  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    uint32_t start =
        std::exchange(numPositions, numPositions + 2 * block.insts.size());
    uint32_t position = numPositions;
    for (Value value : liveness.out[id])
      ends[value] = position;
    for (const Inst &inst : llvm::reverse(block.insts)) {
      position -= 2;
      forEachDef(inst, [&](Value value) {
        close(value, inst.isPhi() ? start : position + 1);
      });
      if (!inst.isPhi())
        forEachUse(inst, [&](Value value) {
          ends[value] = std::max(ends[value], position + 1);
        });
    }
    for (Value value : liveness.in[id])
      close(value, start);
  }
}

/// A value that a loop updates several times should stay in its register: the
/// phi's register is free in between, but only for exactly that chain.
void Coalescer::addAccumulatorChains() {
  struct Link {
    Value phi = noIndex, previous = noIndex;
  };
  std::vector<Link> links(function.getNumValues());
  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    if (flow.getLoop(id) == noIndex)
      continue;
    for (const Inst &inst : block.insts) {
      if (inst.isPhi())
        links[inst.operands[0].getValue()].phi = inst.operands[0].getValue();
      if (!inst.isMachine() || !inst.numResults || !inst.operands[0].isValues())
        continue;
      const Operand &result = inst.operands[0];
      for (const Operand &source : inst.sources())
        if (source.size == result.size &&
            function.classes[source.getValue()] ==
                function.classes[result.getValue()])
          if (Value from = contents[source.getValue()];
              links[from].phi != noIndex)
            links[result.getValue()] = {links[from].phi, from};
    }
  }
  for (auto [id, block] : llvm::enumerate(function.blocks))
    for (const Inst &phi : block.phis())
      forEachUse(phi, [&](Value incoming) {
        for (Value value = contents[incoming];
             links[value].phi == phi.operands[0].getValue() &&
             links[value].previous != noIndex;)
          affinities.push_back({value, links[value].previous, 0}),
              value = links[value].previous;
      });
}

using Segments = llvm::SmallVectorImpl<Segment>;

static Segment *findFirstEndingAfter(Segments &segments, uint32_t position) {
  return std::ranges::upper_bound(segments, position, {}, &Segment::end);
}

static bool interfere(Segments &a, Segments &b) {
  if (a.size() < b.size())
    return interfere(b, a);
  return llvm::any_of(b, [&](const Segment &segment) {
    for (Segment *other = findFirstEndingAfter(a, segment.start);
         other != a.end() && other->start < segment.end; ++other)
      if (other->content != segment.content)
        return true;
    return false;
  });
}

static void unite(Segments &into, Segments &from) {
  if (into.size() < from.size())
    into.swap(from);
  for (Segment segment : from) {
    Segment *first = findFirstEndingAfter(into, segment.start), *last = first;
    for (; last != into.end() && last->start < segment.end; ++last)
      segment = {std::min(segment.start, last->start),
                 std::max(segment.end, last->end), segment.content};
    into.insert(into.erase(first, last), segment);
  }
}

void Coalescer::merge(Value a, Value b) {
  auto getSize = [&](Value value) {
    const Bundle &bundle = bundles[places[value].bundle];
    return std::pair(bundle.getWidth(), bundle.members.size());
  };
  if (getSize(a) < getSize(b))
    std::swap(a, b);
  uint32_t target = places[a].bundle, shift = places[a].slot - places[b].slot;
  Bundle &into = bundles[target], &from = bundles[places[b].bundle];
  if (&into == &from || shift >= into.getWidth() || shift % from.getWidth())
    return;
  for (auto [slot, segments] : llvm::enumerate(from.slots))
    if (interfere(into.slots[shift + slot], segments))
      return;
  for (auto [slot, segments] : llvm::enumerate(from.slots))
    unite(into.slots[shift + slot], segments);
  for (Value member : from.members)
    places[member] = {target, places[member].slot + shift};
  into.members.append(from.members);
  from = {};
}

void Coalescer::run() {
  createBundles();
  addSegments();
  addAccumulatorChains();
  std::ranges::stable_sort(affinities, std::greater(), &Affinity::weight);
  for (const Affinity &affinity : affinities)
    merge(affinity.a, affinity.b);
}

Bundles sass::formBundles(Function &function) {
  insertCopies(function);
  Coalescer coalescer(function);
  coalescer.run();
  return std::move(static_cast<Bundles &>(coalescer));
}
