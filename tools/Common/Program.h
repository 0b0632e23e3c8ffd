//===- Program.h - What a run runs ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_PROGRAM_H
#define CORAL_TOOLS_COMMON_PROGRAM_H

#include "coral/Runtime/Device.h"

#include <functional>

namespace coral::tools {

/// A binary, or source that is compiled once the device is known.
struct Program {
  std::function<bool(const runtime::DeviceInfo &)> runsOn;
  std::function<Result<std::vector<uint8_t>>(const runtime::DeviceInfo &)>
      binaryFor;

  /// `name` is for messages.
  static Result<Program> ofBinary(const std::string &name,
                                  std::span<const uint8_t> bytes);
};

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_PROGRAM_H
