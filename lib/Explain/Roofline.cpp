//===- Roofline.cpp - The least time that a kernel can take ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Roofline.h"
#include "coral/ISA/CycleModel.h"

namespace coral::explain {

static constexpr Card cards[] = {
    {"sm_70", "V100 SXM2", 15700, 2, 900, 80 * 1.53},
    {"sm_75", "T4", 8100, 32, 320, 40 * 1.59},
    {"sm_80", "A100 40GB", 19500, 2, 1555, 108 * 1.41},
    {"sm_86", "RTX 3090", 35600, 64, 936, 82 * 1.695},
    {"sm_89", "RTX 4090", 82600, 64, 1008, 128 * 2.52},
    {"sm_90", "H100 SXM", 66900, 2, 3350, 132 * 1.98},
    {"sm_100", "B200", 74400, 2, 8000, 148 * 1.965},
    {"sm_120", "RTX 5090", 104800, 64, 1792, 170 * 2.41},
    {"gfx906", "MI50", 13300, 2, 1024},
    {"gfx908", "MI100", 23100, 2, 1229},
    {"gfx90a", "MI210", 22600, 1, 1638},
    {"gfx942", "MI300X", 163400, 2, 5300},
    {"gfx9-4", "MI300X", 163400, 2, 5300},
    {"gfx950", "MI355X", 157300, 2, 8000},
    {"gfx9", "RX Vega 64", 12700, 16, 484},
    {"gfx101", "RX 5700 XT", 9750, 16, 448},
    {"gfx10-1", "RX 5700 XT", 9750, 16, 448},
    {"gfx10", "RX 6900 XT", 23000, 16, 512},
    {"gfx11", "RX 7900 XTX", 61400, 64, 960},
    {"gfx12", "RX 9070 XT", 48700, 64, 640},
    {"cpu", "a nominal core with AVX2 at 3 GHz", 96, 2, 15},
};

const Card *findCard(std::string_view target) {
  for (const Card &card : cards)
    if (target.starts_with(card.target))
      return &card;
  return nullptr;
}

/// The busiest unit of a scheduler, and its cycles for one warp.
static std::pair<isa::Unit, double> findBusiestUnit(const isa::Chip &chip,
                                                    const Listing &listing) {
  // The model counts whole issues.
  constexpr double scale = 1024;
  isa::CycleModel model(chip);
  double memory = 0;
  for (const Operation &operation : listing.code) {
    if (!operation.opcode)
      continue;
    model.add(*operation.opcode, std::llround(operation.executions * scale));
    if (isa::getProperties(*operation.opcode).pipe == isa::Pipe::Memory)
      memory += operation.cycles;
  }
  // Unlike the model, `memory` knows of conflicts and scattered sectors.
  double cycles = double(model.getCycles()) / scale;
  return memory > cycles ? std::pair(isa::Unit::Memory, memory)
                         : std::pair(model.getBusiest(), cycles);
}

std::optional<Roofline> computeRoofline(
    std::string_view target, const std::optional<ExplainOptions::Roofs> &roofs,
    const Behaviour &behaviour, const Listing &listing, unsigned invocations) {
  const Card *card = findCard(target);
  if (!card && !roofs)
    return std::nullopt;
  Roofline roofline =
      roofs ? Roofline{"the given roofs", roofs->f32, roofs->f64,
                       roofs->bandwidth}
            : Roofline{std::string(card->name), card->peakF32,
                       card->peakF32 / card->f64Ratio, card->bandwidth};
  roofline.flopsF32 = behaviour.flopsF32;
  roofline.flopsF64 = behaviour.flopsF64;
  roofline.bytes = behaviour.bytes;

  auto limit = [&](std::string_view name, double nanoseconds) {
    if (nanoseconds > roofline.nanoseconds || roofline.bound.empty()) {
      roofline.nanoseconds = nanoseconds;
      roofline.bound = name;
    }
  };
  limit("memory", roofline.bytes / roofline.bandwidth);
  limit("f32", roofline.flopsF32 / roofline.peakF32);
  limit("f64", roofline.flopsF64 / roofline.peakF64);
  if (const isa::Chip *chip = isa::findChip(target); chip && card) {
    auto [unit, cycles] = findBusiestUnit(*chip, listing);
    double warps = llvm::divideCeil(invocations, isa::warpSize),
           rate = card->multiprocessorRate * chip->schedulers *
                  roofline.peakF32 / card->peakF32;
    limit(unit == isa::Unit::Memory ? "load-store" : isa::getName(unit),
          cycles * warps / invocations / rate);
  }
  return roofline;
}

} // namespace coral::explain
