//===- LaneOps.cpp - Special registers, and exchanges between lanes -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Step.h"

namespace coral::emu {
namespace {

using isa::SpecialReg;

std::optional<uint32_t> getSpecial(const Step &step, SpecialReg reg,
                                   unsigned lane) {
  const Dim3 &size = step.block.launch.block;
  uint32_t thread = step.warp.index * warpSize + lane, self = 1U << lane;
  uint64_t clock = step.block.statistics.warpInstructions;
  switch (reg) {
  case SpecialReg::LaneId:
    return lane;
  case SpecialReg::VirtId:
    return step.warp.index << 8 | lane;
  case SpecialReg::TidX:
    return thread % size[0];
  case SpecialReg::TidY:
    return thread / size[0] % size[1];
  case SpecialReg::TidZ:
    return thread / size[0] / size[1];
  case SpecialReg::CtaIdX:
  case SpecialReg::CtaIdY:
  case SpecialReg::CtaIdZ:
    return step.block.id[unsigned(reg) - unsigned(SpecialReg::CtaIdX)];
  case SpecialReg::SharedWindowHi:
    return sharedWindowHigh;
  case SpecialReg::EqMask:
    return self;
  case SpecialReg::LtMask:
    return self - 1;
  case SpecialReg::LeMask:
    return 2 * self - 1;
  case SpecialReg::GtMask:
    return -2 * self;
  case SpecialReg::GeMask:
    return -self;
  case SpecialReg::ClockLo:
  case SpecialReg::GlobalTimerLo:
    return clock;
  case SpecialReg::ClockHi:
  case SpecialReg::GlobalTimerHi:
    return clock >> 32;
  case SpecialReg::VirtualSmId:
  case SpecialReg::CgaCtaId:
  case SpecialReg::Zero:
    return 0;
  }
  return std::nullopt;
}

void readSpecial(Step &step) {
  auto reg = SpecialReg(step.operand(1).value);
  for (unsigned part = 0; part < step.op.widths[0]; ++part) {
    if (!getSpecial(step, reg, 0))
      return step.block.report("unknown instruction",
                               "the emulator lacks this special register");
    step.write(
        0, step.collect([&](unsigned i) { return *getSpecial(step, reg, i); }),
        part);
    if (reg != SpecialReg::Zero)
      reg = SpecialReg(unsigned(reg) + 1);
  }
}

/// The lanes whose values take part in an exchange.
Mask getParticipants(const Step &step) {
  return step.group.isCollective ? step.group.synchronized & step.warp.live
                                 : step.lanes;
}

void moveToUniform(Step &step) {
  Lanes a = step.read(2);
  uint32_t first = a[std::countr_zero(step.lanes)];
  Mask differing = step.where([&](unsigned i) { return a[i] != first; });
  if (differing && !step.operand(1).isAllocated())
    step.block.report("unconverged", "the lanes hold different values");
  step.write(0, a);
  step.writePredicate(1, differing);
}

void vote(Step &step) {
  Mask voters = getParticipants(step), ballot = step.test(2) & voters;
  bool all = ballot == voters, any = ballot != 0;
  bool result = step.has(Mod::ALL)   ? all
                : step.has(Mod::ANY) ? any
                                     : all || !any;
  step.compute([&](unsigned) { return ballot; });
  step.writePredicate(1, result ? allLanes : 0);
}

/// The lane to read, if it is within the segment.
std::optional<unsigned> getShuffleSource(const Step &step, int lane, int offset,
                                         uint32_t control) {
  int segment = control >> 8 & 31;
  int first = lane & segment, bound = first | (control & 31 & ~segment);
  if (step.has(Mod::UP))
    return lane - offset >= bound ? std::optional(lane - offset) : std::nullopt;
  int source = step.has(Mod::DOWN)   ? lane + offset
               : step.has(Mod::BFLY) ? lane ^ offset
                                     : first | (offset & ~segment);
  return source <= bound ? std::optional(source) : std::nullopt;
}

void shuffle(Step &step) {
  Lanes a = step.read(2), offset = step.read(3), control = step.read(4);
  Mask present = getParticipants(step), inRange = 0;
  // Lanes may stay away if a WARPSYNC has left them out, or a guard has.
  Mask expected =
      step.group.synchronized ? 0 : step.warp.live & ~step.group.lanes;
  step.compute([&](unsigned i) {
    auto source = getShuffleSource(step, i, offset[i] % warpSize, control[i]);
    if (!source)
      return a[i];
    inRange |= 1U << i;
    if (contains(expected, *source))
      step.block.report("unconverged", "lane " + std::to_string(i) +
                                           " reads lane " +
                                           std::to_string(*source) +
                                           ", which is on another path");
    return contains(present, *source) ? a[*source] : scramble(a[i] + i);
  });
  step.writePredicate(1, inRange);
}

void reduce(Step &step) {
  Lanes a = step.read(1);
  uint32_t bias = step.has(Mod::S32) ? 0x80000000 : 0;
  auto combine = [&](uint32_t x, uint32_t y) {
    if (step.hasAny({Mod::MIN, Mod::MAX}))
      return (x + bias < y + bias) == step.has(Mod::MIN) ? x : y;
    if (step.has(Mod::SUM))
      return x + y;
    return step.has(Mod::OR) ? x | y : step.has(Mod::XOR) ? x ^ y : x & y;
  };
  std::optional<uint32_t> total;
  forEachLane(getParticipants(step), [&](unsigned i) {
    total = total ? combine(*total, a[i]) : a[i];
  });
  step.compute([&](unsigned) { return *total; });
}

template <bool All>
void match(Step &step) {
  PerLane<uint64_t> a = step.readWide(All ? 2 : 1);
  Mask participants = getParticipants(step);
  Lanes result = step.collect([&](unsigned i) {
    Mask same = 0;
    forEachLane(participants,
                [&](unsigned k) { same |= Mask(a[k] == a[i]) << k; });
    return All && same != participants ? 0 : same;
  });
  step.write(0, result);
  if (All)
    step.writePredicate(1, step.where([&](unsigned i) { return result[i]; }));
}

void readBarrierResult(Step &step) {
  uint32_t result = step.warp.barrierResult;
  step.compute([&](unsigned) { return result; });
  step.writePredicate(1, result ? allLanes : 0);
}

} // namespace

Handler findLaneHandler(Opcode opcode) {
  using enum Opcode;
  static constexpr HandlerRow rows[] = {
      {S2R, readSpecial},
      {CS2R, readSpecial},
      {R2UR, moveToUniform},
      {VOTE, vote},
      {VOTEU, vote},
      {SHFL, shuffle},
      {REDUX, reduce},
      {CREDUX, reduce},
      {MATCH_ANY, match<false>},
      {MATCH_ALL, match<true>},
      {B2R, readBarrierResult},
  };
  return findHandler(rows, opcode);
}

} // namespace coral::emu
