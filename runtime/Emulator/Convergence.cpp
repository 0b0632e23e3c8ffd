//===- Convergence.cpp - How the lanes of a warp part and meet ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A group runs until it waits, yields or exits. Groups merge only at BSYNC and
// WARPSYNC: the chip promises no more. Lanes that have exited count as arrived
// everywhere.

#include "Convergence.h"

#include <algorithm>

namespace coral::emu {
namespace {

using Wait = Group::Wait;

/// A spinning group lets the lanes that wait for it go after so many YIELDs.
constexpr unsigned yieldPatience = 1024;

/// Gives `lanes` of the last group a group of their own, and returns it. Which
/// of the two runs first varies, since the chip promises no order.
Group &split(Warp &warp, Mask lanes) {
  if (lanes == warp.groups.back().lanes)
    return warp.groups.back();
  warp.groups.back().synchronized = 0;
  warp.groups.push_back(warp.groups.back());
  Group &first = warp.groups.end()[-2], &second = warp.groups.back();
  bool runsNow = scramble(first.address + warp.index) & 1;
  Group &taken = runsNow ? second : first, &rest = runsNow ? first : second;
  taken.lanes = lanes;
  rest.lanes &= ~lanes;
  return taken;
}

/// Sends each lane to its own address.
void jump(Step &step, Mask lanes, const PerLane<uint64_t> &targets) {
  Warp &warp = step.warp;
  Group origin = std::move(warp.groups.back());
  warp.groups.pop_back();
  auto add = [&](Mask part, uint32_t address) {
    Group &group = warp.groups.emplace_back(origin);
    group.lanes = part;
    group.address = address;
    group.synchronized = part == origin.lanes ? origin.synchronized : 0;
  };
  if (Mask rest = origin.lanes & ~lanes)
    add(rest, origin.address);
  while (lanes) {
    uint64_t target = targets[std::countr_zero(lanes)];
    if (target % isa::instructionBytes || target > UINT32_MAX)
      step.block.report("bad jump", toHex(target) + " is no instruction");
    Mask same =
        lanes & step.where([&](unsigned i) { return targets[i] == target; });
    add(same, target);
    lanes &= ~same;
  }
}

void jumpIndirectly(Step &step, Mask lanes, uint64_t origin) {
  PerLane<uint64_t> targets = step.readWide(1);
  for (uint64_t &target : targets)
    target += origin;
  jump(step, lanes, targets);
}

unsigned getConvergenceBarrier(const Group &group) {
  return group.last->instruction.operands[1].value;
}

/// Whether two waiting groups can be waiting for each other.
bool waitAlike(const Group &a, const Group &b) {
  if (a.wait != b.wait)
    return false;
  return a.wait == Wait::Convergence
             ? getConvergenceBarrier(a) == getConvergenceBarrier(b)
             : a.synchronized == b.synchronized;
}

Mask getAwaited(const Warp &warp, const Group &group) {
  if (group.wait == Wait::WarpSync)
    return group.synchronized & warp.live;
  Mask awaited = group.lanes;
  const Lanes &barrier = warp.convergence[getConvergenceBarrier(group)];
  forEachLane(group.lanes, [&](unsigned i) { awaited |= barrier[i]; });
  return awaited & warp.live;
}

/// Wakes the groups that hold `lanes`, and merges those at one address.
void wake(Warp &warp, Mask lanes) {
  std::vector<Group> &groups = warp.groups;
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    if (!(group->lanes & lanes))
      continue;
    if (group->wait == Wait::Convergence)
      group->synchronized = 0;
    group->wait = Wait::None;
    for (auto other = group + 1; other != groups.end(); ++other) {
      if (other->lanes & lanes && other->address == group->address) {
        group->pipeline.merge(group->lanes, other->pipeline, other->lanes);
        group->lanes |= std::exchange(other->lanes, 0);
      }
    }
  }
  std::erase_if(groups, [](const Group &group) { return !group.lanes; });
}

/// Ends one wait whose lanes have all arrived, not counting the `excused`.
bool endWait(Warp &warp, Mask excused = 0) {
  for (const Group &group : warp.groups) {
    if (group.wait != Wait::Convergence && group.wait != Wait::WarpSync)
      continue;
    Mask awaited = getAwaited(warp, group), arrived = 0;
    if (group.wait == Wait::Convergence)
      awaited &= ~excused;
    for (const Group &other : warp.groups)
      arrived |= waitAlike(group, other) ? other.lanes : 0;
    if (awaited & ~arrived)
      continue;
    if (group.wait == Wait::Convergence)
      for (Mask &members : warp.convergence[getConvergenceBarrier(group)])
        members &= ~awaited;
    wake(warp, awaited);
    return true;
  }
  return false;
}

void synchronize(Step &step, Mask lanes, const Lanes &masks) {
  Warp &warp = step.warp;
  Opcode opcode = step.op.getOpcode();
  Group origin = std::move(warp.groups.back());
  warp.groups.pop_back();
  if (Mask rest = origin.lanes & ~lanes)
    warp.groups.emplace_back(origin).lanes = rest;
  // Lanes that name different masks go separate ways.
  while (lanes) {
    Mask mask = masks[std::countr_zero(lanes)];
    Mask same =
        lanes & step.where([&](unsigned i) { return masks[i] == mask; });
    if (same & ~mask)
      step.block.report("unconverged",
                        "a lane is missing from its own mask " + toHex(mask));
    Group &group = warp.groups.emplace_back(origin);
    group.lanes = same;
    group.wait = Wait::WarpSync;
    group.synchronized = mask;
    group.isCollective = opcode == Opcode::WARPSYNC_COLLECTIVE;
    lanes &= ~same;
  }
}

Lanes broadcast(uint32_t value) {
  Lanes values;
  values.fill(value);
  return values;
}

void exitLanes(Warp &warp, Mask lanes) {
  warp.live &= ~lanes;
  if (!(warp.groups.back().lanes &= ~lanes))
    warp.groups.pop_back();
}

void yield(Warp &warp) {
  Mask lanes = warp.groups.back().lanes;
  std::rotate(warp.groups.begin(), warp.groups.end() - 1, warp.groups.end());
  if (++warp.yields % yieldPatience == 0)
    endWait(warp, lanes);
}

void arriveAtBarrier(Step &step) {
  if (step.lanes != step.warp.live)
    return step.block.report("unconverged", "lanes " + toHex(step.lanes) +
                                                " of " + toHex(step.warp.live) +
                                                " reach the barrier");
  step.group.wait = Wait::Barrier;
  if (step.op.getOpcode() == Opcode::BAR_RED)
    step.warp.barrierVotes = step.test(1) & step.lanes;
}

/// BRA.DIV and BRA.CONV ask whether the group is exactly the lanes of a mask.
void branchOnDivergence(Step &step, Mask lanes) {
  Mask mask = step.read(1)[0] ^ (step.operand(1).neg ? allLanes : 0);
  if (!mask)
    mask = allLanes;
  bool isConverged = (mask & step.warp.live) == step.group.lanes;
  if (isConverged)
    step.group.synchronized = mask;
  if (isConverged == (step.op.getOpcode() == Opcode::BRA_CONV))
    split(step.warp, lanes).address = step.operand(2).value;
}

void join(Step &step, Mask lanes) {
  unsigned barrier = step.operand(0).value;
  if (step.block.chip.needsBarrierClear && lanes & ~step.warp.cleared[barrier])
    step.block.report("stale barrier", "no BMOV.32.CLEAR has emptied B" +
                                           std::to_string(barrier));
  step.warp.cleared[barrier] &= ~lanes;
  forEachLane(lanes,
              [&](unsigned i) { step.warp.convergence[barrier][i] = lanes; });
}

void clearBarrier(Step &step) {
  unsigned barrier = step.operand(1).value;
  step.compute([&](unsigned i) {
    return std::exchange(step.warp.convergence[barrier][i], 0);
  });
  step.warp.cleared[barrier] |= step.lanes;
}

/// The lanes whose guard and predicate operand both hold.
Mask getActingLanes(const Step &step) {
  Opcode opcode = step.op.getOpcode();
  if (opcode == Opcode::BAR || opcode == Opcode::BAR_RED ||
      opcode == Opcode::BPT || opcode == Opcode::BMOV ||
      opcode == Opcode::BMOV_CLEAR)
    return step.lanes;
  Mask lanes = step.lanes & step.test(step.op.properties->numResults);
  return opcode == Opcode::BRA_U ? lanes & step.test(1) : lanes;
}

} // namespace

void steer(Step &step) {
  Warp &warp = step.warp;
  Mask lanes = getActingLanes(step);
  if (!lanes)
    return;
  switch (step.op.getOpcode()) {
  case Opcode::BRA:
    // BRA.U is taken only if the whole group agrees.
    if (step.has(Mod::Uniform) && lanes != step.group.lanes)
      return;
    [[fallthrough]];
  case Opcode::BRA_U:
  case Opcode::CALL:
    split(warp, lanes).address = step.operand(step.numOperands() - 1).value;
    return;
  case Opcode::BRA_DIV:
  case Opcode::BRA_CONV:
    return branchOnDivergence(step, lanes);
  case Opcode::BRX:
    return jumpIndirectly(step, lanes,
                          int64_t(step.group.address) +
                              int32_t(step.operand(2).value));
  case Opcode::RET:
    return jumpIndirectly(step, lanes, step.operand(2).value);
  case Opcode::BSSY:
    return join(step, lanes);
  case Opcode::BMOV: {
    Lanes members = step.read(1);
    return forEachLane(lanes, [&](unsigned i) {
      warp.convergence[step.operand(0).value][i] = members[i];
    });
  }
  case Opcode::BMOV_CLEAR:
    return clearBarrier(step);
  case Opcode::BSYNC:
    split(warp, lanes).wait = Wait::Convergence;
    break;
  case Opcode::BREAK:
    for (Mask &members : warp.convergence[step.operand(1).value])
      members &= ~lanes;
    break;
  case Opcode::WARPSYNC:
  case Opcode::WARPSYNC_COLLECTIVE:
    synchronize(step, lanes,
                step.has(Mod::ALL) ? broadcast(allLanes) : step.read(1));
    break;
  case Opcode::WARPSYNC_ALL:
    synchronize(step, lanes, broadcast(allLanes));
    break;
  case Opcode::ENDCOLLECTIVE:
    synchronize(step, lanes, broadcast(step.group.synchronized));
    break;
  case Opcode::EXIT:
    exitLanes(warp, lanes);
    break;
  case Opcode::YIELD:
  case Opcode::NANOSLEEP:
    return yield(warp);
  case Opcode::BAR:
  case Opcode::BAR_RED:
    return arriveAtBarrier(step);
  case Opcode::BPT:
    return step.block.report("trap", "the kernel stopped itself");
  default:
    return step.block.report("unknown instruction", "the emulator lacks it");
  }
  while (!step.block.hazard && endWait(warp)) {
  }
}

bool chooseGroup(Warp &warp) {
  auto ready = std::ranges::find(warp.groups.rbegin(), warp.groups.rend(),
                                 Wait::None, &Group::wait);
  if (ready == warp.groups.rend())
    return false;
  std::rotate(ready.base() - 1, ready.base(), warp.groups.end());
  return true;
}

bool releaseBarrier(Block &block) {
  const Op *barrier = nullptr;
  unsigned threads = 0, votes = 0;
  for (Warp &warp : block.warps) {
    if (!warp.live)
      continue;
    const Group &group = warp.groups.back();
    if (group.wait != Wait::Barrier)
      return false;
    const isa::Instruction &own = group.last->instruction;
    if (barrier && (own.opcode != barrier->getOpcode() ||
                    own.operands[0] != barrier->instruction.operands[0]))
      return false;
    barrier = group.last;
    threads += std::popcount(warp.live);
    votes += std::popcount(warp.barrierVotes);
  }
  if (!barrier)
    return false;

  isa::Modifiers mods = barrier->instruction.modifiers;
  for (Warp &warp : block.warps) {
    if (!warp.live)
      continue;
    warp.groups.back().wait = Wait::None;
    if (barrier->getOpcode() == Opcode::BAR_RED)
      warp.barrierResult = mods.has(Mod::POPC)  ? votes
                           : mods.has(Mod::AND) ? -uint32_t(votes == threads)
                                                : -uint32_t(votes != 0);
  }
  return true;
}

} // namespace coral::emu
