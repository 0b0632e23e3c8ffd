//===- Log.h - The host's side of printing and assertions -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_LOG_H
#define CORAL_RUNTIME_CORE_LOG_H

#include "coral/Debug/Log.h"
#include "coral/Runtime/Device.h"

namespace coral::runtime {

/// Memory that the modules of a device print into. It is empty between
/// launches.
class Log {
public:
  static Result<std::shared_ptr<Log>> create(Device &device);

  uint64_t address() const { return memory->address(); }

  /// Prints what the launch has logged, and fails if an assertion has.
  Status collect(const Launch &launch, const Printer &printer);

private:
  Status clear();

  std::unique_ptr<Buffer> memory;
  debug::LogHeader empty{};
};

/// The coordinates of a linear index, x first.
Dim3 unravel(uint64_t index, Dim3 extents);

/// "invocation (1, 0, 0) of workgroup (2, 0, 0)"
std::string describeInvocation(Dim3 invocation, Dim3 workgroup);

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_LOG_H
