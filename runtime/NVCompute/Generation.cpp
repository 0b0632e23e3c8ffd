//===- Generation.cpp - What a launch needs to know of a chip -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/Generation.h"

#include "coral/Support/Text.h"

namespace coral::runtime::nvidia {

constexpr uint32_t upTo64[] = {32, 64}, upTo96[] = {32, 64, 96},
                   upTo100[] = {32, 64, 100},
                   upTo164[] = {32, 64, 100, 132, 164},
                   upTo228[] = {32, 64, 100, 132, 164, 196, 228};

/// Class numbers are from NVIDIA/open-gpu-kernel-modules. Where a chip has
/// several of a kind, these are the ones that tinygrad runs on.
constexpr Generation generations[] = {
    {70, "Volta", 0xc3c0, 0xc3b5, 0xc36f, 0xc361, qmd22, 0x70, upTo96},
    {75, "Turing", 0xc5c0, 0xc5b5, 0xc46f, 0xc461, qmd22, 0x75, upTo64},
    {80, "Ampere", 0xc6c0, 0xc6b5, 0xc56f, 0xc461, qmd30, 0x80, upTo164},
    {86, "Ampere", 0xc7c0, 0xc7b5, 0xc56f, 0xc461, qmd30, 0x86, upTo100},
    {89, "Ada", 0xc9c0, 0xc7b5, 0xc56f, 0xc461, qmd30, 0x89, upTo100},
    {90, "Hopper", 0xcbc0, 0xc8b5, 0xc86f, 0xc661, qmd40, 0x90, upTo228},
    {100, "Blackwell", 0xcdc0, 0xc9b5, 0xc96f, 0xc661, qmd50, 0xa0, upTo228},
    {120, "Blackwell", 0xcec0, 0xcab5, 0xc96f, 0xc661, qmd50, 0xa4, upTo100},
};

Result<Engine> findEngine(const DeviceInfo &card, std::string_view advice) {
  if (const isa::Chip *chip = isa::findChip(card.target))
    for (const Generation &generation : generations)
      if (generation.sm == chip->sm)
        return Engine{generation, *chip};
  return deviceFailure(concat(
      card.name, " is ", card.target, ", and this driver launches only on ",
      joinWith(isa::getChips(), ", ", [](auto &chip) { return chip.name; }),
      "; ", advice));
}

} // namespace coral::runtime::nvidia
