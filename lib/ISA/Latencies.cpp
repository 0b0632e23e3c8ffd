//===- Latencies.cpp - The timing of each GPU generation ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LatencyTables.h"

namespace coral::isa {
namespace {

using enum Pipe;

// sm_90's tables were also tried on the chip. The columns are the pipes in the
// order of their enumerators; 0 marks a pair that cannot occur. docs/sass.md
// says where the figures come from.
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
  .valueFromCS2R =    {  6,  6,  6,  6,  6,  6,  4,  5,  4,  0,  0,  4,  4,  4,  0},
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
  .predicateFromR2P = {  5,  5,  5,  5, 13, 13,  5, 13,  5,  5, 13,  5,  5, 13,  5},
  .wideHalfGain = 2,
  .hasSplitF16 = true,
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
  .predicateAfterWrite = {},
  .predicateAfterRead =
                      {  1,  1,  1,  1,  1,  1,  1,  1,  1,  1,  1,  1,  1,  1,  1},
  .kinds =            {  0,  0,  0,  0,  0,  0,  1,  1,  1,  0,  0,  0,  1,  0,  0},
  .issueInterval =    {  2,  1,  2,  4,  2,  2,  8,  4,  2,  2,  1,  2,  2,  1,  1},
  .typicalLatency =   {  4,  4,  4,  5,  4,  8, 18, 30, 30,  4,  2, 13, 25,  5,  1},
  .branchStall = 5, .otherControlStall = 1, .fenceStall = 1, .scoreboardWaitStall = 4,
  .cacheStall = 1,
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
  t.valueFromCS2R =   {  6,  6,  6,  8,  6,  6,  6,  6,  6,  0,  0,  6,  6,  6,  0};
  t.valueFromVote =   {  4,  7,  7,  7,  7,  7,  4,  7,  6,  0,  0,  6,  6,  6,  0};
  t.predicate.set(
    {Wide,            {  5,  0,  5,  5, 13, 13,  0, 13,  0,  0, 13,  0,  0, 13,  0}});
  t.predicate.set(
    {F16,             {  5,  0,  5,  5,  5, 13,  0, 13,  0,  0, 13,  0,  0, 13,  0}});
  t.writeAfterWrite.set(
    {Wide,            {  3,  3,  3,  4,  3,  2,  6,  6,  6,  0,  0,  0,  0,  0,  0}});
  t.writeAfterWrite.set(
    {F64,             {  6,  6,  6,  6,  6,  3, 10, 10, 10,  0,  0,  0,  0,  0,  0}});
  t.predicateAfterWrite = {{}, 2};
  t.predicateAfterRead[unsigned(UniformMove)] = 2;
  t.otherControlStall = 5;
  t.fenceStall = 6;
  return t;
}();
// clang-format on

// The other chips' distances come from utils/mine_latencies.py.

struct MinedRow {
  Distance table;
  Pipe row;
  PerPipe safe;
  PerPipe least;
};

using enum Distance;
constexpr MinedRow sm70Rows[] = {
#include "Mined/sm_70.inc"
};
constexpr MinedRow sm75Rows[] = {
#include "Mined/sm_75.inc"
};
constexpr MinedRow sm80Rows[] = {
#include "Mined/sm_80.inc"
};
constexpr MinedRow sm86Rows[] = {
#include "Mined/sm_86.inc"
};
constexpr MinedRow sm89Rows[] = {
#include "Mined/sm_89.inc"
};
constexpr MinedRow sm100Rows[] = {
#include "Mined/sm_100.inc"
};
constexpr MinedRow sm120Rows[] = {
#include "Mined/sm_120.inc"
};

/// All but the distances, which are left empty.
constexpr LatencyTables describePipes(unsigned sm) {
  LatencyTables t{.wideHalfGain = 2,
                  .hasSplitF16 = sm >= 80,
                  .kinds = sm90.kinds,
                  .issueInterval = sm90.issueInterval,
                  .typicalLatency = sm90.typicalLatency,
                  .branchStall = 5,
                  .otherControlStall = 1,
                  .fenceStall = 1,
                  .scoreboardWaitStall = 1,
                  .cacheStall = 1};
  auto set = [&](Pipe pipe, Latency kind, uint8_t interval, uint8_t latency) {
    t.kinds[unsigned(pipe)] = kind;
    t.issueInterval[unsigned(pipe)] = interval;
    t.typicalLatency[unsigned(pipe)] = latency;
  };
  set(ALU64, Fixed, 3, 6);
  if (sm < 86)
    set(FMA, Fixed, 2, 4);
  if (sm < 80)
    set(F16, Fixed, 2, 6);
  if (sm == 70 || sm == 80)
    set(F64, Either, 4, 8);
  else if (sm != 100)
    set(F64, sm < 90 ? Either : Variable, 16, 48);
  if (sm < 90) {
    t.movedTo[unsigned(Opcode::R2UR)] = SlowUniform;
    t.movedTo[unsigned(Opcode::HFMA2_MMA)] = F16;
  }
  if (sm >= 100)
    t.movedTo[unsigned(Opcode::ULDC)] = SlowUniform;
  for (Opcode move : {Opcode::UMOV_64, Opcode::UMOV_64_IMM})
    t.movedTo[unsigned(move)] = UniformMove;
  return t;
}

constexpr ChipLatencies describe(unsigned sm, std::span<const MinedRow> rows) {
  ChipLatencies chip{describePipes(sm), describePipes(sm)};
  for (const MinedRow &row : rows) {
    LatencyTables::getRow(chip.safe, row.table, row.row) = row.safe;
    LatencyTables::getRow(chip.least, row.table, row.row) = row.least;
  }
  chip.safe.otherControlStall = chip.safe.cacheStall = 5;
  chip.safe.fenceStall = 6;
  chip.safe.scoreboardWaitStall = 4;
  return chip;
}

} // namespace

constexpr ChipLatencies sm90Latencies = {sm90, sm90Least};
constexpr ChipLatencies sm70Latencies = describe(70, sm70Rows);
constexpr ChipLatencies sm75Latencies = describe(75, sm75Rows);
constexpr ChipLatencies sm80Latencies = describe(80, sm80Rows);
constexpr ChipLatencies sm86Latencies = describe(86, sm86Rows);
constexpr ChipLatencies sm89Latencies = describe(89, sm89Rows);
constexpr ChipLatencies sm100Latencies = describe(100, sm100Rows);
constexpr ChipLatencies sm120Latencies = describe(120, sm120Rows);

} // namespace coral::isa
