//===- Devices.h - The command that lists devices -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_DEVICES_H
#define CORAL_TOOLS_COMMON_DEVICES_H

#include "coral/Runtime/Device.h"

namespace coral::tools {

/// Prints every device that can be opened, best first.
Status listDevices(bool asJSON);

/// One line with all that is known of a device but its id and name.
std::string describeDetails(const runtime::DeviceInfo &device);

/// For each NVIDIA or AMD card in `folder`, sysfs's list of PCI devices, that
/// is none of `devices`: what holds it, and what to do.
std::vector<std::string>
explainUnusedCards(const std::string &folder,
                   std::span<const runtime::DeviceInfo> devices);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_DEVICES_H
