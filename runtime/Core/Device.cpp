//===- Device.cpp - What all devices have in common -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Runtime/Device.h"

#include "Core/Log.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace coral::runtime {

static Status checkRange(uint64_t offset, uint64_t bytes, uint64_t size) {
  if (offset <= size && bytes <= size - offset)
    return {};
  return usageFailure("a copy of " + std::to_string(bytes) +
                      " bytes at offset " + std::to_string(offset) +
                      " does not fit a buffer of " + std::to_string(size) +
                      " bytes");
}

Status Buffer::write(uint64_t offset, std::span<const uint8_t> from) {
  CORAL_TRY(checkRange(offset, from.size(), size()));
  return from.empty() ? Status() : copyIn(offset, from);
}

Status Buffer::read(uint64_t offset, std::span<uint8_t> to) const {
  CORAL_TRY(checkRange(offset, to.size(), size()));
  return to.empty() ? Status() : copyOut(offset, to);
}

Result<const Kernel *> Module::findKernel(std::string_view name) const {
  if (entries.empty())
    return inputFailure("the binary has no kernel");
  if (name.empty() && entries.size() == 1)
    return entries.front().get();
  std::string names;
  for (const std::unique_ptr<Kernel> &kernel : entries) {
    if (kernel->info().name == name)
      return kernel.get();
    names += (names.empty() ? "'" : ", '") + kernel->info().name + "'";
  }
  if (name.empty())
    return usageFailure("there are several entry points; choose one of " +
                        names + " with --entry");
  return inputFailure("there is no entry point '" + std::string(name) +
                      "', only " + names);
}

Result<Buffer *> Module::findVariable(std::string_view name) const {
  if (auto found = named.find(name); found != named.end())
    return found->second.get();
  return inputFailure("the binary has no variable '" + std::string(name) + "'");
}

namespace {

class HeapMemory final : public HostMemory {
public:
  explicit HeapMemory(std::span<uint8_t> bytes) : HostMemory(bytes) {}
  ~HeapMemory() override { std::free(bytes().data()); }
};

} // namespace

Result<std::unique_ptr<HostMemory>> Device::allocateHost(uint64_t bytes) {
  auto *start = static_cast<uint8_t *>(std::malloc(bytes ? bytes : 1));
  if (!start)
    return deviceFailure("cannot get " + std::to_string(bytes) +
                         " bytes: the host is out of memory");
  return std::make_unique<HeapMemory>(std::span(start, bytes));
}

Device::Device(DeviceInfo info)
    : description(std::move(info)), printer([](std::string_view text) {
        std::fwrite(text.data(), 1, text.size(), stdout);
        std::fflush(stdout);
      }) {}

Result<std::unique_ptr<Module>> Device::load(std::span<const uint8_t> binary) {
  Result<std::unique_ptr<Module>> module = loadImage(binary);
  CORAL_TRY(module);
  Result<Buffer *> variable = (*module)->findVariable(debug::logVariable);
  if (!variable)
    return module;
  Result<std::shared_ptr<Log>> shared = log.lock();
  if (!*shared)
    shared = Log::create(*this);
  CORAL_TRY(shared);
  log = *shared;
  uint64_t address = (*shared)->address();
  CORAL_TRY((*variable)->write(
      0, {reinterpret_cast<uint8_t *>(&address), sizeof address}));
  for (const std::unique_ptr<Kernel> &kernel : (*module)->kernels())
    kernel->log = *shared;
  return module;
}

Status Device::run(std::span<const Launch> launches) {
  auto hasLog = [](const Launch &launch) { return launch.kernel->hasLog(); };
  do {
    auto next = std::ranges::find_if(launches, hasLog);
    if (next == launches.end())
      return runLaunches(launches);
    const Launch &launch = *next++;
    Status ran = runLaunches({launches.begin(), next});
    // What was printed before a fault may explain it.
    Status logged = launch.kernel->log->collect(launch, printer);
    CORAL_TRY(ran);
    CORAL_TRY(logged);
    launches = {next, launches.end()};
  } while (!launches.empty());
  return {};
}

Result<std::vector<double>> Device::time(const Launch &launch, unsigned count) {
  Result<std::vector<double>> times = timeLaunch(launch, count);
  Status logged = launch.kernel->hasLog()
                      ? launch.kernel->log->collect(launch, printer)
                      : Status();
  CORAL_TRY(times);
  CORAL_TRY(logged);
  return times;
}

Result<std::vector<double>> Device::timeLaunch(const Launch &launch,
                                               unsigned count) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (unsigned i = 0; i < count; ++i) {
    Clock::time_point start = Clock::now();
    CORAL_TRY(runLaunches({&launch, 1}));
    times.push_back(
        std::chrono::duration<double, std::milli>(Clock::now() - start)
            .count());
  }
  return times;
}

} // namespace coral::runtime
