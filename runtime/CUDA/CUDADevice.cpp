//===- CUDADevice.cpp - NVIDIA's cards through libcuda --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CUDA/Library.h"
#include "Core/DeviceIndex.h"
#include "Core/F64Ratio.h"
#include "Core/Topology.h"
#include "coral/Binary/PTXNote.h"
#include "coral/Runtime/Batch.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Runtime/Driver.h"
#include "coral/Runtime/System.h"

#include <algorithm>

namespace coral::runtime::cuda {
namespace {

/// A card's primary context, through which every call goes.
struct Session {
  const Library &cu;
  Context context = nullptr;
  /// Set once a wait has timed out. Most of libcuda, freeing included, would
  /// then block for as long as the kernel runs.
  std::optional<Failure> hang;

  template <typename Function, typename... Arguments>
  Status call(Function Library::*function, Arguments... arguments) const {
    if (hang)
      return *hang;
    CORAL_TRY(cu.call(cu.setContext, context));
    return cu.call(cu.*function, arguments...);
  }
};

/// Memory that something else owns.
class CUDARange : public Buffer {
public:
  CUDARange(const Session &session, uint64_t address, uint64_t bytes)
      : Buffer(address, bytes), session(session) {}

protected:
  const Session &session;

private:
  Status copyIn(uint64_t offset, std::span<const uint8_t> from) override {
    return session.call(&Library::copyIn, address() + offset, from.data(),
                        from.size());
  }

  Status copyOut(uint64_t offset, std::span<uint8_t> to) const override {
    return session.call(&Library::copyOut, to.data(), address() + offset,
                        to.size());
  }
};

class CUDABuffer final : public CUDARange {
public:
  using CUDARange::CUDARange;
  ~CUDABuffer() override { (void)session.call(&Library::free, address()); }
};

class PinnedMemory final : public HostMemory {
public:
  PinnedMemory(const Session &session, std::span<uint8_t> bytes)
      : HostMemory(bytes), session(session) {}
  ~PinnedMemory() override {
    (void)session.call(&Library::freeHost, bytes().data());
  }

private:
  const Session &session;
};

struct CUDAKernel final : Kernel {
  CUDAKernel(binary::KernelInfo info, FunctionHandle function)
      : Kernel(std::move(info)), function(function) {}

  FunctionHandle function;
};

class CUDAModule final : public Module {
public:
  CUDAModule(const Session &session, ModuleHandle handle)
      : session(session), handle(handle) {}
  ~CUDAModule() override { (void)session.call(&Library::unloadModule, handle); }

  Status addEntry(const binary::KernelInfo &info) {
    FunctionHandle function = nullptr;
    CORAL_TRY(session.call(&Library::function, &function, handle,
                           info.symbol.c_str()));
    addKernel(std::make_unique<CUDAKernel>(info, function));
    return {};
  }

  Status addNamed(const std::string &name) {
    uint64_t address = 0;
    size_t bytes = 0;
    CORAL_TRY(session.call(&Library::variable, &address, &bytes, handle,
                           name.c_str()));
    addVariable(name, std::make_unique<CUDARange>(session, address, bytes));
    return {};
  }

private:
  const Session &session;
  ModuleHandle handle;
};

class CUDADevice final : public Device {
public:
  CUDADevice(DeviceInfo info, Session session, int card, DeviceOptions options)
      : Device(std::move(info)), session(std::move(session)), card(card),
        options(options) {}

  ~CUDADevice() override {
    for (Event event : events)
      (void)session.call(&Library::destroyEvent, event);
    (void)session.call(&Library::releaseContext, card);
  }

  Result<std::unique_ptr<Buffer>> allocate(uint64_t bytes) override {
    uint64_t address = 0;
    CORAL_TRY(session.call(&Library::allocate, &address,
                           std::max<uint64_t>(bytes, 1)));
    return std::make_unique<CUDABuffer>(session, address, bytes);
  }

  Result<std::unique_ptr<HostMemory>> allocateHost(uint64_t bytes) override {
    void *start = nullptr;
    CORAL_TRY(session.call(&Library::allocateHost, &start,
                           std::max<uint64_t>(bytes, 1), 0));
    return std::make_unique<PinnedMemory>(
        session, std::span(static_cast<uint8_t *>(start), bytes));
  }

  Result<std::unique_ptr<Module>>
  loadImage(std::span<const uint8_t> bytes) override {
    Result<binary::Note> note = describeBinary(bytes);
    CORAL_TRY(note);
    CORAL_TRY(checkTarget(info(), note->target));
    if (binary::hasPTXNote(bytes))
      for (const binary::KernelInfo &kernel : note->kernels)
        CORAL_TRY(binary::checkPTXResources(kernel));
    // The copy is aligned, and has the zero that ends PTX.
    std::string image(bytes.begin(), bytes.end());
    ModuleHandle handle = nullptr;
    CORAL_TRY(session.call(&Library::loadModule, &handle, image.c_str()));
    auto module = std::make_unique<CUDAModule>(session, handle);
    for (const binary::KernelInfo &kernel : note->kernels)
      CORAL_TRY(module->addEntry(kernel));
    for (const std::string &name : note->variables)
      CORAL_TRY(module->addNamed(name));
    return module;
  }

  Status runLaunches(std::span<const Launch> launches) override {
    return runAll(launches);
  }

  Result<std::vector<double>> timeLaunch(const Launch &launch,
                                         unsigned count) override {
    std::vector<double> times;
    while (times.size() < count) {
      size_t queued = std::min(count - times.size(), mostQueued);
      CORAL_TRY(record(0));
      for (size_t i = 1; i <= queued; ++i) {
        CORAL_TRY(enqueue(launch));
        CORAL_TRY(record(i));
      }
      for (size_t i = 1; i <= queued; ++i) {
        float milliseconds = 0;
        CORAL_TRY(wait(i, options.timeout));
        CORAL_TRY(session.call(&Library::elapsedTime, &milliseconds,
                               events[i - 1], events[i]));
        times.push_back(milliseconds);
      }
    }
    return times;
  }

private:
  /// libcuda blocks, without a time limit, when its queue is full.
  static constexpr size_t mostQueued = 128;

  /// Its copies stay on the card.
  class QueuedBatch final : public Batch {
  public:
    QueuedBatch(CUDADevice &device, std::vector<Step> steps)
        : Batch(std::move(steps)), device(device) {}
    Status replay() override { return device.runAll(steps()); }

  private:
    CUDADevice &device;
  };

  Result<std::unique_ptr<Batch>> makeBatch(std::vector<Step> steps) override {
    return std::make_unique<QueuedBatch>(*this, std::move(steps));
  }

  template <typename T>
  Status runAll(std::span<const T> steps) {
    while (!steps.empty()) {
      size_t count = std::min(steps.size(), mostQueued);
      for (const T &step : steps.first(count))
        CORAL_TRY(enqueue(step));
      CORAL_TRY(record(0));
      CORAL_TRY(wait(0, count * options.timeout));
      steps = steps.subspan(count);
    }
    return {};
  }

  Status enqueue(const Step &step) {
    const Copy *copy = std::get_if<Copy>(&step);
    if (!copy)
      return enqueue(std::get<Launch>(step));
    if (copy->bytes == 0)
      return {};
    return session.call(&Library::copy, copy->to->address() + copy->toOffset,
                        copy->from->address() + copy->fromOffset, copy->bytes,
                        nullptr);
  }

  Status enqueue(const Launch &launch) {
    FunctionHandle function =
        static_cast<const CUDAKernel &>(*launch.kernel).function;
    if (launch.dynamicSharedBytes)
      CORAL_TRY(session.call(&Library::setFunctionAttribute, function,
                             maxDynamicSharedBytes, launch.dynamicSharedBytes));
    size_t size = launch.params.size();
    void *extra[] = {reinterpret_cast<void *>(paramBufferPointer),
                     const_cast<uint8_t *>(launch.params.data()),
                     reinterpret_cast<void *>(paramBufferSize), &size, nullptr};
    const Dim3 &grid = launch.groups, &block = launch.block;
    return session.call(&Library::launch, function, grid[0], grid[1], grid[2],
                        block[0], block[1], block[2], launch.dynamicSharedBytes,
                        nullptr, nullptr, size ? extra : nullptr);
  }

  Status record(size_t index) {
    while (events.size() <= index) {
      Event event = nullptr;
      CORAL_TRY(session.call(&Library::createEvent, &event, 0));
      events.push_back(event);
    }
    return session.call(&Library::recordEvent, events[index], nullptr);
  }

  Status wait(size_t index, std::chrono::milliseconds limit) {
    const auto &query = session.cu.queryEvent;
    Error state = notReady;
    if (System::host().waitUntil(limit, [&] {
          return (state = query.pointer(events[index])) != notReady;
        }))
      return session.cu.check("the launch", state);
    session.hang = deviceFailure(
        concat("the GPU did not finish within ", limit.count(),
               " ms; if the kernel needs longer, raise --timeout"));
    return *session.hang;
  }

  Session session;
  int card;
  DeviceOptions options;
  std::vector<Event> events;
};

} // namespace

static Result<DeviceInfo> describe(const Library &cu, int index) {
  int card = 0, major = 0, minor = 0, units = 0;
  char name[256] = {}, bus[32] = {};
  size_t memory = 0;
  CORAL_TRY(cu.call(cu.device, &card, index));
  CORAL_TRY(cu.call(cu.deviceName, name, int(sizeof name - 1), card));
  CORAL_TRY(cu.call(cu.deviceBusId, bus, int(sizeof bus - 1), card));
  CORAL_TRY(cu.call(cu.deviceMemory, &memory, card));
  CORAL_TRY(cu.call(cu.deviceAttribute, &major, computeCapabilityMajor, card));
  CORAL_TRY(cu.call(cu.deviceAttribute, &minor, computeCapabilityMinor, card));
  CORAL_TRY(cu.call(cu.deviceAttribute, &units, multiprocessorCount, card));
  for (char &digit : bus)
    digit = char(std::tolower(digit));
  DeviceInfo info{concat("cuda:", index),
                  name,
                  concat("sm_", major, minor),
                  memory,
                  bus,
                  uint32_t(units),
                  f64RatioOfSM(10 * major + minor)};
  describeTopology(System::host(), info);
  info.compilesPTX = true;
  return info;
}

static Result<std::vector<DeviceInfo>> enumerateCards() {
  Result<const Library *> cu = Library::get();
  CORAL_TRY(cu);
  int count = 0;
  CORAL_TRY((*cu)->call((*cu)->deviceCount, &count));
  if (count == 0)
    return deviceFailure("libcuda finds no card");
  std::vector<DeviceInfo> cards;
  for (int index = 0; index < count; ++index) {
    Result<DeviceInfo> info = describe(**cu, index);
    CORAL_TRY(info);
    cards.push_back(*info);
  }
  return cards;
}

static Result<std::unique_ptr<Device>> openCard(std::string_view which,
                                                const DeviceOptions &options) {
  Result<std::vector<DeviceInfo>> cards = enumerateCards();
  CORAL_TRY(cards);
  Result<size_t> index = parseDeviceIndex("cuda", which, cards->size());
  CORAL_TRY(index);
  const Library &cu = **Library::get();
  Session session{cu};
  int card = 0;
  CORAL_TRY(cu.call(cu.device, &card, int(*index)));
  CORAL_TRY(cu.call(cu.retainContext, &session.context, card));
  return std::make_unique<CUDADevice>((*cards)[*index], session, card, options);
}

} // namespace coral::runtime::cuda

const coral::runtime::Driver coral::runtime::cudaDriver{
    "cuda", DeviceKind::GPU, cuda::enumerateCards, cuda::openCard};
