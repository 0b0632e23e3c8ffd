//===- Chips.cpp - The data of each GPU generation ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LatencyTables.h"
#include "coral/ISA/Chip.h"

#include <algorithm>

namespace coral::isa {
namespace {

constexpr uint32_t kib = 1024;

constexpr DriverConstants voltaConstants = {.blockSize = 0x0,
                                            .gridSize = 0xc,
                                            .sharedWindow = 0x18,
                                            .localWindow = 0x20,
                                            .stackTop = 0x28,
                                            .dynamicSharedBytes = 0x2c,
                                            .memoryDescriptor = 0x118,
                                            .params = 0x160};
constexpr DriverConstants hopperConstants = {.blockSize = 0x0,
                                             .gridSize = 0xc,
                                             .localWindow = 0x20,
                                             .stackTop = 0x28,
                                             .dynamicSharedBytes = 0x2c,
                                             .memoryDescriptor = 0x208,
                                             .params = 0x210};
constexpr DriverConstants blackwellConstants = {.blockSize = 0x360,
                                                .gridSize = 0x370,
                                                .localWindow = 0x2f8,
                                                .stackTop = 0x37c,
                                                .dynamicSharedBytes = 0x2ac,
                                                .memoryDescriptor = 0x358,
                                                .params = 0x380};

struct Multiprocessor {
  unsigned maxWarps;
  unsigned maxBlocks;
  uint32_t sharedBytes;
};

constexpr Chip describe(std::string_view name, unsigned sm,
                        const ChipLatencies &latencies, Multiprocessor size) {
  uint32_t overhead = sm >= 80 ? kib : 0;
  return {.name = name,
          .sm = sm,
          .timing = Timing(latencies.safe),
          .leastTiming = Timing(latencies.least),
          .constants = sm >= 100  ? blackwellConstants
                       : sm >= 90 ? hopperConstants
                                  : voltaConstants,
          .maxParamBytes = 4096,
          .hasConstantOperands = sm < 100,
          .hasFastConstantOperands = sm < 90,
          .needsBarrierClear = sm < 80,
          .needsOpeningShuffle = sm < 75,
          .maxRegisters = 255,
          .reservedRegisters = 2,
          .uniformRegisters = sm >= 100  ? 80U
                              : sm >= 75 ? 63U
                                         : 0U,
          .predicates = 7,
          .registerBanks = 2,
          .reservedSharedBytes = sm >= 90 ? kib : 0,
          .maxSharedBytesPerBlock = size.sharedBytes - overhead,
          .maxThreadsPerBlock = 1024,
          .schedulers = 4,
          .maxWarps = size.maxWarps,
          .maxBlocks = size.maxBlocks,
          .registerFileWords = 65536,
          .registerGranule = 8,
          .sharedBytes = size.sharedBytes,
          .sharedGranule = sm >= 80 ? 128U : 256U,
          .sharedOverhead = overhead};
}

constexpr Chip chips[] = {
    describe("sm_70", 70, sm70Latencies, {64, 32, 96 * kib}),
    describe("sm_75", 75, sm75Latencies, {32, 16, 64 * kib}),
    describe("sm_80", 80, sm80Latencies, {64, 32, 164 * kib}),
    describe("sm_86", 86, sm86Latencies, {48, 16, 100 * kib}),
    describe("sm_89", 89, sm89Latencies, {48, 24, 100 * kib}),
    describe("sm_90", 90, sm90Latencies, {64, 32, 228 * kib}),
    describe("sm_100", 100, sm100Latencies, {64, 32, 228 * kib}),
    describe("sm_120", 120, sm120Latencies, {48, 24, 100 * kib}),
};

unsigned divideUp(unsigned value, unsigned divisor) {
  return (std::max(value, 1U) + divisor - 1) / divisor;
}

} // namespace

unsigned Chip::getResidentWarps(unsigned registers, unsigned blockThreads,
                                uint32_t blockSharedBytes) const {
  if (registers > maxRegisters || blockThreads > maxThreadsPerBlock ||
      blockSharedBytes > maxSharedBytesPerBlock)
    return 0;
  // Each scheduler has its own part of the register file.
  unsigned wordsPerWarp =
      divideUp(registers, registerGranule) * registerGranule * warpSize;
  unsigned warps = std::min(maxWarps, registerFileWords / schedulers /
                                          wordsPerWarp * schedulers);
  unsigned blockWarps = divideUp(blockThreads, warpSize);
  unsigned granules =
      divideUp(blockSharedBytes + sharedOverhead, sharedGranule);
  return blockWarps * std::min({maxBlocks, warps / blockWarps,
                                sharedBytes / sharedGranule / granules});
}

unsigned Chip::getRegisterBudget(unsigned warps) const {
  unsigned words =
      registerFileWords / schedulers / divideUp(warps, schedulers) / warpSize;
  return std::min(maxRegisters, words / registerGranule * registerGranule);
}

std::span<const Chip> getChips() { return chips; }

const Chip &getDefaultChip() { return *findChip(90); }

const Chip *findChip(std::string_view name) {
  const Chip *found = std::ranges::find(chips, name, &Chip::name);
  return found == std::end(chips) ? nullptr : found;
}

const Chip *findChip(unsigned sm) {
  const Chip *found = std::ranges::find(chips, sm, &Chip::sm);
  return found == std::end(chips) ? nullptr : found;
}

} // namespace coral::isa
