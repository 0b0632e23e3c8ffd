//===- Chips.cpp - The data of each GPU generation ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LatencyTables.h"
#include "coral/ISA/Chip.h"

#include <algorithm>

namespace coral::isa {
namespace {

using enum Pipe;

// The columns are the pipes in the order of their enumerators; 0 marks a pair
// that cannot occur. docs/sass.md says where the figures come from.
// clang-format off
constexpr LatencyTables sm90Least = {
  //                  ALU FMA IMAD Wide F16 F64 Slow Mem Const Uni UMov ToU SlowU Bra None
  .value = {
    {ALU,             {  4,  5,  5,  5,  5,  6,  4,  5,  4,  0,  0,  4,  4,  4,  0}},
    {FMA,             {  5,  4,  4,  4,  5,  6,  4,  5,  4,  0,  0,  5,  4,  4,  0}},
    {IMAD,            {  5,  4,  4,  4,  5,  6,  4,  5,  4,  0,  0,  5,  4,  4,  0}},
    {Wide,            {  5,  4,  4,  6,  5,  6,  4,  5,  4,  0,  0,  5,  4,  4,  0}},
    {F16,             {  5,  5,  5,  5,  4,  6,  4,  5,  4,  0,  0,  5,  4,  4,  0}},
    {F64,             { 10, 10, 10, 10, 10,  8,  6,  7,  6,  0,  0, 10,  6,  6,  0}},
    {Uniform,         {  6,  6,  6,  6,  6,  6,  9,  9,  7,  4,  7,  0,  0,  9,  0}},
    {UniformMove,     {  2,  2,  2,  2,  2,  2,  2,  2,  2,  2,  2,  0,  0,  2,  0}},
    {ToUniform,       { 13, 13, 13, 13, 13, 13, 13, 13, 13, 13, 13,  0,  0, 13,  0}}},
  .valueFromCS2R =    {  6,  6,  6,  4,  6,  6,  4,  5,  4,  0,  0,  4,  4,  4,  0},
  .valueFromVote =    {  4,  5,  5,  5,  5,  6,  4,  5,  4,  0,  0,  4,  4,  4,  0},
  .predicate = {
    {ALU,             {  4,  0,  5,  5, 13, 13,  0, 13,  0,  0, 13,  0,  0, 13,  0}},
    {Wide,            {  5,  0,  4,  4, 13, 13,  0, 13,  0,  0, 13,  0,  0, 13,  0}},
    {F16,             {  5,  0,  5,  5,  4, 13,  0, 13,  0,  0, 13,  0,  0, 13,  0}},
    {F64,             {  6,  0,  6,  6, 14,  6,  0, 14,  0,  0, 14,  0,  0, 14,  0}},
    {Uniform,         {  6,  0,  0,  0,  0,  0,  0,  0,  0,  4,  0,  0,  0,  9,  0}},
    {UniformMove,     {  1,  0,  0,  0,  0,  0,  0,  0,  0,  1,  0,  0,  0,  2,  0}},
    {ToUniform,       {  8,  0,  8,  8, 13,  8,  0, 13,  0,  0, 13,  0,  0, 13,  0}}},
  .guard =            { 13,  0,  0, 13, 13, 14,  1,  1,  0, 11,  5, 13,  0,  0,  0},
  .predicateFromR2P = 5,
  .wideHalfGain = 2,
  .writeAfterWrite = {
    {ALU,             {  1,  1,  1,  1,  1,  1,  6,  6,  6,  0,  0,  0,  0,  0,  0}},
    {FMA,             {  1,  1,  1,  1,  1,  1,  6,  6,  6,  0,  0,  0,  0,  0,  0}},
    {IMAD,            {  1,  1,  1,  1,  1,  1,  6,  6,  6,  0,  0,  0,  0,  0,  0}},
    {Wide,            {  1,  1,  1,  1,  1,  1,  6,  6,  6,  0,  0,  0,  0,  0,  0}},
    {F16,             {  1,  1,  1,  1,  1,  1,  6,  6,  6,  0,  0,  0,  0,  0,  0}},
    {F64,             {  3,  3,  3,  3,  3,  1,  6,  6,  6,  0,  0,  0,  0,  0,  0}},
    {Uniform,         {  0,  0,  0,  0,  0,  0,  0,  0,  0,  1,  7,  7,  4,  0,  0}},
    {UniformMove,     {  0,  0,  0,  0,  0,  0,  0,  0,  0,  1,  1,  1,  4,  0,  0}},
    {ToUniform,       {  0,  0,  0,  0,  0,  0,  0,  0,  0,  4, 10,  1,  4,  0,  0}}},
  .writeAfterRead = {
    {ALU,             {  1,  1,  1,  1,  1,  1,  2,  2,  2,  1,  1,  1,  1,  0,  0}},
    {FMA,             {  1,  1,  1,  1,  1,  1,  2,  2,  2,  1,  1,  1,  1,  0,  0}},
    {IMAD,            {  1,  1,  1,  1,  1,  1,  2,  2,  2,  1,  1,  1,  1,  0,  0}},
    {Wide,            {  1,  1,  1,  1,  1,  1,  2,  2,  2,  1,  1,  1,  1,  0,  0}},
    {F16,             {  1,  1,  1,  1,  1,  1,  2,  2,  2,  1,  1,  1,  1,  0,  0}},
    {Uniform,         {  0,  0,  0,  0,  0,  0,  0,  0,  0,  1,  3,  1,  1,  0,  0}},
    {ToUniform,       {  1,  1,  1,  1,  1,  1,  2,  2,  2,  0,  0,  0,  0,  0,  0}}},
  .predicateOverwrite = 1,
  .isVariable =       {  0,  0,  0,  0,  0,  0,  1,  1,  1,  0,  0,  0,  1,  0,  0},
  .issueInterval =    {  2,  1,  2,  4,  2,  2,  8,  4,  2,  2,  1,  2,  2,  1,  1},
  .typicalLatency =   {  4,  4,  4,  5,  4,  8, 18, 30, 30,  4,  2, 13, 25,  5,  1},
  .branchStall = 5, .otherControlStall = 1, .fenceStall = 1, .scoreboardWaitStall = 4,
};

/// The least figures, with a margin wherever few of ptxas's instructions back
/// them.
constexpr LatencyTables sm90 = [] {
  LatencyTables t = sm90Least;
  //                  ALU FMA IMAD Wide F16 F64 Slow Mem Const Uni UMov ToU SlowU Bra None
  t.value = {
    {ALU,             {  4,  5,  5,  5,  5,  6,  4,  5,  4,  0,  0,  4,  6,  4,  0}},
    {FMA,             {  5,  4,  4,  4,  6,  6,  4,  5,  6,  0,  0,  5,  6,  6,  0}},
    {IMAD,            {  5,  4,  4,  4,  6,  6,  4,  5,  5,  0,  0,  5,  6,  4,  0}},
    {Wide,            {  5,  4,  4,  6,  6,  6,  6,  5,  6,  0,  0,  6,  6,  6,  0}},
    {F16,             {  5,  5,  5,  5,  4,  6,  6,  5,  6,  0,  0,  6,  6,  6,  0}},
    {F64,             { 10, 10, 10, 10, 10,  8,  6,  7, 10,  0,  0, 10, 10,  6,  0}},
    {Uniform,         {  6,  6,  6,  6, 12, 12,  9,  9, 12,  4,  7,  0,  0, 12,  0}},
    {UniformMove,     {  2,  2,  2,  2,  5,  2,  2,  2,  5,  2,  2,  0,  0,  3,  0}},
    {ToUniform,       { 13, 15, 13, 15, 15, 13, 15, 13, 15, 13, 13,  0,  0, 15,  0}}};
  t.valueFromCS2R =   {  6,  6,  6,  6,  6,  6,  6,  6,  6,  0,  0,  6,  6,  6,  0};
  t.valueFromVote =   {  4,  7,  7,  7,  7,  7,  4,  7,  6,  0,  0,  6,  6,  6,  0};
  t.predicate.set(
    {Wide,            {  5,  0,  5,  5, 13, 13,  0, 13,  0,  0, 13,  0,  0, 13,  0}});
  t.predicate.set(
    {F16,             {  5,  0,  5,  5,  5, 13,  0, 13,  0,  0, 13,  0,  0, 13,  0}});
  t.writeAfterWrite.set(
    {Wide,            {  3,  3,  3,  4,  3,  2,  6,  6,  6,  0,  0,  0,  0,  0,  0}});
  t.writeAfterWrite.set(
    {F64,             {  6,  6,  6,  6,  6,  3, 10, 10, 10,  0,  0,  0,  0,  0,  0}});
  t.predicateOverwrite = 2;
  t.otherControlStall = 5;
  t.fenceStall = 6;
  return t;
}();
// clang-format on

constexpr Chip chips[] = {{
    .name = "sm_90",
    .sm = 90,
    .timing = Timing(sm90),
    .leastTiming = Timing(sm90Least),
    .constants = {.blockSize = 0x0,
                  .gridSize = 0xc,
                  .localWindow = 0x20,
                  .stackTop = 0x28,
                  .dynamicSharedBytes = 0x2c,
                  .memoryDescriptor = 0x208,
                  .params = 0x210},
    .maxParamBytes = 4096,
    .maxRegisters = 255,
    .reservedRegisters = 2,
    .uniformRegisters = 63,
    .predicates = 7,
    .registerBanks = 2,
    .reservedSharedBytes = 1024,
    .maxSharedBytesPerBlock = 227 * 1024,
    .maxThreadsPerBlock = 1024,
    .schedulers = 4,
    .maxWarps = 64,
    .maxBlocks = 32,
    .registerFileWords = 65536,
    .registerGranule = 8,
    .sharedBytes = 228 * 1024,
    .sharedGranule = 128,
}};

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
      divideUp(blockSharedBytes + reservedSharedBytes, sharedGranule);
  return blockWarps * std::min({maxBlocks, warps / blockWarps,
                                sharedBytes / sharedGranule / granules});
}

unsigned Chip::getRegisterBudget(unsigned warps) const {
  unsigned words =
      registerFileWords / schedulers / divideUp(warps, schedulers) / warpSize;
  return std::min(maxRegisters, words / registerGranule * registerGranule);
}

std::span<const Chip> getChips() { return chips; }

const Chip *findChip(std::string_view name) {
  const Chip *found = std::ranges::find(chips, name, &Chip::name);
  return found == std::end(chips) ? nullptr : found;
}

const Chip *findChip(unsigned sm) {
  const Chip *found = std::ranges::find(chips, sm, &Chip::sm);
  return found == std::end(chips) ? nullptr : found;
}

} // namespace coral::isa
