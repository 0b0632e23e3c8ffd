//===- RunOptions.cpp - The options of a run ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RunOptions.h"

#include <cmath>

namespace coral::tools {

using runtime::Dim3;
using runtime::Slot;

static std::optional<uint32_t> parse32(std::string_view text) {
  std::optional<uint64_t> value = parseUnsigned(text);
  if (!value || *value > UINT32_MAX)
    return std::nullopt;
  return uint32_t(*value);
}

static Status parseCount(std::string_view text, uint32_t least,
                         uint32_t &result) {
  constexpr uint32_t most = INT32_MAX;
  std::optional<uint32_t> value = parse32(text);
  if (!value || *value < least || *value > most)
    return usageFailure(
        concat("expected a whole number from ", least, " to ", most));
  result = *value;
  return {};
}

static Status parseExtents(std::string_view text, std::optional<Dim3> &result) {
  std::vector<std::string_view> pieces = splitAt(text, ',');
  Dim3 extents{1, 1, 1};
  if (pieces.size() > extents.size())
    return usageFailure("expected at most three numbers");
  for (size_t axis = 0; axis < pieces.size(); ++axis)
    CORAL_TRY(parseCount(pieces[axis], 1, extents[axis]));
  result = extents;
  return {};
}

static Result<Slot> parseSlot(std::string_view text) {
  if (text == "push")
    return runtime::pushConstantSlot;
  std::vector<std::string_view> pieces = splitAt(text, ':');
  std::optional<uint32_t> group =
      pieces.size() == 1 ? 0 : parse32(pieces.front());
  std::optional<uint32_t> binding = parse32(pieces.back());
  if (pieces.size() > 2 || !group || !binding)
    return usageFailure(
        concat("expected GROUP:BINDING, a parameter's index or 'push', not '",
               text, "'"));
  return Slot{*group, *binding};
}

/// Parses "SLOT=WHAT".
static Result<std::pair<Slot, std::string>>
parseAssignment(std::string_view text, std::string_view what) {
  size_t equals = text.find('=');
  if (equals == text.npos || equals + 1 == text.size())
    return usageFailure(concat("expected G:B=", what));
  Result<Slot> slot = parseSlot(text.substr(0, equals));
  CORAL_TRY(slot);
  return std::pair(*slot, std::string(text.substr(equals + 1)));
}

static CommandLine::Handler takeInput(RunOptions &options, bool isValue) {
  return [&options, isValue](std::string_view text) -> Status {
    auto input = parseAssignment(text, "SOURCE");
    CORAL_TRY(input);
    if (!options.inputs.insert({input->first, {input->second, isValue}}).second)
      return usageFailure(concat(input->first.str(), " is bound twice"));
    return {};
  };
}

static CommandLine::Handler
takeVariable(std::vector<std::pair<std::string, std::string>> &result,
             std::string_view what) {
  return [&result, what](std::string_view text) -> Status {
    size_t equals = text.find('=');
    if (equals == text.npos || equals + 1 == text.size())
      return usageFailure(concat("expected NAME=", what));
    result.emplace_back(text.substr(0, equals), text.substr(equals + 1));
    return {};
  };
}

static CommandLine::Handler takeDevice(std::string &result) {
  return [&result](std::string_view id) -> Status {
    CORAL_TRY(runtime::findDriver(id));
    result = id;
    return {};
  };
}

static void addDeviceOptions(CommandLine &line, RunOptions &options) {
  line.addHeading("Launch");
  line.add("--device", "DEVICE",
           "one of 'coral devices', or emu:sm_NN; default: the best one",
           takeDevice(options.device));
  line.add("--timeout", "SECONDS",
           "give up on a launch after this long; default: 60",
           [&](std::string_view text) -> Status {
             std::optional<double> seconds = parseDouble(text);
             if (!seconds || !(*seconds > 0 && *seconds <= 1e6))
               return usageFailure(
                   "expected seconds, above 0 and up to 1000000");
             options.deviceOptions.timeout =
                 std::chrono::milliseconds(int64_t(std::ceil(*seconds * 1e3)));
             return {};
           });
}

static void addLaunchOptions(CommandLine &line, RunOptions &options) {
  line.addString("--entry", "NAME", "the entry point, if there are several",
                 options.entry);
  line.add("--groups", "X[,Y,Z]", "the number of workgroups",
           [&](std::string_view text) {
             return parseExtents(text, options.groups);
           });
  line.add("--bind", "G:B=SOURCE",
           "the contents of a binding; 'push' names the push constants",
           takeInput(options, false));

  line.addHeading(
      "Kernels with positional parameters (--bind N=SOURCE passes a buffer)");
  line.add("--value", "N=SOURCE", "pass the bytes themselves",
           takeInput(options, true));
  line.add(
      "--block", "X[,Y,Z]", "the workgroup size",
      [&](std::string_view text) { return parseExtents(text, options.block); });
  line.add("--dynamic-shared", "BYTES",
           "the size of 'extern __shared__' memory",
           [&](std::string_view text) {
             return parseCount(text, 0, options.dynamicSharedBytes);
           });
  line.add("--set", "NAME=SOURCE",
           "write a global or constant variable before the launch",
           takeVariable(options.sets, "SOURCE"));
}

static void addResultOptions(CommandLine &line, RunOptions &options) {
  line.addHeading("Results, of the first launch");
  line.add("--save", "G:B=FILE",
           "write a binding as .npy, or else as raw bytes",
           [&](std::string_view text) -> Status {
             auto save = parseAssignment(text, "FILE");
             CORAL_TRY(save);
             options.saves.push_back(*save);
             return {};
           });
  line.add("--print", "G:B", "print a binding's values on one line",
           [&](std::string_view text) -> Status {
             Result<Slot> slot = parseSlot(text);
             CORAL_TRY(slot);
             options.prints.push_back(*slot);
             return {};
           });
  line.add("--check-against", "DEVICE",
           "run there too, and compare the written bindings",
           takeDevice(options.referenceDevice));
  options.addToleranceTo(line);
  line.addFlag("--sanitize",
               "on cpu, find races, bad indices and reads of unwritten memory",
               options.sanitize);

  line.addHeading("Reports");
  options.addRepeatTo(line);
  line.addFlag("--json", "print one JSON object with all that was asked for",
               options.json);
  line.addString("--reflect", "OUT.json",
                 "describe the kernels and their parameters", options.reflect);
}

void RunOptions::addEmulatedLaunchTo(CommandLine &line) {
  line.addHeading("Launch (with --groups, the emulator counts what happens)");
  addLaunchOptions(line, *this);
}

void RunOptions::addLaunchTo(CommandLine &line) {
  addDeviceOptions(line, *this);
  addLaunchOptions(line, *this);
  line.addEpilogue(R"(
A SOURCE is a .npy file, any other file as raw bytes, zeros:BYTES, or typed values
such as f64:1,2.5. The type may change, for a struct: u32:100,f64:0.5.
)");
}

void RunOptions::addToleranceTo(CommandLine &line) {
  line.add("--tolerance", "ULP|TIER",
           "how far results may differ, such as 2 or ANALYTICAL; default: 0",
           [this](std::string_view text) -> Status {
             Result<Tolerance> parsed = Tolerance::parse(text);
             CORAL_TRY(parsed);
             tolerance = *parsed;
             return {};
           });
}

void RunOptions::addRepeatTo(CommandLine &line) {
  line.add(
      "--repeat", "N", "warm the device up, then time N more launches",
      [this](std::string_view text) { return parseCount(text, 1, repeat); });
}

void RunOptions::addTo(CommandLine &line) {
  addLaunchTo(line);
  line.add("--get", "NAME=FILE", "save a variable's bytes after it",
           takeVariable(gets, "FILE"));
  addResultOptions(line, *this);
}

Status RunOptions::validateLaunch() const {
  if (!groups)
    return usageFailure("give the number of workgroups with --groups X[,Y,Z]");
  return {};
}

Status RunOptions::validate() const {
  CORAL_TRY(validateLaunch());
  if (tolerance && referenceDevice.empty())
    return usageFailure("--tolerance needs --check-against DEVICE");
  if (sanitize && !referenceDevice.empty())
    return usageFailure("--sanitize and --check-against need a run each");
  auto checkBound = [&](std::string_view option, Slot slot) -> Status {
    if (inputs.contains(slot))
      return {};
    return usageFailure(concat(option, " names ", slot.str(),
                               ", which is not bound; add --bind ", slot.str(),
                               "=zeros:BYTES"));
  };
  for (const auto &[slot, path] : saves)
    CORAL_TRY(checkBound("--save", slot));
  for (Slot slot : prints)
    CORAL_TRY(checkBound("--print", slot));
  return {};
}

} // namespace coral::tools
