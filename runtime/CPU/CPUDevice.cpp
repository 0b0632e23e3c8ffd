//===- CPUDevice.cpp - The host's cores as a device -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Core/HostRange.h"
#include "Core/ThreadPool.h"
#include "Features.h"
#include "WorkgroupRunner.h"
#include "coral/Runtime/Driver.h"

namespace coral::runtime {
namespace cpu {
namespace {

class HostBuffer : public HostRange {
public:
  HostBuffer(Memory allocated, uint64_t size)
      : HostRange(reinterpret_cast<uintptr_t>(allocated.get()),
                  {allocated.get(), size}),
        memory(std::move(allocated)) {}

private:
  Memory memory;
};

/// Deals out the workgroups of a launch: many at a time at first, and fewer
/// towards the end, so that all threads finish together.
class WorkgroupQueue {
public:
  WorkgroupQueue(Dim3 groups, uint64_t total, unsigned threads)
      : groups(groups), total(total), shares(threads * 4) {}

  /// Runs workgroups until none is left or the kernel is stopped.
  Status drain(WorkgroupRunner &runner, const std::atomic<host::Stop> &stop) {
    while (true) {
      auto [first, count] = take();
      if (count == 0)
        return {};
      for (Dim3 id = idOf(first); count > 0; --count, advance(id)) {
        if (stop.load(std::memory_order_relaxed) != host::Stop::No)
          return {};
        CORAL_TRY(runner.run(id));
      }
    }
  }

private:
  std::pair<uint64_t, uint64_t> take() {
    uint64_t first = next.load();
    uint64_t count = 0;
    do
      count = first == total ? 0 : (total - first - 1) / shares + 1;
    while (!next.compare_exchange_weak(first, first + count));
    return {first, count};
  }

  Dim3 idOf(uint64_t index) const {
    uint64_t row = index / groups[0];
    return {uint32_t(index % groups[0]), uint32_t(row % groups[1]),
            uint32_t(row / groups[1])};
  }

  void advance(Dim3 &id) const {
    for (unsigned axis = 0; axis < 3 && ++id[axis] == groups[axis]; ++axis)
      id[axis] = 0;
  }

  Dim3 groups;
  uint64_t total;
  uint64_t shares;
  std::atomic<uint64_t> next = 0;
};

/// The product of the extents, if `T` holds it and it is not zero.
template <typename T>
std::optional<T> volumeOf(Dim3 extents) {
  T volume = 0;
  if (__builtin_mul_overflow(uint64_t(extents[0]) * extents[1], extents[2],
                             &volume) ||
      volume == 0)
    return std::nullopt;
  return volume;
}

DeviceInfo describeHost() { return {"cpu", processorName(), "cpu"}; }

class CPUDevice : public Device {
public:
  explicit CPUDevice(const DeviceOptions &options)
      : Device(describeHost()), timeout(options.timeout),
        isSerial(options.isSerial) {}

  Result<std::unique_ptr<Buffer>> allocate(uint64_t bytes) override {
    Result<Memory> memory = allocateMemory(bytes, "a buffer");
    CORAL_TRY(memory);
    return std::make_unique<HostBuffer>(std::move(*memory), bytes);
  }

  Result<std::unique_ptr<Module>>
  loadImage(std::span<const uint8_t> binary) override {
    return loadModule(binary);
  }

  Status runLaunches(std::span<const Launch> launches) override {
    for (const Launch &launch : launches)
      CORAL_TRY(runOne(launch));
    return {};
  }

private:
  Status runOne(const Launch &launch) {
    std::optional<uint64_t> groups = volumeOf<uint64_t>(launch.groups);
    if (!groups || !volumeOf<uint32_t>(launch.block))
      return usageFailure("the launch is empty, or too large to count");
    Result<Memory> params = allocateMemory(launch.params.size(), "parameters");
    CORAL_TRY(params);
    std::ranges::copy(launch.params, params->get());

    std::vector<WorkgroupRunner> runners;
    while (runners.size() <
           std::min<uint64_t>(*groups, isSerial ? 1 : pool.capacity())) {
      auto runner = WorkgroupRunner::create(launch, params->get());
      CORAL_TRY(runner);
      runners.push_back(std::move(*runner));
    }
    WorkgroupQueue queue(launch.groups, *groups, runners.size());
    return dispatch(*static_cast<const HostKernel *>(launch.kernel), queue,
                    runners);
  }

  Status dispatch(const HostKernel &kernel, WorkgroupQueue &queue,
                  std::span<WorkgroupRunner> runners) {
    std::atomic<host::Stop> &stop = *kernel.stop;
    stop = host::Stop::No;
    std::vector<Status> outcomes(runners.size());
    pool.start(runners.size(), [&](unsigned thread) {
      outcomes[thread] = queue.drain(runners[thread], stop);
      if (!outcomes[thread])
        stop = host::Stop::Cancelled;
    });

    const std::string &name = kernel.info().name;
    if (!pool.wait(timeout)) {
      // Every loop polls the flag, so this ends as soon as the threads run.
      do
        stop = host::Stop::Cancelled;
      while (!pool.wait(std::chrono::seconds(1)));
      return deviceFailure("kernel '" + name + "' did not finish in " +
                           std::to_string(timeout.count()) +
                           " ms, and was stopped");
    }
    for (const Status &outcome : outcomes)
      CORAL_TRY(outcome);
    if (stop == host::Stop::Trapped)
      return deviceFailure("kernel '" + name + "' trapped");
    return {};
  }

  std::chrono::milliseconds timeout;
  bool isSerial;
  ThreadPool pool;
};

Result<std::vector<DeviceInfo>> enumerate() {
  return std::vector{describeHost()};
}

Result<std::unique_ptr<Device>> open(std::string_view which,
                                     const DeviceOptions &options) {
  if (!which.empty() && which != "0")
    return usageFailure("there is no device 'cpu:" + std::string(which) +
                        "'; 'cpu' uses all cores");
  return std::make_unique<CPUDevice>(options);
}

} // namespace
} // namespace cpu

const Driver cpuDriver{"cpu", DeviceKind::CPU, cpu::enumerate, cpu::open};

} // namespace coral::runtime
