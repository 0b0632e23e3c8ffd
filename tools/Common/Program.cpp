//===- Program.cpp - What a run runs --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"

#include "coral/Runtime/Binaries.h"
#include "coral/Support/Text.h"

namespace coral::tools {

Result<Program> Program::ofBinary(const std::string &name,
                                  std::span<const uint8_t> bytes) {
  Result<binary::Note> note = runtime::describeBinary(bytes);
  if (!note)
    return inputFailure(
        concat("cannot load '", name, "': ", note.failure().message));
  return Program{
      [target = note->target](const runtime::DeviceInfo &device) {
        return runtime::canRun(device, target);
      },
      [target = note->target, copy = std::vector(bytes.begin(), bytes.end())](
          const runtime::DeviceInfo &device) -> Result<std::vector<uint8_t>> {
        CORAL_TRY(runtime::checkTarget(device, target));
        return copy;
      }};
}

} // namespace coral::tools
