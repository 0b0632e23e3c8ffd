//===- coral-bench-runtime.cpp - The runtime beside libcuda ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Trials.h"

#include "CommandLine.h"
#include "coral/Support/File.h"
#include "coral/Support/Text.h"

#include <sys/wait.h>
#include <unistd.h>

using namespace coral;
using namespace coral::bench;

void bench::fail(const std::string &message) {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  std::_Exit(1);
}

constexpr Sizes fullSizes{.warmUpSeconds = 1,
                          .launches = 20'000,
                          .replays = 300,
                          .wideElements = 1 << 17,
                          .manyLaunches = 1'000'000,
                          .rounds = 1000,
                          .mostGroups = 0x7fffffff,
                          .copyBytes = 256 << 20,
                          .roundBytes = 512 << 20,
                          .bindingBytes = uint64_t(6) << 30};
constexpr Sizes smallSizes{.launches = 20,
                           .replays = 2,
                           .wideElements = 256,
                           .manyLaunches = 50,
                           .rounds = 20,
                           .mostGroups = 100,
                           .copyBytes = 4 << 20,
                           .roundBytes = 4 << 20,
                           .bindingBytes = 1 << 14};

using Opener = std::function<std::unique_ptr<Contender>()>;

/// In a new process, of which the parent has no device open.
static double timeFirstResult(const Opener &open) {
  int ends[2];
  double time = 0;
  if (pipe(ends) != 0)
    fail("cannot make a pipe");
  if (fork() == 0) {
    double start = seconds();
    std::unique_ptr<Contender> runtime = open();
    getFirstResult(*runtime);
    time = seconds() - start;
    runtime.reset();
    _exit(write(ends[1], &time, sizeof time) != sizeof time);
  }
  close(ends[1]);
  if (read(ends[0], &time, sizeof time) != sizeof time)
    fail("the first result did not come");
  close(ends[0]);
  wait(nullptr);
  return time;
}

/// A row for each figure, with a column for each runtime.
static void print(const std::vector<Figures> &columns) {
  for (size_t row = 0; row < columns[0].size(); ++row) {
    std::printf("%-42s", columns[0][row].label.c_str());
    for (const Figures &column : columns)
      std::printf(" %10.2f", column[row].value);
    if (columns.size() == 2)
      std::printf(" %10.2f", columns[0][row].value / columns[1][row].value);
    std::printf("\n");
  }
  std::fflush(stdout);
}

static void compareStarts(std::span<const Opener> openers) {
  std::vector<std::vector<double>> times(openers.size());
  for (unsigned round = 0; round < 5; ++round)
    for (size_t i = 0; i < openers.size(); ++i)
      times[i].push_back(timeFirstResult(openers[i]));
  std::vector<Figures> columns;
  for (const std::vector<double> &series : times)
    columns.push_back(
        {{"start to the first result, ms", median(series) * 1e3}});
  print(columns);
}

static Status runTrials(std::string_view names, std::span<const Opener> openers,
                        const Sizes &sizes) {
  struct Trial {
    std::string_view name;
    Figures (*run)(Contender &, const Sizes &);
    bool isCompared;
  };
  static constexpr Trial trials[] = {
      {"launch", timeLaunches, true}, {"batch", timeBatches, true},
      {"copy", timeCopies, true},     {"order", checkOrder, false},
      {"limits", reachLimits, false}, {"endurance", endure, false}};
  std::vector<std::string_view> wanted = splitAt(names, ',');
  for (std::string_view name : wanted)
    if (name != "start" && !std::ranges::count(trials, name, &Trial::name))
      return usageFailure(concat("there is no trial '", name, "'"));

  std::printf("%-42s %10s%s\n", "", "coral",
              openers.size() == 2 ? "    libcuda      ratio" : "");
  std::fflush(stdout);
  if (std::ranges::count(wanted, "start"))
    compareStarts(openers);
  std::vector<std::unique_ptr<Contender>> runtimes;
  for (const Opener &open : openers)
    runtimes.push_back(open());
  for (const Trial &trial : trials) {
    if (!std::ranges::count(wanted, trial.name))
      continue;
    if (trial.isCompared)
      warmUp(*runtimes[0], sizes);
    std::vector<Figures> columns;
    for (size_t i = 0; i < (trial.isCompared ? runtimes.size() : 1); ++i)
      columns.push_back(trial.run(*runtimes[i], sizes));
    print(columns);
  }
  return tools::printOut(
      concat("all results on ", runtimes[0]->name(), " are right\n"));
}

static Status dispatch(tools::Words words) {
  tools::CommandLine line(
      "coral-bench-runtime", "BINARY",
      "Times the runtime, and checks every result. BINARY is kernels.wgsl,\n"
      "compiled for the device.");
  std::string device, names = "start,launch,batch,copy,order,limits,endurance";
  bool withLibcuda = false, isSmall = false;
  line.addString("--device", "D", "Coral's device (default: the best one)",
                 device);
  line.addString("--trials", "LIST", "Some of " + names, names);
  line.addFlag("--libcuda", "Compare with libcuda on its first card",
               withLibcuda);
  line.addFlag("--small", "Use sizes that suit an emulator", isSmall);
  return line.run(words, [&](const std::string &path) -> Status {
    Result<OwnedBytes> binary = readWholeFile(path);
    CORAL_TRY(binary);
    std::vector<Opener> openers{
        [&] { return openCoral(device, binary->span()); }};
    if (withLibcuda)
      openers.emplace_back([&] { return openLibcuda(binary->span()); });
    return runTrials(names, openers, isSmall ? smallSizes : fullSizes);
  });
}

int main(int argc, char **argv) {
  std::vector<std::string_view> words(argv + 1, argv + argc);
  tools::exitWith("coral-bench-runtime", dispatch(words));
}
