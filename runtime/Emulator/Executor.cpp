//===- Executor.cpp - Runs the blocks of a launch -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Convergence.h"
#include "coral/Emulator/Profile.h"

#include <cfenv>
#include <cstring>

namespace coral::emu {
namespace {

/// A warp runs this many instructions before the next has a turn. A long turn
/// shows up missing barriers; a finite one lets a warp wait for another.
constexpr unsigned turnLength = 4096;

/// Registers and memories start as this.
class Garbage {
public:
  uint32_t next() { return scramble(++seed); }

  void fill(void *data, size_t size) {
    auto *bytes = static_cast<uint8_t *>(data);
    uint32_t word = next();
    for (size_t i = 0; i + sizeof word <= size; i += sizeof word) {
      word += 0x9e3779b9;
      std::memcpy(bytes + i, &word, sizeof word);
    }
  }

private:
  uint32_t seed = 0;
};

/// Sets the host's rounding mode for a while.
class RoundingScope {
public:
  explicit RoundingScope(isa::Rounding rounding) : before(std::fegetround()) {
    static constexpr int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD,
                                    FE_TOWARDZERO};
    std::fesetround(modes[unsigned(rounding)]);
  }
  ~RoundingScope() { std::fesetround(before); }

private:
  int before;
};

std::string toString(const Dim3 &value) {
  return "(" + std::to_string(value[0]) + ", " + std::to_string(value[1]) +
         ", " + std::to_string(value[2]) + ")";
}

uint64_t getVolume(const Dim3 &size) {
  return uint64_t(size[0]) * size[1] * size[2];
}

class Executor {
public:
  Executor(const isa::Chip &chip, const Launch &launch,
           const AddressSpace &memory)
      : block{chip, launch, memory, Program(chip, launch)} {}

  Status runBlock(Dim3 id);
  const Statistics &getStatistics() const { return block.statistics; }

private:
  void startWarp(Warp &warp, unsigned index);
  /// Returns whether the warp did anything.
  bool runTurn(Warp &warp);
  void runInstruction(Warp &warp);
  void execute(Step &step);
  Warp::Ownership &getOwnership(Warp &warp, const Use &use) const;
  void checkUniformReads(Warp &warp, const Op &op, Mask lanes);
  void claimUniformWrites(Warp &warp, const Op &op, Mask lanes);
  Failure describeHazard(const Warp &warp) const;

  Block block;
  Garbage garbage;
  /// The instruction at which a hazard is reported.
  const Op *current = nullptr;
};

void Executor::startWarp(Warp &warp, unsigned index) {
  const Launch &launch = block.launch;
  uint64_t threads = getVolume(launch.block) - index * warpSize;
  warp.index = index;
  warp.live = threads < warpSize ? (Mask(1) << threads) - 1 : allLanes;
  warp.groups = {{warp.live, Pipeline(block.chip.leastTiming)}};

  warp.registers.resize(launch.registers);
  garbage.fill(warp.registers.data(), launch.registers * sizeof(Lanes));
  warp.stacks.resize(size_t(launch.stackBytes) * warpSize);
  garbage.fill(warp.stacks.data(), warp.stacks.size());
  warp.uniformRegisters.resize(block.chip.uniformRegisters);
  for (Lanes &reg : warp.uniformRegisters)
    reg.fill(garbage.next());
  for (unsigned i = 0; i < isa::truePredicate; ++i) {
    warp.predicates[i] = garbage.next();
    warp.uniformPredicates[i] = garbage.next() & 1 ? allLanes : 0;
  }
  warp.predicates.back() = warp.uniformPredicates.back() = allLanes;
  warp.uniformOwners.assign(block.chip.uniformRegisters + Warp::numPredicates,
                            {});
  warp.convergence = {};
  warp.cleared = {};
}

Warp::Ownership &Executor::getOwnership(Warp &warp, const Use &use) const {
  bool isPredicate = use.access.kind == OperandKind::UPred;
  return warp.uniformOwners[use.number +
                            (isPredicate ? block.chip.uniformRegisters : 0)];
}

/// The groups of a warp share its uniform registers. A group may use one as its
/// own, as ptxas's code does, but not read what another group has put there.
void Executor::checkUniformReads(Warp &warp, const Op &op, Mask lanes) {
  for (const Use &use : op.reads.list) {
    if (!use.isUniform())
      continue;
    const Warp::Ownership &owner = getOwnership(warp, use);
    if (Mask strangers = lanes & ~owner.lanes)
      block.report("unconverged",
                   use.getName() + " was written while lanes " +
                       toHex(strangers) + " were on another path",
                   owner.writer);
  }
}

void Executor::claimUniformWrites(Warp &warp, const Op &op, Mask lanes) {
  for (const Use &use : op.writes.list) {
    if (!use.isUniform())
      continue;
    uint32_t value = use.access.kind == OperandKind::UPred
                         ? warp.uniformPredicates[use.number]
                         : warp.uniformRegisters[use.number][0];
    Warp::Ownership &owner = getOwnership(warp, use);
    bool isUnchanged = owner.writer && owner.value == value;
    owner = {lanes | (isUnchanged ? owner.lanes : 0), &op, value};
  }
}

void Executor::execute(Step &step) {
  const Op &op = step.op;
  if (!op.handler)
    return steer(step);
  if (op.rounding == isa::Rounding::Nearest)
    return op.handler(step);
  RoundingScope scope(op.rounding);
  op.handler(step);
}

void Executor::runInstruction(Warp &warp) {
  Group &group = warp.groups.back();
  const Op *op = block.program.fetch(group.address, block.hazard);
  current = op ? op : group.last;
  if (block.hazard)
    return;
  group.last = op;
  group.address += isa::instructionBytes;
  ++block.statistics.warpInstructions;
  ++block.statistics.byOpcode[unsigned(op->getOpcode())];
  block.statistics.threadInstructions += std::popcount(group.lanes);

  Mask present = group.lanes;
  Mask lanes = present & Step::test(warp, op->instruction.guard);
  if (Profile *profile = block.launch.profile)
    profile->countIssue(op->address, present, lanes);
  // A uniform result reaches every lane, whichever of them asked for it.
  if (auto hazard = group.pipeline.issue(
          *op, present, lanes && op->writes.hasUniform ? present : lanes,
          block.statistics.warpInstructions)) {
    block.hazard = std::move(hazard);
    return;
  }
  if (!lanes)
    return;
  if (op->reads.hasUniform)
    checkUniformReads(warp, *op, lanes);
  Step step(block, warp, group, *op,
            op->properties->isUniform ? allLanes : lanes);
  execute(step);
  if (op->writes.hasUniform)
    claimUniformWrites(warp, *op, present);
}

bool Executor::runTurn(Warp &warp) {
  unsigned count = 0;
  for (; count < turnLength && !block.hazard && warp.live; ++count) {
    if (warp.groups.back().wait != Group::Wait::None && !chooseGroup(warp))
      break;
    runInstruction(warp);
  }
  return count;
}

Failure Executor::describeHazard(const Warp &warp) const {
  const Hazard &hazard = *block.hazard;
  std::string text = "hazard in kernel '" + block.launch.name +
                     "': " + std::string(hazard.name) + ": " + hazard.cause +
                     "\n  in    block " + toString(block.id) + ", warp " +
                     std::to_string(warp.index);
  if (current)
    text += "\n  at    " + current->describe();
  if (hazard.earlier)
    text += "\n  after " + hazard.earlier->describe();
  return deviceFailure(std::move(text));
}

Status Executor::runBlock(Dim3 id) {
  const Launch &launch = block.launch;
  block.id = id;
  block.shared.resize(launch.sharedBytes);
  garbage.fill(block.shared.data(), block.shared.size());
  block.warps.resize((getVolume(launch.block) + warpSize - 1) / warpSize);
  for (unsigned i = 0; i < block.warps.size(); ++i)
    startWarp(block.warps[i], i);
  if (launch.profile)
    launch.profile->warps += block.warps.size();

  uint64_t start = block.statistics.warpInstructions;
  for (bool hasRun = true; hasRun || releaseBarrier(block);) {
    hasRun = false;
    for (Warp &warp : block.warps) {
      hasRun |= runTurn(warp);
      if (block.statistics.warpInstructions - start >
          launch.limits.stepsPerBlock)
        block.report("step limit",
                     "the block is still running after " +
                         std::to_string(launch.limits.stepsPerBlock) +
                         " instructions");
      if (block.hazard)
        return describeHazard(warp);
    }
  }
  for (const Warp &warp : block.warps) {
    if (!warp.live)
      continue;
    const Group &group = warp.groups.back();
    current = group.last;
    block.report("deadlock",
                 "lanes " + toHex(group.lanes) +
                     " wait for threads that wait elsewhere",
                 warp.groups.size() > 1 ? warp.groups.front().last : nullptr);
    return describeHazard(warp);
  }
  return {};
}

Status validate(const isa::Chip &chip, const Launch &launch) {
  constexpr uint32_t maxStackBytes = 512 * 1024;
  bool fits = std::ranges::all_of(launch.block, [&](uint32_t size) {
    return size && size <= chip.maxThreadsPerBlock;
  });
  uint32_t shared = std::max(launch.sharedBytes, chip.reservedSharedBytes) -
                    chip.reservedSharedBytes;
  if (fits && launch.stackBytes <= maxStackBytes &&
      chip.getResidentWarps(launch.registers, getVolume(launch.block), shared))
    return {};
  return deviceFailure(
      "kernel '" + launch.name + "' does not fit " + std::string(chip.name) +
      ": a block of " + toString(launch.block) + " threads with " +
      std::to_string(launch.registers) + " registers, " +
      std::to_string(launch.stackBytes) + " bytes of stack and " +
      std::to_string(shared) + " bytes of shared memory");
}

} // namespace

Result<Statistics> run(const isa::Chip &chip, const Launch &launch,
                       const AddressSpace &memory) {
  CORAL_TRY(validate(chip, launch));
  RoundingScope nearest(isa::Rounding::Nearest);
  Executor executor(chip, launch, memory);
  for (uint32_t z = 0; z < launch.grid[2]; ++z)
    for (uint32_t y = 0; y < launch.grid[1]; ++y)
      for (uint32_t x = 0; x < launch.grid[0]; ++x)
        CORAL_TRY(executor.runBlock({x, y, z}));
  return executor.getStatistics();
}

} // namespace coral::emu
