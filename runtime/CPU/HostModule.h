//===- HostModule.h - A cpu binary, loaded --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CPU_HOSTMODULE_H
#define CORAL_RUNTIME_CPU_HOSTMODULE_H

#include "coral/Binary/HostABI.h"
#include "coral/Runtime/Device.h"

#include <atomic>

namespace coral::runtime::cpu {

namespace host = binary::host;

class HostKernel : public Kernel {
public:
  using Kernel::Kernel;

  /// Exactly one of these is set.
  host::RunFunction *run = nullptr;
  host::ResumeFunction *resume = nullptr;
  /// Whether `run` is a host::PhasesFunction.
  bool hasPhases = false;
  /// The flag that all kernels of the module poll.
  std::atomic<host::Stop> *stop = nullptr;
};

/// Checks that this machine can run `binary`, and maps it into the process.
Result<std::unique_ptr<Module>> loadModule(std::span<const uint8_t> binary);

} // namespace coral::runtime::cpu

#endif // CORAL_RUNTIME_CPU_HOSTMODULE_H
