//===- Binaries.cpp - Which devices a binary runs on ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Runtime/Binaries.h"
#include "coral/Binary/AMDChip.h"
#include "coral/Support/Text.h"

namespace coral::runtime {

Result<binary::Note> describeBinary(binary::Bytes bytes) {
  if (binary::isCubin(bytes)) {
    Result<binary::Cubin> cubin = binary::readCubin(bytes);
    CORAL_TRY(cubin);
    binary::Note note{concat("sm_", cubin->sm)};
    for (const binary::CubinKernel &kernel : cubin->kernels)
      note.kernels.push_back(kernel.info);
    return note;
  }
  Result<binary::ElfFile> file = binary::ElfFile::parse(bytes);
  CORAL_TRY(file);
  Result<std::optional<binary::Note>> note = binary::readNote(*file);
  CORAL_TRY(note);
  if (!*note)
    return inputFailure("it is neither a cubin nor a binary that 'coral "
                        "compile' made");
  return std::move(**note);
}

static std::optional<uint64_t> smOf(std::string_view target) {
  return target.starts_with("sm_") ? parseUnsigned(target.substr(3))
                                   : std::nullopt;
}

bool canRun(const DeviceInfo &device, std::string_view target) {
  // NVIDIA's code also runs on the later chips of its major version.
  std::optional<uint64_t> chip = smOf(device.target), code = smOf(target);
  if (chip && code)
    return *chip / 10 == *code / 10 && *chip >= *code;
  if (const binary::AMDChip *amd = binary::AMDChip::find(device.target))
    return amd->runs(target);
  return device.target == target;
}

Status checkTarget(const DeviceInfo &device, std::string_view target) {
  if (canRun(device, target))
    return {};
  return inputFailure(concat("the binary is for ", target, ", but device '",
                             device.id, "' runs ", device.target,
                             "; compile with --target ", device.target,
                             ", or choose another of 'coral devices'"));
}

Result<binary::Cubin> readCubinFor(const DeviceInfo &device,
                                   binary::Bytes bytes) {
  Result<binary::Note> note = describeBinary(bytes);
  CORAL_TRY(note);
  CORAL_TRY(checkTarget(device, note->target));
  return binary::readCubin(bytes);
}

} // namespace coral::runtime
