//===- SelfTest.h - Kernels that check a device against cpu ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_CORAL_SELFTEST_H
#define CORAL_TOOLS_CORAL_SELFTEST_H

#include "coral/Runtime/Device.h"

namespace coral::tools {

/// Runs the first and simplest kernel, and compares with the known result.
Status runQuickTest(const runtime::DeviceInfo &device);

/// Runs them all, and prints a row for each.
Status runSelfTest(const runtime::DeviceInfo &device);

} // namespace coral::tools

#endif // CORAL_TOOLS_CORAL_SELFTEST_H
