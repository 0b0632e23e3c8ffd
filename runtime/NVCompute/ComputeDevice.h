//===- ComputeDevice.h - A device over either kernel driver ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVCOMPUTE_COMPUTEDEVICE_H
#define CORAL_RUNTIME_NVCOMPUTE_COMPUTEDEVICE_H

#include "NVCompute/Connection.h"
#include "coral/Runtime/Driver.h"

namespace coral::runtime::nvidia {

Result<std::unique_ptr<Device>>
makeComputeDevice(const CardDescription &card,
                  std::unique_ptr<Connection> connection,
                  const DeviceOptions &options);

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_COMPUTEDEVICE_H
