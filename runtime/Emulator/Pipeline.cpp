//===- Pipeline.cpp - Checks stall counts and scoreboards -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Pipeline.h"

#include <algorithm>

namespace coral::emu {
namespace {

/// No fixed latency is longer.
constexpr unsigned horizon = 16;

/// The dependence between two instructions that needs the most cycles.
struct Dependence {
  unsigned cycles = 0;
  std::string_view name;
  const Use *use = nullptr;
};

void forEachCommon(const Uses &first, const Uses &second, auto action) {
  if (first.summary & second.summary)
    for (const Use &one : first.list)
      for (const Use &other : second.list)
        if (one.isSameAs(other))
          action(one, other);
}

/// An instruction with a variable latency reads its vector registers late, and
/// all else at issue.
bool isReadLate(const Op &op, const Use &use) {
  return op.hasVariableLatency && use.access.kind == OperandKind::Reg;
}

/// An atomic's predicate follows from its address, so it is there once the
/// sources have been read.
bool isKnownEarly(const Op &op, const Use &result) {
  return op.properties->writes && result.access.kind == OperandKind::Pred;
}

Dependence findDependence(const isa::Timing &timing, const Op &earlier,
                          const Op &later) {
  Dependence worst;
  auto consider = [&](unsigned cycles, std::string_view name, const Use &use) {
    if (cycles > worst.cycles)
      worst = {cycles, name, &use};
  };
  if (earlier.hasFixedLatency) {
    forEachCommon(earlier.writes, later.reads, [&](auto &write, auto &read) {
      consider(timing.readAfterWrite(write.access, read.access),
               "read after write", read);
    });
    forEachCommon(earlier.writes, later.writes, [&](auto &first, auto &second) {
      consider(timing.writeAfterWrite(first.access, second.access),
               "write after write", second);
    });
  }
  forEachCommon(earlier.reads, later.writes, [&](auto &read, auto &write) {
    if (earlier.hasFixedLatency || !isReadLate(earlier, read))
      consider(timing.writeAfterRead(read.access, write.access),
               "write after read", write);
  });
  return worst;
}

unsigned getNeededCycles(const isa::Timing &timing, const Op &earlier,
                         const Op &later) {
  size_t above = (later.address - earlier.address) / isa::instructionBytes;
  if (above >= later.knownDistances.size())
    return findDependence(timing, earlier, later).cycles;
  uint8_t &known = later.knownDistances[above];
  if (!known)
    known = findDependence(timing, earlier, later).cycles + 1;
  return known - 1;
}

/// Instructions in one queue keep their order, so a wait for one also covers
/// those before it. ptxas relies on exactly these queues.
enum class Queue : uint8_t {
  None,
  Slow,
  Slow64,
  F64,
  Shared,
  Memory,
  Special,
  Reduce
};
constexpr unsigned numQueues = unsigned(Queue::Reduce) + 1;

Queue getSourceQueue(const Op &op) {
  if (op.properties->pipe == isa::Pipe::F64 && op.hasVariableLatency)
    return Queue::F64;
  if (op.properties->pipe == isa::Pipe::Slow)
    return std::ranges::max(op.widths) > 1 ? Queue::Slow64 : Queue::Slow;
  if (op.getOpcode() == Opcode::REDUX && op.chip->sm < 90)
    return Queue::Reduce;
  bool isAccess = op.properties->pipe == isa::Pipe::Memory &&
                  op.properties->space != isa::MemorySpace::None;
  return isAccess || op.getOpcode() == Opcode::SHFL ? Queue::Memory
                                                    : Queue::None;
}

Queue getResultQueue(const Op &op) {
  if (op.properties->pipe == isa::Pipe::Slow ||
      op.properties->pipe == isa::Pipe::F64)
    return getSourceQueue(op);
  if (op.getOpcode() == Opcode::SHFL ||
      op.properties->space == isa::MemorySpace::Shared)
    return Queue::Shared;
  if (op.getOpcode() == Opcode::S2UR)
    return Queue::Special;
  return op.getOpcode() == Opcode::REDUX ? Queue::Reduce : Queue::None;
}

bool areOrdered(Queue first, Queue second) {
  return first == second && first != Queue::None;
}

/// A BAR without DEFER_BLOCKING holds the warp until the accesses before
/// it have read their sources.
bool awaitsAccesses(const Op &op) {
  return (op.getOpcode() == Opcode::BAR || op.getOpcode() == Opcode::BAR_RED) &&
         op.chip->sm < 80;
}

bool sets(const Op &op, unsigned waitMask) {
  const isa::Control &control = op.getControl();
  return (1U << control.writeScoreboard | 1U << control.readScoreboard) &
         waitMask;
}

} // namespace

/// Ends what a wait covers, which is all but the `spared` latest setters.
void Pipeline::retire(unsigned scoreboard, unsigned spared) {
  // The lanes in which each queue has got past the entry at hand.
  std::array<Mask, numQueues> written{}, read{};
  for (auto entry = inFlight.rbegin(); entry != inFlight.rend(); ++entry) {
    const isa::Control &control = entry->op->getControl();
    Mask hasWritten =
        control.writeScoreboard == scoreboard ? entry->writing : 0;
    Mask hasRead = control.readScoreboard == scoreboard ? entry->reading : 0;
    if ((hasWritten || hasRead) && spared) {
      --spared;
      continue;
    }
    if (Queue queue = getResultQueue(*entry->op); queue != Queue::None)
      hasWritten = written[unsigned(queue)] |= hasWritten;
    hasRead |= hasWritten;
    if (Queue queue = getSourceQueue(*entry->op); queue != Queue::None)
      hasRead = read[unsigned(queue)] |= hasRead;
    entry->writing &= ~hasWritten;
    entry->reading &= ~hasRead;
  }
}

void Pipeline::summarize() {
  std::erase_if(inFlight, [](const InFlight &entry) {
    return !entry.reading && !entry.writing;
  });
  pendingReads = pendingWrites = 0;
  for (const InFlight &entry : inFlight) {
    pendingReads |= entry.reading ? entry.op->reads.summary : 0;
    pendingWrites |= entry.writing ? entry.op->writes.summary : 0;
  }
}

std::optional<Hazard> Pipeline::wait(const Op &op) {
  unsigned waitMask = op.getControl().waitMask;
  bool counts = op.getOpcode() == Opcode::DEPBAR;
  const isa::OperandList &operands = op.instruction.operands;
  if (counts)
    waitMask |= operands[2].value;
  else if (!waitMask)
    return std::nullopt;

  for (const Recent &entry : recent)
    if (now - entry.time < isa::Timing::scoreboardDelay &&
        sets(*entry.op, op.getControl().waitMask))
      return Hazard{"scoreboard set-up",
                    "a wait must issue 2 cycles after the scoreboard is set",
                    entry.op};
  for (unsigned i = 0; i < isa::numScoreboards; ++i)
    if (waitMask >> i & 1)
      retire(i, 0);
  if (counts)
    retire(operands[0].value, operands[1].value);
  summarize();
  return std::nullopt;
}

std::optional<Hazard> Pipeline::checkStalls(const Op &op, Mask lanes) const {
  for (const Recent &entry : recent) {
    uint64_t passed = now - entry.time;
    if (passed >= getNeededCycles(*timing, *entry.op, op))
      continue;
    // A guard is read in the lanes that it then switches off, too.
    Dependence dependence = findDependence(*timing, *entry.op, op);
    bool isGuard = dependence.use->access.operand == isa::Access::guard;
    if (entry.lanes & (isGuard ? allLanes : lanes))
      return Hazard{dependence.name,
                    dependence.use->getName() + " needs " +
                        std::to_string(dependence.cycles) +
                        " cycles, but the stalls add up to " +
                        std::to_string(passed),
                    entry.op};
  }
  return std::nullopt;
}

std::optional<Hazard> Pipeline::checkInFlight(const Op &op, Mask lanes) const {
  std::optional<Hazard> hazard;
  for (const InFlight &entry : inFlight) {
    const Op &earlier = *entry.op;
    auto check = [&](std::string_view name, const Use &use, Mask pending) {
      bool isGuard = use.access.operand == isa::Access::guard;
      if (!hazard && pending & entry.lanes & (isGuard ? allLanes : lanes))
        hazard = {name, use.getName() + " is not covered by a scoreboard wait",
                  &earlier};
    };
    auto getPending = [&](const Use &result) {
      return isKnownEarly(earlier, result) ? entry.reading : entry.writing;
    };
    forEachCommon(earlier.writes, op.reads, [&](auto &write, auto &read) {
      check("read after write", read, getPending(write));
    });
    forEachCommon(earlier.writes, op.writes, [&](auto &first, auto &second) {
      if (!areOrdered(getResultQueue(earlier), getResultQueue(op)))
        check("write after write", second, getPending(first));
    });
    forEachCommon(earlier.reads, op.writes, [&](auto &read, auto &write) {
      if (isReadLate(earlier, read) &&
          !areOrdered(getSourceQueue(earlier), getSourceQueue(op)))
        check("write after read", write, entry.reading);
    });
  }
  return hazard;
}

/// An entry lasts until the next read in its slot and bank, and does not see
/// writes.
std::optional<Hazard> Pipeline::updateReuseCaches(const Op &op, Mask lanes) {
  for (auto [slot, number, keeps] : op.cachedReads) {
    CacheEntry &entry = caches[slot][number % caches[slot].size()];
    if (entry.owner && entry.number == number && entry.isStale && lanes)
      return Hazard{"stale reuse",
                    "R" + std::to_string(number) +
                        " has changed since it entered the reuse cache",
                    entry.owner};
    entry = {keeps ? &op : nullptr, number};
    isCaching |= keeps;
  }
  if (!isCaching)
    return std::nullopt;
  isCaching = false;
  for (auto &slot : caches) {
    for (CacheEntry &entry : slot) {
      if (!entry.owner)
        continue;
      isCaching = true;
      for (const Use &write : op.writes.list)
        entry.isStale |= lanes && write.access.kind == OperandKind::Reg &&
                         write.number == entry.number;
    }
  }
  return std::nullopt;
}

void Pipeline::advanceTime(const Op &op, Mask lanes) {
  recent.push_back({&op, now, lanes});
  // Stall 0 drains the pipeline.
  now += op.getControl().stall ? op.getControl().stall : horizon;
  recent.erase(recent.begin(),
               std::ranges::find_if(recent, [&](const Recent &entry) {
                 return now - entry.time < horizon;
               }));
}

void Pipeline::addInFlight(InFlight entry) {
  const Op &op = *entry.op;
  if (op.writes.list.empty() &&
      op.getControl().writeScoreboard == isa::Control::noScoreboard)
    entry.writing = 0;
  // A loop may repeat an instruction forever without a wait. A scoreboard
  // counts only to 63, so from there on the youngest stands for the others.
  constexpr unsigned mostPending = 64;
  if (inFlight.size() >= mostPending)
    std::erase_if(inFlight, [&](const InFlight &older) {
      if (older.op == &op) {
        entry.lanes |= older.lanes;
        entry.reading |= older.reading;
        entry.writing |= older.writing;
      }
      return older.op == &op;
    });
  inFlight.push_back(entry);
  pendingReads |= op.reads.summary;
  pendingWrites |= op.writes.summary;
}

std::optional<Hazard> Pipeline::issue(const Op &op, Mask path, Mask lanes,
                                      uint64_t serial) {
  if (auto hazard = wait(op))
    return hazard;
  if (auto hazard = checkStalls(op, lanes))
    return hazard;
  if ((pendingWrites & op.reads.summary) |
      ((pendingReads | pendingWrites) & op.writes.summary))
    if (auto hazard = checkInFlight(op, lanes))
      return hazard;
  if (auto hazard = updateReuseCaches(op, lanes))
    return hazard;
  advanceTime(op, lanes);
  if (awaitsAccesses(op) && lanes) {
    for (InFlight &entry : inFlight)
      if (getSourceQueue(*entry.op) == Queue::Memory)
        entry.reading = 0;
    summarize();
  }
  if (op.hasVariableLatency)
    addInFlight({&op, serial, lanes, path, path});
  return std::nullopt;
}

void Pipeline::merge(Mask path, const Pipeline &other, Mask otherPath) {
  uint64_t later = std::max(now, other.now);
  for (Recent &entry : recent)
    entry.time += later - now;
  for (Recent entry : other.recent)
    recent.push_back({entry.op, entry.time + later - other.now, entry.lanes});
  std::ranges::sort(recent, {}, &Recent::time);
  now = later;

  // What was issued before the paths parted is in both lists. Each list speaks
  // for its own lanes.
  for (InFlight &entry : inFlight) {
    entry.reading &= path;
    entry.writing &= path;
  }
  for (const InFlight &entry : other.inFlight) {
    auto place =
        std::ranges::lower_bound(inFlight, entry.serial, {}, &InFlight::serial);
    if (place == inFlight.end() || place->serial != entry.serial)
      place = inFlight.insert(place, {entry.op, entry.serial, 0, 0, 0});
    place->lanes |= entry.lanes;
    place->reading |= entry.reading & otherPath;
    place->writing |= entry.writing & otherPath;
  }
  summarize();
  caches = {};
}

} // namespace coral::emu
