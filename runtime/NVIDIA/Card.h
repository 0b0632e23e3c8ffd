//===- Card.h - One GPU's objects and properties --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVIDIA_CARD_H
#define CORAL_RUNTIME_NVIDIA_CARD_H

#include "NVIDIA/Client.h"
#include "coral/Runtime/Device.h"

namespace coral::runtime::nvidia {

struct Card {
  /// Opens entry `index` of the client's list.
  static Result<Card> open(const Client &client, const CardInfo &listing,
                           size_t index);

  CardInfo listing{};
  DeviceInfo info;
  Handle device = 0, subdevice = 0;
  UUID uuid{};
  /// Those of the full chip, disabled units included.
  uint32_t warpsPerTPC = 0, tpcs = 0;
  Cleanup cleanup;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_CARD_H
