//===- Devices.h - The command that lists devices -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_DEVICES_H
#define CORAL_TOOLS_COMMON_DEVICES_H

#include "coral/Support/Result.h"

namespace coral::tools {

/// Prints every device that can be opened, best first.
Status listDevices(bool asJSON);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_DEVICES_H
