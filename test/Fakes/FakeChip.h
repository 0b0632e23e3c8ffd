//===- FakeChip.h - The NVIDIA chips that the fakes can be ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKECHIP_H
#define CORAL_TEST_FAKES_FAKECHIP_H

#include "Block.h"

namespace coral::test {

struct FakeChip {
  unsigned sm;
  const char *name;
  /// What NVIDIA's driver and nouveau call it.
  uint32_t smVersion, chipset;
  uint32_t computeClass, copyClass, channelClass, userModeClass;
  uint32_t qmdVersion, sassVersion;
  uint32_t warpsPerSM, mostSharedKiB;

  static constexpr uint32_t gpcs = 8, tpcsPerGPC = 9, enabledTPCs = 66;
};

// clang-format off
inline constexpr FakeChip fakeChips[] = {
  { 61, "P40",      0x601, 0x132, 0xc1c0, 0xc1b5, 0xc06f,      0,    0,    0, 64,  96},
  { 70, "Titan V",  0x700, 0x140, 0xc3c0, 0xc3b5, 0xc36f, 0xc361, 0x22, 0x70, 64,  96},
  { 75, "RTX 2080", 0x705, 0x164, 0xc5c0, 0xc5b5, 0xc46f, 0xc461, 0x22, 0x75, 32,  64},
  { 80, "A100",     0x802, 0x170, 0xc6c0, 0xc6b5, 0xc56f, 0xc461, 0x30, 0x80, 64, 164},
  { 86, "RTX 3090", 0x806, 0x172, 0xc7c0, 0xc7b5, 0xc56f, 0xc461, 0x30, 0x86, 48, 100},
  { 89, "RTX 4090", 0x809, 0x192, 0xc9c0, 0xc7b5, 0xc56f, 0xc461, 0x30, 0x89, 48, 100},
  { 90, "H100",     0x900, 0x180, 0xcbc0, 0xc8b5, 0xc86f, 0xc661, 0x40, 0x90, 64, 228},
  {100, "B200",     0xa00, 0x1a0, 0xcdc0, 0xc9b5, 0xc96f, 0xc661, 0x50, 0xa0, 64, 228},
  {120, "RTX 5090", 0xa04, 0x1b2, 0xcec0, 0xcab5, 0xc96f, 0xc661, 0x50, 0xa4, 48, 100},
};
// clang-format on

inline const FakeChip &findFakeChip(unsigned sm) {
  for (const FakeChip &chip : fakeChips)
    if (chip.sm == sm)
      return chip;
  require(false, "the fakes have such a chip");
  return fakeChips[0];
}

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKECHIP_H
