//===- Binaries.cpp - Which devices a binary runs on ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Runtime/Binaries.h"
#include "coral/Binary/AMDChip.h"
#include "coral/Binary/Bundle.h"
#include "coral/Binary/PTXNote.h"
#include "coral/Support/Text.h"

namespace coral::runtime {

bool isBinary(binary::Bytes bytes) {
  return binary::ElfFile::hasMagic(bytes) || binary::isBundle(bytes);
}

Result<binary::Note> describeBinary(binary::Bytes bytes) {
  if (binary::isBundle(bytes))
    return inputFailure("it is a bundle, where one binary is needed");
  if (binary::hasPTXNote(bytes))
    return binary::readPTXNote(bytes);
  if (binary::isCubin(bytes)) {
    Result<binary::Cubin> cubin = binary::readCubin(bytes);
    CORAL_TRY(cubin);
    binary::Note note{concat("sm_", cubin->sm)};
    for (const binary::CubinKernel &kernel : cubin->kernels)
      note.kernels.push_back(kernel.info);
    for (const binary::CubinVariable &variable : cubin->variables)
      note.variables.push_back(variable.name);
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

static std::optional<uint64_t> numberAfter(std::string_view prefix,
                                           std::string_view target) {
  return target.starts_with(prefix)
             ? parseUnsigned(target.substr(prefix.size()))
             : std::nullopt;
}
static std::optional<uint64_t> smOf(std::string_view target) {
  return numberAfter("sm_", target);
}
static std::optional<uint64_t> ptxChipOf(std::string_view target) {
  return numberAfter("compute_", target);
}

bool canRun(const DeviceInfo &device, std::string_view target) {
  // NVIDIA's code also runs on the later chips of its major version.
  std::optional<uint64_t> chip = smOf(device.target), code = smOf(target);
  if (chip && code)
    return *chip / 10 == *code / 10 && *chip >= *code;
  if (std::optional<uint64_t> least = ptxChipOf(target))
    return device.compilesPTX && chip >= least;
  if (const binary::AMDChip *amd = binary::AMDChip::find(device.target))
    return amd->runs(target);
  return device.target == target;
}

static Failure refuse(const DeviceInfo &device, std::string_view what,
                      std::string_view targets) {
  return inputFailure(
      concat("the ", what, " is for ", targets, ", but device '", device.id,
             "' runs ", device.target, "; compile with --target ",
             device.target, ", or choose another of 'coral devices'"));
}

Status checkTarget(const DeviceInfo &device, std::string_view target) {
  if (canRun(device, target))
    return {};
  if (ptxChipOf(target) && !device.compilesPTX)
    return inputFailure(concat("the binary is PTX for ", target,
                               ", which only a 'cuda' device runs, and not '",
                               device.id, "'"));
  return refuse(device, "binary", target);
}

Result<std::vector<std::string>> getTargets(binary::Bytes bytes) {
  if (!binary::isBundle(bytes)) {
    Result<binary::Note> note = describeBinary(bytes);
    CORAL_TRY(note);
    return std::vector{note->target};
  }
  auto members = binary::readBundle(bytes);
  CORAL_TRY(members);
  std::vector<std::string> targets;
  for (const binary::BundleMember &member : *members) {
    Result<binary::Note> note = describeBinary(member.bytes);
    if (!note)
      return inputFailure(concat("the bundle's member '", member.name,
                                 "': ", note.failure().message));
    targets.push_back(note->target);
  }
  return targets;
}

Result<binary::Bytes> chooseBinary(const DeviceInfo &device,
                                   binary::Bytes bytes) {
  if (!binary::isBundle(bytes))
    return bytes;
  Result<std::vector<std::string>> targets = getTargets(bytes);
  CORAL_TRY(targets);
  auto best = std::ranges::max_element(*targets, {}, [&](auto &target) {
    return std::tuple(canRun(device, target), target == device.target,
                      smOf(target), ptxChipOf(target));
  });
  if (!canRun(device, *best))
    return refuse(device, "bundle",
                  joinWith(*targets, ", ", [](auto &name) { return name; }));
  return (*binary::readBundle(bytes))[best - targets->begin()].bytes;
}

Result<std::unique_ptr<Module>> loadBinary(Device &device,
                                           binary::Bytes bytes) {
  Result<binary::Bytes> chosen = chooseBinary(device.info(), bytes);
  CORAL_TRY(chosen);
  return device.load(*chosen);
}

Result<binary::Cubin> readCubinFor(const DeviceInfo &device,
                                   binary::Bytes bytes) {
  Result<binary::Note> note = describeBinary(bytes);
  CORAL_TRY(note);
  CORAL_TRY(checkTarget(device, note->target));
  return binary::readCubin(bytes);
}

} // namespace coral::runtime
