//===- Card.h - What an AMD card is ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_AMDGPU_CARD_H
#define CORAL_RUNTIME_AMDGPU_CARD_H

#include "DRM/RenderNode.h"
#include "coral/Binary/AMDChip.h"

namespace coral::runtime::amdgpu {

struct Card {
  DeviceInfo info;
  const binary::AMDChip *chip;
  uint32_t shaderEngines;
  /// Of the counter that timestamps read.
  uint32_t ticksPerMillisecond;
  /// The addresses that are the process's to use.
  uint64_t firstAddress, endAddress;
  /// Whether the kernel tells of an access to an unmapped address.
  bool reportsFaults;

  unsigned generation() const { return chip->generation; }
  /// Of the MI300 series, which lacks copies on its compute rings.
  bool hasDies() const { return chip->family == "gfx9-4-generic"; }
  bool hasAccumulators() const { return hasDies() || chip->name == "gfx90a"; }
  /// Otherwise the code finds its scratch memory through user SGPRs.
  bool hasScratchRegisters() const { return hasDies() || generation() >= 11; }
  uint32_t ldsUnit() const { return chip->name == "gfx950" ? 1280 : 512; }
  uint32_t mostLDSBytes() const { return 128 * ldsUnit(); }
};

/// Fails for a card or a kernel that the driver cannot use.
Result<Card> describeCard(const drm::RenderNode &node);

/// Asks AMDGPU_INFO. A kernel with a longer answer cuts it short.
Status query(const drm::RenderNode &node, uint32_t what, void *answer,
             uint32_t bytes, uint32_t engine = 0);

} // namespace coral::runtime::amdgpu

#endif // CORAL_RUNTIME_AMDGPU_CARD_H
