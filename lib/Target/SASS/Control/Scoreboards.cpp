//===- Scoreboards.cpp - Waits for instructions of variable latency -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Choosing the scoreboards is a guess that reads the code from top to bottom.
// Placing the waits is exact whatever was chosen: it follows, along all paths,
// which registers each scoreboard still guards.

#include "Control/Listing.h"

#include "llvm/ADT/STLExtras.h"

#include <bitset>

using namespace coral;
using namespace coral::sass;
using isa::Control;

namespace {

constexpr uint32_t never = UINT32_MAX / 2;

/// The first instructions that depend on one's results, and on its sources.
struct Dependents {
  uint32_t onResults = never, onSources = never;
};

class ScoreboardPicker {
public:
  /// A scoreboard for the instruction at `now`, which is expected to be done at
  /// `doneAt` and is waited for at `neededAt`. Times count instructions.
  uint8_t pick(uint32_t now, uint32_t doneAt, uint32_t neededAt,
               uint8_t avoid = Control::noScoreboard);

private:
  struct Use {
    uint32_t doneAt = 0, neededAt = 0;
  };
  std::array<Use, isa::numScoreboards> uses;
};

/// The registers that each scoreboard guards against any access, and against
/// writes.
struct Pending {
  using Set = std::bitset<Listing::numLocations>;

  /// Returns whether that added anything.
  bool merge(const Pending &other) {
    Pending before = *this;
    for (unsigned board = 0; board < isa::numScoreboards; ++board) {
      results[board] |= other.results[board];
      sources[board] |= other.sources[board];
    }
    return results != before.results || sources != before.sources;
  }

  std::array<Set, isa::numScoreboards> results, sources;
};

} // namespace

uint8_t ScoreboardPicker::pick(uint32_t now, uint32_t doneAt, uint32_t neededAt,
                               uint8_t avoid) {
  // Sharing makes the earlier wait last until both are done.
  auto getCost = [&](const Use &use) -> std::pair<int64_t, int64_t> {
    if (use.neededAt <= now)
      return {0, use.neededAt};
    int64_t delay = use.neededAt < neededAt
                        ? int64_t(doneAt) - std::max(use.neededAt, use.doneAt)
                        : int64_t(use.doneAt) - std::max(neededAt, doneAt);
    bool isWaitedTogether = use.neededAt == neededAt;
    return {isWaitedTogether ? -1 : 1 + std::max<int64_t>(delay, 0),
            std::abs(int64_t(use.neededAt) - neededAt)};
  };
  uint8_t best = avoid == 0;
  for (uint8_t board = 0; board < isa::numScoreboards; ++board)
    if (board != avoid && getCost(uses[board]) < getCost(uses[best]))
      best = board;
  Use &use = uses[best];
  use = use.neededAt <= now ? Use{doneAt, neededAt}
                            : Use{std::max(use.doneAt, doneAt),
                                  std::min(use.neededAt, neededAt)};
  return best;
}

static std::vector<Dependents> findDependents(const Listing &listing) {
  std::vector<Dependents> result(listing.code.size());
  std::array<uint32_t, Listing::numLocations> nextTouch, nextWrite;
  nextTouch.fill(never);
  nextWrite.fill(never);
  // Anything may be written once control has gone elsewhere.
  uint32_t nextJump = never;
  for (uint32_t index = listing.code.size(); index-- > 0;) {
    if (std::optional<uint32_t> target = listing.getBranchTarget(index);
        target || listing.drains(index)) {
      nextJump = index;
    } else if (!listing.fallsThrough(index)) {
      nextJump = never;
      nextWrite.fill(never);
    }
    Dependents &dependents = result[index];
    for (const Listing::Touch &touch : listing.entries[index].touches) {
      if (touch.writes)
        dependents.onResults =
            std::min({dependents.onResults, nextTouch[touch.location],
                      uint32_t(listing.code.size())});
      else if (touch.isLateRead())
        dependents.onSources = std::min(
            {dependents.onSources, nextWrite[touch.location], nextJump});
    }
    for (const Listing::Touch &touch : listing.entries[index].touches) {
      nextTouch[touch.location] = index;
      if (touch.writes)
        nextWrite[touch.location] = index;
    }
  }
  return result;
}

static void chooseScoreboards(Listing &listing) {
  // In instructions, of which a warp issues about one in two cycles.
  constexpr uint32_t globalDelay = 200, readDelay = 6;
  ScoreboardPicker picker;
  for (auto [index, instruction, dependents] :
       llvm::enumerate(listing.code, findDependents(listing))) {
    if (!listing.timing.hasVariableLatency(instruction.opcode))
      continue;
    Control &control = instruction.control;
    bool isGlobal = isa::getProperties(instruction.opcode).space ==
                    isa::MemorySpace::Global;
    uint32_t delay =
        isGlobal ? globalDelay
                 : listing.timing.typicalLatency(instruction.opcode) / 2;
    if (dependents.onResults != never)
      control.writeScoreboard =
          picker.pick(index, index + delay, dependents.onResults);
    // Once the results are there, the sources have been read.
    if (dependents.onSources < dependents.onResults)
      control.readScoreboard =
          picker.pick(index, index + readDelay, dependents.onSources,
                      control.writeScoreboard);
  }
}

/// Adds the waits that an instruction needs, and what it leaves in flight.
static void step(Listing &listing, uint32_t index, Pending &pending) {
  Control &control = listing.code[index].control;
  const auto &touches = listing.entries[index].touches;
  for (unsigned board = 0; board < isa::numScoreboards; ++board) {
    bool waits =
        control.waitMask >> board & 1 ||
        (listing.drains(index) &&
         (pending.results[board].any() || pending.sources[board].any())) ||
        llvm::any_of(touches, [&](const Listing::Touch &touch) {
          return pending.results[board][touch.location] ||
                 (touch.writes && pending.sources[board][touch.location]);
        });
    if (!waits)
      continue;
    control.waitMask |= 1 << board;
    pending.results[board].reset();
    pending.sources[board].reset();
  }
  uint8_t onSources = control.readScoreboard == Control::noScoreboard
                          ? control.writeScoreboard
                          : control.readScoreboard;
  for (const Listing::Touch &touch : touches) {
    if (touch.writes && control.writeScoreboard != Control::noScoreboard)
      pending.results[control.writeScoreboard].set(touch.location);
    if (touch.isLateRead() && onSources != Control::noScoreboard)
      pending.sources[onSources].set(touch.location);
  }
}

void sass::setScoreboards(Listing &listing) {
  chooseScoreboards(listing);
  std::map<uint32_t, Pending> atLabels;
  for (bool changed = true; std::exchange(changed, false);) {
    Pending pending;
    for (uint32_t index = 0; index < listing.code.size(); ++index) {
      if (!listing.entries[index].branchesHere.empty())
        pending.merge(atLabels[index]);
      step(listing, index, pending);
      if (std::optional<uint32_t> target = listing.getBranchTarget(index))
        changed |= atLabels[*target].merge(pending) && *target <= index;
      if (!listing.fallsThrough(index))
        pending = {};
    }
  }
}
