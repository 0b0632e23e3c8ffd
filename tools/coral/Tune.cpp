//===- Tune.cpp - Searches the back end's switches for the fastest code ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The search settles one choice at a time, and keeps the best so far for the
// next. That takes a few dozen trials where all combinations would take
// thousands.

#include "Commands.h"
#include "CompileOptions.h"
#include "Execution.h"
#include "Outputs.h"

#include "coral/ISA/Chip.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Support/File.h"
#include "coral/Support/JSON.h"

#include <algorithm>
#include <set>

namespace coral::tools {

using namespace runtime;
using Switches = std::vector<std::string>;

namespace {

struct Trial {
  /// Beyond those that the user gave.
  Switches switches;
  Compilation compiled;
  uint32_t registers = 0;
  /// Milliseconds, or on the emulator, modelled cycles.
  double cost = 0;
  bool sameResults = true;
};

class Tuner {
public:
  Tuner(std::string name, std::string_view source, CompileOptions options,
        const RunOptions &run, const Sources &sources)
      : name(std::move(name)), source(source), options(std::move(options)),
        run(run), sources(sources) {}

  Status start();
  Status search();
  const Trial &best() const { return trials[bestIndex]; }
  std::string summary() const;
  JSON toJSON() const;

private:
  Result<Compilation> compileWith(const Switches &switches) const;
  Status attempt(const Switches &switches);
  Result<bool> matchesReference() const;
  Result<double> measure();
  void record(Trial trial);
  bool isModelled() const {
    return execution->deviceKind() == DeviceKind::Emulator;
  }

  std::string name;
  std::string_view source;
  CompileOptions options;
  const RunOptions &run;
  const Sources &sources;

  const isa::Chip *chip = nullptr;
  std::unique_ptr<Execution> execution;
  std::map<Slot, OwnedBytes> reference;
  std::vector<Trial> trials;
  size_t bestIndex = 0;
};

} // namespace

static std::string spell(const Switches &switches) {
  return switches.empty() ? "the defaults"
                          : joinWith(switches, " ", [](const auto &text) {
                              return "--switch " + text;
                            });
}

/// Each is a set of switches that exclude each other.
static std::vector<Switches> getChoices(const isa::Chip &chip) {
  // Only the largest budget of each occupancy is of interest.
  std::set<unsigned> budgets;
  for (unsigned warps = chip.maxWarps; warps >= 8; warps -= 4)
    budgets.insert(chip.getRegisterBudget(warps));
  std::vector<Switches> choices = {
      {"unroll=1", "unroll=2", "unroll=8", "unroll=16"}, {}};
  for (unsigned budget : budgets)
    choices.back().push_back(concat("register-budget=", budget));
  for (const char *pass : {"version", "prefetch", "skew", "order", "hoist",
                           "constants", "balance", "uniform", "predicate"})
    choices.push_back({concat("disable=", pass)});
  return choices;
}

Result<Compilation> Tuner::compileWith(const Switches &switches) const {
  CompileOptions changed = options;
  changed.switches.insert(changed.switches.end(), switches.begin(),
                          switches.end());
  return compile(name, source, changed);
}

Result<bool> Tuner::matchesReference() const {
  for (const auto &[slot, wanted] : reference) {
    Result<OwnedBytes> got = execution->read(slot);
    CORAL_TRY(got);
    if (compare(execution->viewOf(slot), got->span(), wanted.span(),
                run.tolerance.value_or(Tolerance()))
            .beyondTolerance)
      return false;
  }
  return true;
}

Result<double> Tuner::measure() {
  if (isModelled())
    return double(execution->device().counters()["modelled_cycles"]);
  using namespace std::chrono_literals;
  constexpr unsigned usualRepeat = 20;
  // Between trials the card only rests for one compilation.
  Result<std::vector<double>> times = execution->benchmark(
      run.repeat ? run.repeat : usualRepeat, trials.empty() ? 1s : 50ms);
  CORAL_TRY(times);
  std::ranges::sort(*times);
  return (*times)[times->size() / 2];
}

void Tuner::record(Trial trial) {
  trial.registers = execution->kernel().registers;
  if (!run.json)
    printError(concat(
        "coral: ", spell(trial.switches), ": ", trial.registers, " registers, ",
        !trial.sameResults ? "other results, so it is not used"
        : isModelled()     ? concat(uint64_t(trial.cost), " modelled cycles")
                           : concat(std::to_string(trial.cost), " ms"),
        "\n"));
  // A smaller gain could be the timer's noise.
  constexpr double leastGain = 0.005;
  if (!trials.empty() && trial.sameResults &&
      trial.cost < best().cost * (1 - leastGain))
    bestIndex = trials.size();
  trials.push_back(std::move(trial));
}

Status Tuner::start() {
  auto isNVIDIA = [](const DeviceInfo &device) {
    return isa::findChip(device.target) != nullptr;
  };
  Result<std::unique_ptr<Device>> device =
      run.device.empty() ? openBestDevice(isNVIDIA, run.deviceOptions)
                         : openDevice(run.device, run.deviceOptions);
  CORAL_TRY(device);
  const DeviceInfo &info = (*device)->info();
  if (chip = isa::findChip(info.target); !chip)
    return usageFailure(concat("only the SASS back end has choices to tune, "
                               "and '",
                               info.id, "' runs ", info.target,
                               "; name an NVIDIA card or emu with --device"));
  options.target = info.target;
  Result<Compilation> compiled = compileWith({});
  CORAL_TRY(compiled);
  printError(compiled->warnings);
  Result<Program> program = Program::ofBinary(name, compiled->bytes);
  CORAL_TRY(program);
  Result<std::unique_ptr<Execution>> prepared =
      Execution::prepare(std::move(*device), *program, sources, run);
  CORAL_TRY(prepared);
  execution = std::move(*prepared);

  CORAL_TRY(execution->run());
  for (Slot slot : execution->writtenSlots()) {
    Result<OwnedBytes> data = execution->read(slot);
    CORAL_TRY(data);
    reference.emplace(slot, std::move(*data));
  }
  CORAL_TRY(execution->restart(compiled->bytes, run));
  CORAL_TRY(execution->run());
  Result<bool> repeatable = matchesReference();
  CORAL_TRY(repeatable);
  if (!*repeatable)
    return inputFailure(
        concat("two launches of '", execution->kernel().name,
               "' give different results, so variants cannot be checked; "
               "remove its race, or allow for it with --tolerance"));
  Result<double> cost = measure();
  CORAL_TRY(cost);
  record({.compiled = std::move(*compiled), .cost = *cost});
  return {};
}

Status Tuner::attempt(const Switches &switches) {
  // A budget may be too small for the kernel, and most switches change nothing.
  Result<Compilation> compiled = compileWith(switches);
  if (!compiled || std::ranges::any_of(trials, [&](const Trial &trial) {
        return trial.compiled.bytes == compiled->bytes;
      }))
    return {};
  CORAL_TRY(execution->restart(compiled->bytes, run));
  CORAL_TRY(execution->run());
  Result<bool> same = matchesReference();
  CORAL_TRY(same);
  Result<double> cost = *same ? measure() : 0.0;
  CORAL_TRY(cost);
  record({.switches = switches,
          .compiled = std::move(*compiled),
          .cost = *cost,
          .sameResults = *same});
  return {};
}

Status Tuner::search() {
  for (const Switches &choice : getChoices(*chip)) {
    // A choice that the user has made stays.
    std::string_view key = choice.front();
    if (choice.size() > 1)
      key = key.substr(0, key.find('='));
    if (std::ranges::any_of(options.switches, [&](std::string_view given) {
          return given.starts_with(key);
        }))
      continue;
    Switches switches = best().switches;
    switches.emplace_back();
    for (const std::string &alternative : choice) {
      switches.back() = alternative;
      CORAL_TRY(attempt(switches));
    }
  }
  return {};
}

std::string Tuner::summary() const {
  std::string ratio = std::to_string(best().cost / trials.front().cost);
  return concat("best of ", trials.size(), " on ",
                execution->device().info().id, ": ", spell(best().switches),
                " (", ratio.substr(0, ratio.find('.') + 4), " of the default ",
                isModelled() ? "modelled cycles" : "time", ")\n");
}

JSON Tuner::toJSON() const {
  auto describe = [&](const Trial &trial) {
    JSON::Members members = {
        {"switches",
         JSON::array(trial.switches, [](const auto &text) { return text; })},
        {"registers", trial.registers},
        {"same_results", trial.sameResults}};
    if (trial.sameResults)
      members.emplace_back(isModelled() ? "modelled_cycles" : "median_ms",
                           trial.cost);
    return JSON::object(members);
  };
  const DeviceInfo &device = execution->device().info();
  return JSON::object({{"device", device.id},
                       {"device_name", device.name},
                       {"kernel", execution->kernel().name},
                       {"best", describe(best())},
                       {"trials", JSON::array(trials, describe)}});
}

Status tuneCommand(Words words) {
  CommandLine line(
      "coral tune", "FILE",
      "Times a kernel with other unroll factors, register budgets and "
      "schedules,\nand writes the fastest binary that gives the same results.");
  RunOptions run;
  CompileOptions options;
  std::string output;
  run.addLaunchTo(line);
  line.addHeading("Tuning");
  line.addString("-o", "OUT", "where the best binary goes", output);
  run.addToleranceTo(line);
  run.addRepeatTo(line);
  line.addFlag("--json", "print every trial as one JSON object", run.json);
  addCompileOptions(line, options);
  line.addEpilogue(R"(
Example:
  coral tune step.wgsl --groups 4096 --bind 0:0=in.npy --bind 0:1=zeros:8388608 -o step.cubin
)");

  return line.run(words, [&](const std::string &path) -> Status {
    CORAL_TRY(run.validateLaunch());
    if (output.empty() || output == "-")
      return usageFailure("name a file for the best binary with -o OUT");
    CORAL_TRY(checkOutputs(path, {output}));
    Result<OwnedBytes> file = readWholeFile(path);
    CORAL_TRY(file);
    if (runtime::isBinary(file->span()))
      return inputFailure(
          concat("'", path, "' is already compiled; tune its source"));
    Result<Sources> sources = readSources(run);
    CORAL_TRY(sources);
    options.import.entry = run.entry;
    options.import.requireOverrides = true;

    Tuner tuner(path, textOf(file->span()), options, run, *sources);
    CORAL_TRY(tuner.start());
    CORAL_TRY(tuner.search());
    CORAL_TRY(writeWholeFile(output, {tuner.best().compiled.bytes}));
    return printOut(run.json ? tuner.toJSON().text() + "\n" : tuner.summary());
  });
}

} // namespace coral::tools
