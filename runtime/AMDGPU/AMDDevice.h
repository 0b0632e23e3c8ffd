//===- AMDDevice.h - AMD's cards, through their render nodes --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_AMDGPU_AMDDEVICE_H
#define CORAL_RUNTIME_AMDGPU_AMDDEVICE_H

#include "coral/Runtime/Driver.h"
#include "coral/Runtime/System.h"

namespace coral::runtime {
extern const Driver amdgpuDriver;
} // namespace coral::runtime

namespace coral::runtime::amdgpu {

/// The functions of `amdgpuDriver`, over any kernel.
Result<std::vector<DeviceInfo>> enumerateCards(System &system);
Result<std::unique_ptr<Device>> openCard(System &system, std::string_view which,
                                         const DeviceOptions &options);

} // namespace coral::runtime::amdgpu

#endif // CORAL_RUNTIME_AMDGPU_AMDDEVICE_H
