//===- Stalls.cpp - Covers fixed latencies --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each instruction looks back along every path for what it depends on, and adds
// any missing cycles to the instruction before it. Stalls only grow, so what an
// earlier look established still holds.

#include "Control/Listing.h"

#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

/// The largest stall count, which no latency exceeds.
constexpr unsigned longestStall = 15;

class StallSetter {
public:
  explicit StallSetter(Listing &listing);
  void run();

private:
  /// Hashed sets of locations, to pass over unrelated instructions quickly.
  struct Summary {
    uint64_t reads = 0, writes = 0;
  };

  unsigned getLeastDistance(uint32_t earlier, uint32_t later) const;
  unsigned findShortfall(uint32_t earlier, uint32_t later,
                         unsigned distance) const;
  template <typename Fn>
  void forEachPredecessor(uint32_t index, Fn visit) const {
    if (index > 0 && listing.fallsThrough(index - 1))
      visit(index - 1);
    llvm::for_each(listing.entries[index].branchesHere, visit);
  }

  Listing &listing;
  const isa::Timing &timing;
  std::vector<Summary> summaries;
};

} // namespace

StallSetter::StallSetter(Listing &listing)
    : listing(listing), timing(listing.timing), summaries(listing.code.size()) {
  for (auto [entry, summary] : llvm::zip(listing.entries, summaries))
    for (const Listing::Touch &touch : entry.touches)
      (touch.writes ? summary.writes : summary.reads) |= uint64_t(1)
                                                         << touch.location % 61;
}

unsigned StallSetter::getLeastDistance(uint32_t earlier, uint32_t later) const {
  const isa::Instruction &first = listing.code[earlier],
                         &second = listing.code[later];
  unsigned least = 0;
  if (second.control.waitMask &
      (1 << first.control.writeScoreboard | 1 << first.control.readScoreboard))
    least = isa::Timing::scoreboardDelay;
  // The hardware would hold the warp back too, but waste the slot.
  if (isa::getProperties(first.opcode).pipe ==
      isa::getProperties(second.opcode).pipe)
    least = std::max(least, std::min(timing.issueInterval(first.opcode), 2U));
  const Summary &before = summaries[earlier], &after = summaries[later];
  if (!(before.writes & (after.reads | after.writes)) &&
      !(before.reads & after.writes))
    return least;

  bool isVariable = !timing.hasFixedLatency(first.opcode);
  for (const Listing::Touch &a : listing.entries[earlier].touches) {
    if (isVariable && (a.writes || a.isLateRead()))
      continue;
    for (const Listing::Touch &b : listing.entries[later].touches)
      if (a.location == b.location && (a.writes || b.writes))
        least = std::max(
            least, !a.writes  ? timing.writeAfterRead(a.access, b.access)
                   : b.writes ? timing.writeAfterWrite(a.access, b.access)
                              : timing.readAfterWrite(a.access, b.access));
  }
  return least;
}

/// The most cycles that `later` lacks, on the paths through `earlier`, whose
/// own stall is not yet counted in `distance`.
unsigned StallSetter::findShortfall(uint32_t earlier, uint32_t later,
                                    unsigned distance) const {
  distance += listing.code[earlier].control.stall;
  if (distance >= longestStall)
    return 0;
  unsigned shortfall =
      std::max(getLeastDistance(earlier, later), distance) - distance;
  forEachPredecessor(earlier, [&](uint32_t pred) {
    shortfall = std::max(shortfall, findShortfall(pred, later, distance));
  });
  return shortfall;
}

/// A warp that has to wait anyway lets the others go first. So does one that
/// has issued for long: it would starve the warps that are about to start
/// loads.
static void setYields(llvm::MutableArrayRef<isa::Instruction> code) {
  constexpr unsigned leastYieldingStall = 3, longestTurn = 16;
  unsigned turn = 0;
  for (isa::Instruction &instruction : code) {
    isa::Control &control = instruction.control;
    turn += control.stall;
    control.yield =
        control.stall > 11 ||
        ((control.stall >= leastYieldingStall ||
          (turn >= longestTurn && control.stall > 1)) &&
         isa::getProperties(instruction.opcode).pipe != isa::Pipe::Branch);
    if (control.yield)
      turn = 0;
  }
}

void StallSetter::run() {
  for (auto [index, instruction] : llvm::enumerate(listing.code)) {
    // An instruction after a call does not see the callee's.
    instruction.control.stall = listing.drains(index)
                                    ? longestStall
                                    : timing.leastStall(instruction.opcode);
  }
  for (uint32_t index = 0; index < listing.code.size(); ++index)
    forEachPredecessor(index, [&](uint32_t pred) {
      listing.code[pred].control.stall += findShortfall(pred, index, 0);
    });

  setYields(listing.code);
}

void sass::setStalls(Listing &listing) { StallSetter(listing).run(); }
