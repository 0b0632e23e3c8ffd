//===- HostFaults.h - Reports a bad address on the cpu device -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_HOSTFAULTS_H
#define CORAL_TOOLS_COMMON_HOSTFAULTS_H

#include <csignal>
#include <string_view>

namespace coral::tools {

/// While it lives, a bad address on one of the cpu device's threads ends the
/// process as a device failure, with a message. The kernel may have damaged
/// anything, so there is no way to go on, and the runtime leaves signals to the
/// application. The thread that makes it runs no kernels: a fault there is
/// Coral's own, and stays a crash.
class HostFaultReporter {
public:
  HostFaultReporter(std::string_view tool, std::string_view kernel);
  HostFaultReporter(const HostFaultReporter &) = delete;
  HostFaultReporter &operator=(const HostFaultReporter &) = delete;
  ~HostFaultReporter();

private:
  struct sigaction previous;
};

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_HOSTFAULTS_H
