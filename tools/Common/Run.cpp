//===- Run.cpp - The command that runs a kernel ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Run.h"
#include "HostFaults.h"
#include "Npy.h"
#include "Reflection.h"
#include "Report.h"

#include "coral/Support/File.h"

#include <ctime>

namespace coral::tools {

using namespace runtime;

namespace {

/// One invocation of the command.
class Run {
public:
  Run(std::string_view tool, const Program &program, const RunOptions &options)
      : tool(tool), program(program), options(options),
        report(tool, options.json) {}

  Status perform();

private:
  Result<std::unique_ptr<Execution>> prepareOn(const std::string &deviceId);
  Status setVariables(const Module &module) const;
  Status saveVariable(const std::string &name, const std::string &path) const;
  void warnOfStrayBindings() const;
  void warnOfOtherTypes() const;
  Status reflect() const;
  Status launchFirst();
  Status launchAndTime();
  Status judgeFindings() const;
  Status save(Slot slot, const std::string &path) const;
  Status print(Slot slot);
  /// The number of values that are beyond the tolerance.
  Result<uint64_t> checkAgainst(Execution &reference);
  /// The emulator's time says nothing about a GPU's, so it launches only once.
  /// So does the sanitizer.
  bool repeats() const {
    return options.repeat && !sanitizer &&
           main->deviceKind() != DeviceKind::Emulator;
  }

  std::string_view tool;
  const Program &program;
  const RunOptions &options;
  Report report;
  Sources sources;
  std::unique_ptr<Execution> main;
  std::unique_ptr<Sanitizer> sanitizer;
};

} // namespace

Result<std::unique_ptr<Execution>> Run::prepareOn(const std::string &deviceId) {
  DeviceOptions deviceOptions = options.deviceOptions;
  deviceOptions.isSerial = options.sanitize;
  Result<std::unique_ptr<Device>> device =
      options.sanitize   ? openDevice("cpu", deviceOptions)
      : deviceId.empty() ? openBestDevice(program.runsOn, deviceOptions)
                         : openDevice(deviceId, deviceOptions);
  CORAL_TRY(device);
  const DeviceInfo &info = (*device)->info();
  if (options.sanitize && !deviceId.empty() && !deviceId.starts_with(info.id))
    report.note(concat("the sanitizer runs on cpu, in place of ", deviceId));
  else if (deviceId.empty())
    report.note(concat("running on ", info.id, " (", info.name, ")"));
  auto execution =
      Execution::prepare(std::move(*device), program, sources, options);
  CORAL_TRY(execution);
  CORAL_TRY(setVariables((*execution)->module()));
  return execution;
}

Status Run::setVariables(const Module &module) const {
  for (const auto &[name, path] : options.gets)
    CORAL_TRY(module.findVariable(name));
  for (const auto &[name, text] : options.sets) {
    Result<Buffer *> variable = module.findVariable(name);
    CORAL_TRY(variable);
    Result<Source> source = readSource(text);
    CORAL_TRY(source);
    if (source->data.size() > (*variable)->size())
      return inputFailure(concat("'", name, "' has ", (*variable)->size(),
                                 " bytes, but its source has ",
                                 source->data.size()));
    CORAL_TRY((*variable)->write(0, source->data));
  }
  return {};
}

Status Run::saveVariable(const std::string &name,
                         const std::string &path) const {
  Result<Buffer *> variable = main->module().findVariable(name);
  CORAL_TRY(variable);
  std::vector<uint8_t> bytes((*variable)->size());
  CORAL_TRY((*variable)->read(0, bytes));
  return writeWholeFile(path, {bytes});
}

void Run::warnOfStrayBindings() const {
  const binary::KernelInfo &kernel = main->kernel();
  for (const auto &[slot, source] : sources)
    if (!isPositional(kernel) && !findBinding(kernel, slot))
      report.note(
          concat("warning: '", kernel.name, "' has no binding ", slot.str()));
}

/// NumPy's default types have 64 bits, and most shaders' have 32. Bytes, and
/// integers that differ only in sign, are usually meant.
void Run::warnOfOtherTypes() const {
  for (const auto &[slot, source] : sources) {
    std::optional<ScalarType> given = source.type,
                              wanted = main->elementType(slot);
    if (!given || !wanted || given == wanted || given->bytes == 1)
      continue;
    if (given->bytes != wanted->bytes || given->kind == ScalarType::Float ||
        wanted->kind == ScalarType::Float)
      report.note(concat("warning: binding ", slot.str(), " holds ",
                         wanted->name(), ", but its source has ", given->name(),
                         "; the bytes are passed unconverted"));
  }
}

Status Run::reflect() const {
  std::vector<binary::KernelInfo> kernels;
  for (const std::unique_ptr<Kernel> &kernel : main->module().kernels())
    kernels.push_back(kernel->info());
  return writeReflection(options.reflect, kernels);
}

Status Run::launchFirst() {
  if (options.sanitize) {
    Result<std::unique_ptr<Sanitizer>> attached = main->attachSanitizer();
    CORAL_TRY(attached);
    sanitizer = std::move(*attached);
  }
  Status printed;
  main->setPrinter([&](std::string_view text) {
    if (options.json)
      printError(text);
    else
      printed = printOut(text);
  });
  Status launched = launchAndTime();
  main->setPrinter(nullptr);
  // They may be why the launch has failed.
  if (sanitizer)
    report.addFindings(sanitizer->findings());
  CORAL_TRY(launched);
  return printed;
}

Status Run::judgeFindings() const {
  if (size_t count = sanitizer->findings().size())
    return inputFailure(concat("the sanitizer found ", count,
                               count == 1 ? " fault" : " faults", " in '",
                               main->kernel().name, "'"));
  CORAL_TRY(sanitizer->checkComplete());
  report.note("the sanitizer found nothing");
  return {};
}

Status Run::launchAndTime() {
  if (repeats() || !(options.json || options.repeat)) {
    CORAL_TRY(main->run());
    report.addLaunch(*main);
    return {};
  }
  Result<std::vector<double>> times = main->runTimed();
  CORAL_TRY(times);
  report.addLaunch(*main);
  report.addTimes(*times);
  return {};
}

Status Run::save(Slot slot, const std::string &path) const {
  Result<OwnedBytes> data = main->read(slot);
  CORAL_TRY(data);
  std::string header;
  if (path.ends_with(".npy")) {
    ScalarType type = main->viewOf(slot);
    header = textOf(sources.at(slot).npyHeader);
    if (header.empty())
      header = makeNpyHeader(type, data->size() / type.bytes);
  }
  return writeWholeFile(path, {bytesOf(header), data->span()});
}

Status Run::print(Slot slot) {
  Result<OwnedBytes> data = main->read(slot);
  CORAL_TRY(data);
  return report.addValues(slot, main->viewOf(slot), data->span());
}

Result<uint64_t> Run::checkAgainst(Execution &reference) {
  CORAL_TRY(reference.run());
  Tolerance tolerance = options.tolerance.value_or(Tolerance());
  uint64_t beyond = 0;
  for (Slot slot : main->writtenSlots()) {
    Result<OwnedBytes> got = main->read(slot), wanted = reference.read(slot);
    CORAL_TRY(got);
    CORAL_TRY(wanted);
    ScalarType type = main->viewOf(slot);
    Comparison comparison =
        compare(type, got->span(), wanted->span(), tolerance);
    report.addComparison(slot, type, comparison, got->span(), wanted->span());
    if (comparison.different && main->elementType(slot) != type)
      report.note(concat("note: ", slot.str(),
                         " has no single element type, so its bits must agree; "
                         "bind a .npy file of floats to compare it as those"));
    beyond += comparison.beyondTolerance;
  }
  report.addVerdict(reference.device().info(), tolerance, beyond == 0);
  return beyond;
}

Status Run::perform() {
  CORAL_TRY(options.validate());
  Result<Sources> read = readSources(options);
  CORAL_TRY(read);
  sources = std::move(*read);
  Result<std::unique_ptr<Execution>> prepared = prepareOn(options.device);
  CORAL_TRY(prepared);
  main = std::move(*prepared);
  warnOfStrayBindings();
  warnOfOtherTypes();
  Result<std::unique_ptr<Execution>> reference =
      options.referenceDevice.empty() ? nullptr
                                      : prepareOn(options.referenceDevice);
  CORAL_TRY(reference);

  std::optional<HostFaultReporter> faults;
  if (main->deviceKind() == DeviceKind::CPU ||
      (*reference && (*reference)->deviceKind() == DeviceKind::CPU))
    faults.emplace(tool, main->kernel().name);
  CORAL_TRY(launchFirst());
  if (!options.reflect.empty())
    CORAL_TRY(reflect());
  for (const auto &[slot, path] : options.saves)
    CORAL_TRY(save(slot, path));
  for (const auto &[name, path] : options.gets)
    CORAL_TRY(saveVariable(name, path));
  for (Slot slot : options.prints)
    CORAL_TRY(print(slot));
  Result<uint64_t> beyond = *reference ? checkAgainst(**reference) : 0;
  CORAL_TRY(beyond);

  if (repeats()) {
    std::clock_t start = std::clock();
    Result<std::vector<double>> times = main->benchmark(options.repeat);
    CORAL_TRY(times);
    if (main->deviceKind() == DeviceKind::CPU)
      report.addProcessorTime(1e3 * double(std::clock() - start) /
                              CLOCKS_PER_SEC / options.repeat);
    report.addTimes(std::move(*times));
  }
  CORAL_TRY(report.finish());
  if (*beyond)
    return inputFailure(concat(*beyond, *beyond == 1 ? " value" : " values",
                               " on ", main->device().info().id,
                               *beyond == 1 ? " is" : " are", " not within ",
                               options.tolerance.value_or(Tolerance()).str(),
                               " of ", (*reference)->device().info().id));
  return sanitizer ? judgeFindings() : Status();
}

Status runProgram(std::string_view tool, const Program &program,
                  const RunOptions &options) {
  return Run(tool, program, options).perform();
}

} // namespace coral::tools
