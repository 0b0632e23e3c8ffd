//===- Assign.cpp - Gives each bundle its registers -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Live ranges are never split, so the order of the bundles decides how tightly
// they pack. A few orders are tried, the most comfortable first.

#include "Allocate/Allocate.h"
#include "Allocate/Bundles.h"
#include "IR/ControlFlow.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

struct Strategy {
  /// Whether wide bundles go before narrow ones among the short, and the long.
  bool wideShortFirst, wideLongFirst;
  /// Whether to spend spare registers on avoiding stalls.
  bool comfortable;
};

class Assigner {
public:
  Assigner(const Function &function, const Bundles &bundles, unsigned budget);
  Allocation run(Strategy strategy);

private:
  /// Positions for which a memory instruction is assumed to hold its sources.
  static constexpr uint32_t readWindow = 24;
  /// A bundle that spans more positions than this counts as long.
  static constexpr uint32_t longSpan = 400;

  struct Rival {
    Value own, other;
    float weight;
  };
  struct Info {
    uint32_t start = noIndex, end = 0;
    bool crossesBlocks = false;
    /// Values that are read at the same time, and should be in the other bank.
    SmallVector<Rival, 0> rivals;
    /// An own value and another that meet in a copy, but not in one move.
    SmallVector<std::pair<Value, Value>, 0> crossings;
    /// Where a memory instruction reads a slot, some time after it issues.
    SmallVector<std::pair<uint32_t, uint32_t>, 0> lateReads;
  };
  struct Register {
    llvm::BitVector busy, beingRead;
  };

  void noteRivals(const Inst &inst, const Inst *previous, float weight);
  void noteCrossings(const Inst &copy);
  std::vector<uint32_t> getOrder(Strategy strategy) const;
  Register &getRegister(RegClass regClass, unsigned number);
  bool isFree(const Bundle &bundle, unsigned first);
  std::array<float, 2> getBankCosts(uint32_t index) const;
  unsigned choose(uint32_t index, bool comfortable);
  void place(uint32_t index, unsigned first);

  const Function &function;
  const Bundles &bundles;
  unsigned budget;
  bool hasStack;
  std::vector<Info> infos;
  std::array<std::vector<Register>, numRegClasses> files;
  std::vector<bool> placed;
  Allocation result;
};

} // namespace

Assigner::Assigner(const Function &function, const Bundles &bundles,
                   unsigned budget)
    : function(function), bundles(bundles), budget(budget),
      hasStack(function.needsStackPointer()), infos(bundles.bundles.size()) {
  ControlFlow flow(function);
  std::vector<uint32_t> blockEnds;
  uint32_t position = 0;
  for (auto [id, block] : llvm::enumerate(function.blocks)) {
    const Inst *previous = nullptr;
    for (const Inst &inst : block.insts) {
      position += 2;
      if (inst.pseudo == Pseudo::Copy)
        noteCrossings(inst);
      if (!inst.isMachine())
        continue;
      noteRivals(inst, std::exchange(previous, &inst), flow.getFrequency(id));
      if (isa::Pipe pipe = inst.getProperties().pipe;
          pipe == isa::Pipe::Memory || pipe == isa::Pipe::Slow)
        for (const Operand &source : inst.sources())
          for (Value value : source.values())
            infos[bundles.places[value].bundle].lateReads.emplace_back(
                bundles.places[value].slot, position);
    }
    blockEnds.push_back(position);
  }
  for (auto [bundle, info] : llvm::zip(bundles.bundles, infos)) {
    for (const auto &segments : bundle.slots) {
      info.start = std::min(info.start, segments.front().start);
      info.end = std::max(info.end, segments.back().end);
    }
    info.crossesBlocks =
        info.end && *std::ranges::upper_bound(blockEnds, info.start) < info.end;
  }
}

/// Each bank delivers one operand a cycle. One that the previous instruction
/// read in the same place comes from the reuse cache instead.
void Assigner::noteRivals(const Inst &inst, const Inst *previous,
                          float weight) {
  SmallVector<Value, 3> read;
  for (auto [index, source] : llvm::enumerate(inst.sources()))
    if (source.size == 1 &&
        function.classes[source.getValue()] == RegClass::Reg &&
        !(previous && index < previous->sources().size() &&
          previous->sources()[index].values() == source.values()))
      read.push_back(source.getValue());
  // The other pipes take two cycles anyway, which is enough for two operands.
  if (inst.getProperties().pipe != isa::Pipe::FMA && read.size() < 3)
    return;
  for (Value own : read)
    for (Value other : read)
      if (own != other)
        infos[bundles.places[own].bundle].rivals.push_back(
            {own, other, weight / float(read.size() * read.size())});
}

/// A tuple that takes the registers of its own sources in another order needs
/// swaps, which take three dependent instructions each.
void Assigner::noteCrossings(const Inst &copy) {
  constexpr size_t widestTuple = 4;
  SmallVector<Value, widestTuple> to, from;
  forEachDef(copy, [&](Value value) { to.push_back(value); });
  forEachUse(copy, [&](Value value) { from.push_back(value); });
  if (to.size() != from.size() || to.size() > widestTuple)
    return;
  for (auto [result, own] : llvm::zip(to, from))
    for (Value other : from)
      if (other != own) {
        infos[bundles.places[result].bundle].crossings.emplace_back(result,
                                                                    other);
        infos[bundles.places[other].bundle].crossings.emplace_back(other,
                                                                   result);
      }
}

std::vector<uint32_t> Assigner::getOrder(Strategy strategy) const {
  std::vector<uint32_t> order;
  for (auto [index, bundle] : llvm::enumerate(bundles.bundles))
    if (!bundle.members.empty())
      order.push_back(index);
  std::ranges::stable_sort(order, {}, [&](uint32_t index) {
    const Info &info = infos[index];
    int width = bundles.bundles[index].getWidth();
    int64_t span = info.end - info.start;
    if (!strategy.wideLongFirst)
      return std::tuple(strategy.wideShortFirst ? -width : 0, 0,
                        int64_t(info.start));
    if (info.crossesBlocks || span > longSpan)
      return std::tuple(0, -width, info.crossesBlocks ? -span : info.start);
    return std::tuple(1, strategy.wideShortFirst ? -width : 0,
                      int64_t(info.start));
  });
  return order;
}

Assigner::Register &Assigner::getRegister(RegClass regClass, unsigned number) {
  std::vector<Register> &file = files[unsigned(regClass)];
  if (number >= file.size()) {
    llvm::BitVector empty(bundles.numPositions + readWindow);
    file.resize(number + 1, {empty, empty});
  }
  return file[number];
}

bool Assigner::isFree(const Bundle &bundle, unsigned first) {
  for (auto [slot, segments] : llvm::enumerate(bundle.slots)) {
    if (hasStack && bundle.regClass == RegClass::Reg &&
        first + slot == stackRegister)
      return false;
    const llvm::BitVector &busy =
        getRegister(bundle.regClass, first + slot).busy;
    for (const Segment &segment : segments)
      if (busy.find_first_in(segment.start, segment.end) >= 0)
        return false;
  }
  return true;
}

/// The cost of an even and of an odd register for a bundle of one.
std::array<float, 2> Assigner::getBankCosts(uint32_t index) const {
  std::array<float, 2> costs{};
  for (auto [own, other, weight] : infos[index].rivals) {
    auto [bundle, slot] = bundles.places[other];
    if (placed[bundle] || bundles.bundles[bundle].getWidth() > 1)
      costs[(placed[bundle] ? result.registers[other] : slot) % 2] += weight;
  }
  return {costs[0] > costs[1] ? 4.0F : 0, costs[1] > costs[0] ? 4.0F : 0};
}

unsigned Assigner::choose(uint32_t index, bool comfortable) {
  const Bundle &bundle = bundles.bundles[index];
  unsigned width = bundle.getWidth();
  uint32_t start = infos[index].start;
  bool isVector = bundle.regClass == RegClass::Reg;
  std::array<float, 2> bankCosts =
      comfortable && width == 1 ? getBankCosts(index) : std::array<float, 2>();
  // Past this, the first free register is taken, whatever it costs.
  unsigned range = !isVector     ? 0
                   : comfortable ? budget
                                 : result.counts[RegClass::Reg];

  unsigned best = noIndex;
  float bestCost = 0;
  for (unsigned first = 0;
       best == noIndex || (bestCost > 0 && first + width <= range);
       first += width) {
    if (!isFree(bundle, first))
      continue;
    float cost = bankCosts[first % 2];
    for (unsigned slot = 0; comfortable && slot < width; ++slot)
      cost += getRegister(bundle.regClass, first + slot).beingRead[start]
                  ? 2.0F / float(width)
                  : 0;
    if (comfortable && !infos[index].lateReads.empty()) {
      auto [slot, position] = infos[index].lateReads.back();
      cost += getRegister(bundle.regClass, first + slot)
                          .busy.find_first_in(position - 1,
                                              position + readWindow) >= 0
                  ? 2
                  : 0;
    }
    for (auto [own, other] : infos[index].crossings)
      cost +=
          comfortable && placed[bundles.places[other].bundle] &&
                  result.registers[other] == first + bundles.places[own].slot
              ? 2
              : 0;
    // A narrow bundle fills a gap before it breaks up a wider one.
    if (width < 4 && !getRegister(bundle.regClass, first ^ width).busy[start])
      cost += 1;
    if (best == noIndex || cost < bestCost)
      std::tie(best, bestCost) = std::pair(first, cost);
  }
  return best;
}

void Assigner::place(uint32_t index, unsigned first) {
  const Bundle &bundle = bundles.bundles[index];
  for (auto [slot, segments] : llvm::enumerate(bundle.slots))
    for (const Segment &segment : segments)
      getRegister(bundle.regClass, first + slot)
          .busy.set(segment.start, segment.end);
  for (auto [slot, position] : infos[index].lateReads)
    getRegister(bundle.regClass, first + slot)
        .beingRead.set(position, position + readWindow);
  for (Value member : bundle.members)
    result.registers[member] = first + bundles.places[member].slot;
  result.counts[bundle.regClass] =
      std::max<int>(result.counts[bundle.regClass], first + bundle.getWidth());
  placed[index] = true;
}

Allocation Assigner::run(Strategy strategy) {
  files = {};
  placed.assign(infos.size(), false);
  result = {std::vector<uint8_t>(function.getNumValues())};
  result.counts[RegClass::Reg] = hasStack ? stackRegister + 1 : 0;
  for (uint32_t index : getOrder(strategy))
    place(index, choose(index, strategy.comfortable));
  return std::move(result);
}

Allocation sass::allocateRegisters(Function &function, unsigned budget) {
  constexpr Strategy strategies[] = {
      {true, true, true},    {false, false, true}, {true, true, false},
      {false, false, false}, {true, false, false}, {false, true, false}};
  Bundles bundles = formBundles(function);
  Assigner assigner(function, bundles, budget);
  std::optional<Allocation> best;
  for (Strategy strategy : strategies) {
    Allocation allocation = assigner.run(strategy);
    if (!best || allocation.counts[RegClass::Reg] < best->counts[RegClass::Reg])
      best = std::move(allocation);
    if (best->counts[RegClass::Reg] <= int(budget))
      break;
  }
  return std::move(*best);
}
