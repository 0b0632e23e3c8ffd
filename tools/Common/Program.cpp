//===- Program.cpp - What a run runs --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"

#include "coral/Runtime/Binaries.h"
#include "coral/Support/Text.h"

namespace coral::tools {

Result<Program> Program::ofBinary(const std::string &name,
                                  std::span<const uint8_t> bytes) {
  Result<std::vector<std::string>> targets = runtime::getTargets(bytes);
  if (!targets)
    return inputFailure(
        concat("cannot load '", name, "': ", targets.failure().message));
  return Program{
      [targets = *targets](const runtime::DeviceInfo &device) {
        return std::ranges::any_of(targets, [&](const std::string &target) {
          return runtime::canRun(device, target);
        });
      },
      [copy = std::vector(bytes.begin(), bytes.end())](
          const runtime::DeviceInfo &device) -> Result<std::vector<uint8_t>> {
        Result<binary::Bytes> chosen = runtime::chooseBinary(device, copy);
        CORAL_TRY(chosen);
        Result<binary::Note> note = runtime::describeBinary(*chosen);
        CORAL_TRY(note);
        CORAL_TRY(runtime::checkTarget(device, note->target));
        return std::vector(chosen->begin(), chosen->end());
      }};
}

} // namespace coral::tools
