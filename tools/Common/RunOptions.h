//===- RunOptions.h - The options of a run --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_RUNOPTIONS_H
#define CORAL_TOOLS_COMMON_RUNOPTIONS_H

#include "CommandLine.h"
#include "Compare.h"

#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Driver.h"

namespace coral::tools {

struct RunOptions {
  struct Input {
    /// A SOURCE.
    std::string text;
    /// Given with --value.
    bool isValue = false;
  };

  /// Empty for the best one.
  std::string device;
  runtime::DeviceOptions deviceOptions;
  std::string entry;
  std::optional<runtime::Dim3> groups, block;
  uint32_t dynamicSharedBytes = 0;
  std::map<runtime::Slot, Input> inputs;
  /// A variable's name, with a SOURCE or a file.
  std::vector<std::pair<std::string, std::string>> sets, gets;

  std::vector<std::pair<runtime::Slot, std::string>> saves;
  std::vector<runtime::Slot> prints;
  std::string reflect;
  uint32_t repeat = 0;
  bool json = false;
  bool sanitize = false;

  std::string referenceDevice;
  std::optional<Tolerance> tolerance;

  void addTo(CommandLine &line);
  /// Checks what no single option can.
  Status validate() const;

  // Parts of those two, for other commands that launch a kernel.
  void addLaunchTo(CommandLine &line);
  /// Without the choice of a device.
  void addEmulatedLaunchTo(CommandLine &line);
  void addToleranceTo(CommandLine &line);
  void addRepeatTo(CommandLine &line);
  Status validateLaunch() const;
};

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_RUNOPTIONS_H
