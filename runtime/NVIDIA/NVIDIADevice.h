//===- NVIDIADevice.h - NVIDIA's cards through ioctls alone ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVIDIA_NVIDIADEVICE_H
#define CORAL_RUNTIME_NVIDIA_NVIDIADEVICE_H

#include "coral/Runtime/Driver.h"
#include "coral/Runtime/System.h"

namespace coral::runtime::nvidia {

/// The functions of `nvidiaDriver`, over any kernel.
Result<std::vector<DeviceInfo>> enumerateCards(System &system);
Result<std::unique_ptr<Device>> openCard(System &system, std::string_view which,
                                         const DeviceOptions &options);

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_NVIDIADEVICE_H
