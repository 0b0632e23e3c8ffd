//===- Coral.cpp - Coral's side of the benchmark --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Contender.h"

#include "coral-c/Runtime.h"

#include <map>

namespace coral::bench {
namespace {

void check(CoralError *error) {
  if (error)
    fail(coralErrorMessage(error));
}

CoralBuffer *bufferOf(Allocation memory) {
  return reinterpret_cast<CoralBuffer *>(memory.handle);
}

class Coral final : public Contender {
public:
  Coral(const std::string &id, std::span<const uint8_t> binary) {
    constexpr uint32_t timeoutMs = 20'000;
    check(coralDeviceOpen(id.c_str(), timeoutMs, &device));
    check(coralModuleLoad(device, binary.data(), binary.size(), &module));
  }

  ~Coral() override {
    forgetLaunches();
    for (CoralHostMemory *memory : pinned)
      coralHostMemoryRelease(memory);
    coralModuleRelease(module);
    coralDeviceRelease(device);
  }

  std::string name() const override { return coralDeviceInfo(device)->id; }

  Allocation allocate(uint64_t bytes) override {
    CoralBuffer *buffer = nullptr;
    check(coralBufferCreate(device, bytes, &buffer));
    return {reinterpret_cast<uintptr_t>(buffer), bytes};
  }

  void free(Allocation memory) override {
    forgetLaunches();
    coralBufferRelease(bufferOf(memory));
  }

  void *allocateHost(uint64_t bytes) override {
    check(coralHostMemoryCreate(device, bytes, &pinned.emplace_back()));
    return coralHostMemoryData(pinned.back());
  }

  void write(Allocation to, const void *from, size_t bytes) override {
    check(coralBufferWrite(bufferOf(to), 0, from, bytes));
  }

  void read(void *to, Allocation from, uint64_t offset, size_t bytes) override {
    check(coralBufferRead(bufferOf(from), offset, to, bytes));
  }

  void launch(const Call &call) override { check(coralLaunchRun(bind(call))); }

  void record(std::span<const Call> calls) override {
    coralBatchRelease(batch);
    check(coralBatchCreate(device, &batch));
    for (const Call &call : calls)
      check(coralBatchAddLaunch(batch, bind(call)));
  }

  void replay() override { check(coralBatchReplay(batch)); }

private:
  CoralLaunch *bind(const Call &call) {
    CoralLaunch *&launch = launches[call.entry];
    if (!launch)
      check(
          coralLaunchCreate(module, std::string(call.entry).c_str(), &launch));
    coralLaunchSetGroups(launch, call.groups, 1, 1);
    if (call.source.bytes)
      check(coralLaunchBindBuffer(launch, 0, 0, bufferOf(call.source), 0,
                                  call.source.bytes));
    check(coralLaunchBindBuffer(launch, 0, 1, bufferOf(call.result), 0,
                                call.result.bytes));
    check(coralLaunchBindBytes(launch, 0, 2, &call.params, sizeof call.params));
    return launch;
  }

  /// They keep their buffers alive.
  void forgetLaunches() {
    coralBatchRelease(std::exchange(batch, nullptr));
    for (auto [entry, launch] : std::exchange(launches, {}))
      coralLaunchRelease(launch);
  }

  CoralDevice *device = nullptr;
  CoralModule *module = nullptr;
  CoralBatch *batch = nullptr;
  std::map<std::string_view, CoralLaunch *> launches;
  std::vector<CoralHostMemory *> pinned;
};

} // namespace

std::unique_ptr<Contender> openCoral(const std::string &device,
                                     std::span<const uint8_t> binary) {
  return std::make_unique<Coral>(device, binary);
}

} // namespace coral::bench
