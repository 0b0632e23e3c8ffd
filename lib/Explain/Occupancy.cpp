//===- Occupancy.cpp - How many warps a multiprocessor holds --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Explain/Occupancy.h"
#include "coral/Binary/AMDChip.h"
#include "coral/ISA/Chip.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using llvm::alignTo;
using llvm::divideCeil;

namespace coral::explain {

/// `limits` are workgroups, in the order of Occupancy::Limit. The first of the
/// lowest is blamed, so a full multiprocessor is limited by its warps.
static Occupancy takeLowest(std::array<unsigned, 4> limits, unsigned groupWarps,
                            unsigned maxWarps) {
  auto *lowest = std::ranges::min_element(limits);
  return {*lowest, *lowest * groupWarps, maxWarps,
          Occupancy::Limit(lowest - limits.begin())};
}

Occupancy computeOccupancy(const isa::Chip &chip, const Demand &demand) {
  unsigned groupWarps = divideCeil(demand.invocations, isa::warpSize);
  auto fit = [&](unsigned registers, uint32_t sharedBytes) {
    return chip.getResidentWarps(registers, demand.invocations, sharedBytes) /
           groupWarps;
  };
  unsigned byCount = chip.maxBlocks;
  // From sm_90 on, the workgroups share a pool of barriers.
  if (chip.sm >= 90 && demand.barriers)
    byCount = std::min(byCount, chip.maxBlocks * (chip.sm < 120 ? 2 : 1) /
                                    demand.barriers);
  // A resource is blamed only if less of it would let more workgroups in.
  unsigned free = fit(1, 0);
  auto ifBinding = [&](unsigned count) { return count < free ? count : ~0U; };
  return takeLowest({free ? chip.maxWarps / groupWarps : 0,
                     ifBinding(fit(demand.registers, 0)),
                     ifBinding(fit(1, demand.sharedBytes)), byCount},
                    groupWarps, chip.maxWarps);
}

namespace {
struct SIMD {
  unsigned maxWaves;
  /// Vector registers of one lane, and the unit in which a wave gets them.
  unsigned registers, granule;
};
} // namespace

static SIMD describeSIMD(const binary::AMDChip &chip, unsigned waveSize) {
  if (chip.generation == 9)
    return chip.name == "gfx90a" || chip.family == "gfx9-4-generic"
               ? SIMD{8, 512, 8}
               : SIMD{10, 256, 4};
  unsigned halves = waveSize / 32;
  if (chip.family == "gfx10-1-generic")
    return {20, 1024 / halves, 8 / halves};
  if (llvm::is_contained<std::string_view>(
          {"gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201"}, chip.name))
    return {16, 1536 / halves, 24 / halves};
  return {16, 1024 / halves, 16 / halves};
}

Occupancy computeOccupancy(const binary::AMDChip &chip, const Demand &demand) {
  constexpr unsigned simds = 4, kib = 1024, ldsGranule = 512,
                     scalarRegisters = 800;
  SIMD simd = describeSIMD(chip, demand.waveSize);
  bool isPair = chip.generation >= 10;
  unsigned groupWaves = divideCeil(demand.invocations, demand.waveSize),
           waves = simd.registers /
                   alignTo(std::max(demand.registers, 1U), simd.granule);
  if (!isPair && demand.scalarRegisters)
    waves = std::min(waves, scalarRegisters / demand.scalarRegisters);
  unsigned lds = kib * (chip.name == "gfx950" ? 160 : isPair ? 128 : 64);
  // A workgroup of one wave needs none of the barriers.
  unsigned barriers = groupWaves == 1 ? ~0U : isPair ? 32 : 16;
  return takeLowest(
      {simds * simd.maxWaves / groupWaves, simds * waves / groupWaves,
       unsigned(lds /
                std::max<uint64_t>(alignTo(demand.sharedBytes, ldsGranule), 1)),
       barriers},
      groupWaves, simds * simd.maxWaves);
}

} // namespace coral::explain
