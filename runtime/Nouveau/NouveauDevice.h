//===- NouveauDevice.h - NVIDIA's cards under Linux's own driver ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NOUVEAU_NOUVEAUDEVICE_H
#define CORAL_RUNTIME_NOUVEAU_NOUVEAUDEVICE_H

#include "coral/Runtime/Driver.h"
#include "coral/Runtime/System.h"

namespace coral::runtime::nouveau {

/// The functions of `nouveauDriver`, over any kernel.
Result<std::vector<DeviceInfo>> enumerateCards(System &system);
Result<std::unique_ptr<Device>> openCard(System &system, std::string_view which,
                                         const DeviceOptions &options);

} // namespace coral::runtime::nouveau

#endif // CORAL_RUNTIME_NOUVEAU_NOUVEAUDEVICE_H
