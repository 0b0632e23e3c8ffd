//===- Topology.h - Where a device sits in the machine --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_TOPOLOGY_H
#define CORAL_RUNTIME_CORE_TOPOLOGY_H

#include "coral/Runtime/Device.h"
#include "coral/Runtime/System.h"

namespace coral::runtime {

/// Fills in `numaNode`, `pciPath` and `linkBytesPerSecond` from `pciAddress`,
/// as far as sysfs tells them.
void describeTopology(System &system, DeviceInfo &info);

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_TOPOLOGY_H
