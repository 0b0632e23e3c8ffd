//===- Trials.cpp - What the benchmark measures and checks ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Trials.h"

#include "coral/Support/Text.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <numeric>
#include <unistd.h>

namespace coral::bench {

double seconds() {
  using namespace std::chrono;
  return duration<double>(steady_clock::now().time_since_epoch()).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

template <typename Action>
static double timeOf(Action action) {
  double start = seconds();
  action();
  return seconds() - start;
}

namespace {

/// Launches of `mix` that go back and forth between two buffers, each with
/// parameters of its own.
class Chain {
public:
  static constexpr uint32_t workgroupSize = 128;

  Chain(Contender &runtime, uint32_t elements)
      : runtime(runtime), start(elements),
        buffers{runtime.allocate(4 * elements),
                runtime.allocate(4 * elements)} {
    std::iota(start.begin(), start.end(), 1);
    restart();
  }
  Chain(const Chain &) = delete;
  ~Chain() {
    for (Allocation buffer : buffers)
      runtime.free(buffer);
  }

  void restart() { runtime.write(buffers[0], start.data(), buffers[0].bytes); }

  Call step(uint32_t index) const {
    auto elements = uint32_t(start.size());
    return {"mix",
            elements / workgroupSize,
            buffers[index % 2],
            buffers[1 - index % 2],
            {elements - 1, index + 1}};
  }

  /// Checks the state after so many steps from the start.
  void check(uint32_t steps) {
    // A step rotates the elements and maps them all alike, and so do many.
    uint32_t shift = 0, factor = 1, addend = 0;
    for (uint32_t salt = 1; salt <= steps; ++salt) {
      shift += 4099 * salt;
      factor *= 1664525;
      addend = addend * 1664525 + salt;
    }
    std::vector<uint32_t> got(start.size());
    runtime.read(got.data(), buffers[steps % 2], 0, buffers[0].bytes);
    for (size_t i = 0; i < got.size(); ++i)
      if (got[i] != start[(i + shift) & (got.size() - 1)] * factor + addend)
        fail(concat(runtime.name(), ": element ", i, " is wrong after ", steps,
                    " launches"));
  }

private:
  Contender &runtime;
  std::vector<uint32_t> start;
  Allocation buffers[2];
};

struct Footprint {
  double residentKiB = 0, descriptors = 0;

  static Footprint measure() {
    // What malloc keeps for reuse is no leak.
    malloc_trim(0);
    double size = 0, pages = 0;
    std::ifstream("/proc/self/statm") >> size >> pages;
    return {pages * getpagesize() / 1024,
            double(std::ranges::distance(
                std::filesystem::directory_iterator("/proc/self/fd")))};
  }
};

} // namespace

void warmUp(Contender &runtime, const Sizes &sizes) {
  Chain chain(runtime, sizes.wideElements);
  for (double end = seconds() + sizes.warmUpSeconds; seconds() < end;)
    runtime.launch(chain.step(0));
}

void getFirstResult(Contender &runtime) {
  Chain chain(runtime, Chain::workgroupSize);
  runtime.launch(chain.step(0));
  chain.check(1);
}

Figures timeLaunches(Contender &runtime, const Sizes &sizes) {
  Chain chain(runtime, Chain::workgroupSize);
  std::vector<double> times;
  for (uint32_t i = 0; i < sizes.launches; ++i)
    times.push_back(timeOf([&] { runtime.launch(chain.step(i)); }));
  chain.check(sizes.launches);
  return {{"launch and wait, us", median(times) * 1e6}};
}

Figures timeBatches(Contender &runtime, const Sizes &sizes) {
  constexpr uint32_t steps = 200;
  Figures figures;
  for (uint32_t elements : {Chain::workgroupSize, sizes.wideElements}) {
    Chain chain(runtime, elements);
    std::vector<Call> calls;
    for (uint32_t i = 0; i < steps; ++i)
      calls.push_back(chain.step(i));
    runtime.record(calls);
    std::vector<double> times;
    for (uint32_t i = 0; i < sizes.replays; ++i) {
      chain.restart();
      times.push_back(timeOf([&] { runtime.replay(); }));
      chain.check(steps);
    }
    figures.push_back(
        {concat("batch of 200 x ", calls[0].groups, " groups, us"),
         median(times) * 1e6});
  }
  return figures;
}

/// Each launch ends on stores that are slow to drain, and the next one starts
/// by reading them on other multiprocessors.
static void scatterInBatches(Contender &runtime, uint32_t elements,
                             uint32_t replays) {
  constexpr uint32_t steps = 200;
  Chain chain(runtime, elements);
  std::vector<uint32_t> wanted(elements), got(elements);
  std::iota(wanted.begin(), wanted.end(), 1);
  std::vector<Call> calls;
  for (uint32_t step = 0; step < steps; ++step) {
    calls.push_back(chain.step(step));
    calls.back().entry = "scatter";
    auto [mask, salt] = calls.back().params;
    for (uint32_t i = 0; i < elements; ++i)
      got[(i * 40503 + salt) & mask] =
          wanted[(i * 25173 + 4099 * salt) & mask] * 1664525 + salt;
    std::swap(wanted, got);
  }
  runtime.record(calls);
  for (uint32_t i = 0; i < replays; ++i) {
    chain.restart();
    runtime.replay();
    runtime.read(got.data(), calls.back().result, 0, calls.back().result.bytes);
    if (got != wanted)
      fail(concat(runtime.name(), ": a launch of ", calls[0].groups,
                  " groups missed a write of the one before it"));
  }
}

Figures checkOrder(Contender &runtime, const Sizes &sizes) {
  uint32_t launches = 0;
  double time = timeOf([&] {
    for (uint32_t elements = sizes.wideElements;
         elements >= Chain::workgroupSize; elements /= 4) {
      scatterInBatches(runtime, elements, sizes.replays);
      launches += 200 * sizes.replays;
    }
  });
  return {{concat(launches, " launches that scatter, s"), time}};
}

static void timeRoundTrips(Contender &runtime, const Sizes &sizes,
                           std::string_view kind, std::span<uint32_t> sent,
                           std::span<uint32_t> got, Figures &figures) {
  size_t bytes = sent.size_bytes();
  Allocation buffer = runtime.allocate(bytes);
  std::vector<double> up, down;
  // Short copies get enough rounds to outlast what the trial before left
  // behind.
  size_t rounds = std::clamp<size_t>(sizes.copyBytes / 4 / bytes, 7, 201);
  for (uint32_t round = 0; round < rounds; ++round) {
    std::iota(sent.begin(), sent.end(), round);
    up.push_back(timeOf([&] { runtime.write(buffer, sent.data(), bytes); }));
    down.push_back(timeOf([&] { runtime.read(got.data(), buffer, 0, bytes); }));
    if (std::memcmp(sent.data(), got.data(), bytes) != 0)
      fail(runtime.name() + ": a copy came back changed");
  }
  runtime.free(buffer);
  std::string what = concat(bytes >> 10, " KiB ", kind, ", GB/s");
  figures.push_back({"upload " + what, double(bytes) / median(up) / 1e9});
  figures.push_back({"download " + what, double(bytes) / median(down) / 1e9});
}

Figures timeCopies(Contender &runtime, const Sizes &sizes) {
  size_t most = sizes.copyBytes / 4;
  std::vector<uint32_t> pageable(2 * most);
  auto *pinned =
      static_cast<uint32_t *>(runtime.allocateHost(2 * sizes.copyBytes));
  Figures figures;
  for (auto [kind, host] :
       {std::pair{"pageable", pageable.data()}, {"pinned", pinned}})
    for (size_t words : {most / 4096, most / 256, most / 16, most})
      timeRoundTrips(runtime, sizes, kind, {host, words}, {host + most, words},
                     figures);
  return figures;
}

static void sweepBinding(Contender &runtime, uint64_t bytes) {
  constexpr uint32_t salt = 7;
  Allocation buffer = runtime.allocate(bytes);
  auto elements = uint32_t(bytes / 4);
  for (const char *entry : {"fill", "update"})
    runtime.launch({entry, elements / 256, {}, buffer, {0, salt}});
  std::vector<uint32_t> got(std::min(elements, 1U << 24));
  for (uint32_t first = 0; first < elements; first += got.size()) {
    runtime.read(got.data(), buffer, 4 * uint64_t(first), 4 * got.size());
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < got.size(); ++i)
      wrong |= got[i] ^ (((first + i) * 2654435761U + salt) * 3 + elements);
    if (wrong)
      fail(concat(runtime.name(), ": an element after ", first, " is wrong"));
  }
  runtime.free(buffer);
}

static void sweepGrid(Contender &runtime, uint32_t groups) {
  uint32_t last = 0;
  Allocation word = runtime.allocate(sizeof last);
  runtime.write(word, &last, sizeof last);
  runtime.launch({"mark_last", groups, {}, word});
  runtime.read(&last, word, 0, sizeof last);
  if (last != groups - 1)
    fail(runtime.name() + ": the last workgroup did not run");
  runtime.free(word);
}

Figures reachLimits(Contender &runtime, const Sizes &sizes) {
  return {{concat("all of a ", sizes.bindingBytes >> 10, " KiB binding, s"),
           timeOf([&] { sweepBinding(runtime, sizes.bindingBytes); })},
          {concat(sizes.mostGroups, " groups in x, s"),
           timeOf([&] { sweepGrid(runtime, sizes.mostGroups); })}};
}

/// Calls `action` with each number below `count`. The first tenth may still
/// fill caches and rings.
template <typename Action>
static void repeatSteadily(uint32_t count, const std::string &what,
                           Figures &figures, Action action) {
  Footprint before;
  double time = timeOf([&] {
    for (uint32_t i = 0; i < count; ++i) {
      if (i == count / 10)
        before = Footprint::measure();
      action(i);
    }
  });
  Footprint after = Footprint::measure();
  double growth = after.residentKiB - before.residentKiB;
  if (growth > 1024 || after.descriptors != before.descriptors)
    fail(concat("the process grew by ", int64_t(growth), " KiB and ",
                int64_t(after.descriptors - before.descriptors),
                " descriptors during the ", what));
  figures.push_back({concat(count, " ", what, ", s"), time});
  figures.push_back({"  growth of the process, KiB", growth});
}

Figures endure(Contender &runtime, const Sizes &sizes) {
  Figures figures;
  Chain chain(runtime, Chain::workgroupSize);
  repeatSteadily(sizes.manyLaunches, "launches", figures,
                 [&](uint32_t i) { runtime.launch(chain.step(i)); });
  chain.check(sizes.manyLaunches);

  // Together the rounds take more than any card has, so a leak there fails too.
  repeatSteadily(
      sizes.rounds, "allocate/free rounds", figures, [&](uint32_t i) {
        Allocation large = runtime.allocate(sizes.roundBytes);
        Allocation small = runtime.allocate(4 + i);
        uint32_t got = 0;
        runtime.launch({"fill", 1, {}, large, {0, i}});
        runtime.read(&got, large, 0, sizeof got);
        if (got != i)
          fail(runtime.name() + ": a new buffer does not keep a value");
        runtime.free(large);
        runtime.free(small);
      });
  return figures;
}

} // namespace coral::bench
