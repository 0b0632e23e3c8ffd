//===- ComputeDevice.cpp - A device over either kernel driver -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/ComputeDevice.h"

#include "NVCompute/Pool.h"
#include "NVCompute/Recording.h"
#include "NVCompute/ResidentModule.h"
#include "NVCompute/Staging.h"
#include "coral/Runtime/Batch.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <algorithm>

namespace coral::runtime::nvidia {
namespace {

static_assert(Pool::alignment % descriptorAlignment == 0);

class VideoBuffer final : public Buffer {
public:
  VideoBuffer(Staging &staging, Memory pages, uint64_t bytes)
      : Buffer(pages.address, bytes), staging(staging),
        memory(std::move(pages)) {}

private:
  Status copyIn(uint64_t offset, std::span<const uint8_t> from) override {
    return staging.upload(address() + offset, from);
  }

  Status copyOut(uint64_t offset, std::span<uint8_t> to) const override {
    return staging.download(to, address() + offset);
  }

  Staging &staging;
  Memory memory;
};

class PinnedMemory final : public HostMemory {
public:
  PinnedMemory(Staging &staging, Memory pages, uint64_t bytes)
      : HostMemory({pages.host, bytes}), memory(std::move(pages)) {
    staging.bypassFor(memory);
  }

private:
  Memory memory;
};

/// Its descriptors stay on the card.
class RecordedBatch final : public Batch {
public:
  RecordedBatch(std::vector<Step> all, const Engine &engine, Queue &queue,
                Memory memory, uint32_t localBytesPerThread)
      : Batch(std::move(all)), descriptors(std::move(memory)),
        recording(engine, queue, descriptors, 0, localBytesPerThread),
        params(steps().size()) {
    using enum Recording::Next;
    for (size_t i = 0; i < steps().size(); ++i) {
      Recording::Next next =
          i + 1 == steps().size()                                   ? Nothing
          : std::holds_alternative<runtime::Launch>(steps()[i + 1]) ? Launch
                                                                    : Copy;
      if (const auto *launch = std::get_if<runtime::Launch>(&steps()[i]))
        params[i] = recording.add(*launch, next);
      else
        recording.add(std::get<runtime::Copy>(steps()[i]));
    }
  }

  Status replay() override { return recording.replay(); }

private:
  void paramsChanged(size_t step) override {
    std::ranges::copy(std::get<Launch>(steps()[step]).params, params[step]);
  }

  Memory descriptors;
  Recording recording;
  std::vector<uint8_t *> params;
};

/// Every call leaves the GPU idle, so memory can be reused or freed at any
/// time.
class ComputeDevice final : public Device {
public:
  ComputeDevice(const CardDescription &card, std::unique_ptr<Connection> opened,
                Memory pushbuffer, Memory semaphores,
                const DeviceOptions &options)
      : Device(card.info), card(card), connection(std::move(opened)),
        queue(*connection, std::move(pushbuffer), std::move(semaphores),
              options.timeout) {}

  ~ComputeDevice() override { connection->stop(); }

  Status start();

  Result<std::unique_ptr<Buffer>> allocate(uint64_t bytes) override {
    Result<Memory> memory = allocateFor("a buffer", bytes, video);
    CORAL_TRY(memory);
    return std::make_unique<VideoBuffer>(staging, std::move(*memory), bytes);
  }

  Result<std::unique_ptr<HostMemory>> allocateHost(uint64_t bytes) override {
    Result<Memory> memory = allocateFor("host memory", bytes, pinned);
    CORAL_TRY(memory);
    return std::make_unique<PinnedMemory>(staging, std::move(*memory), bytes);
  }

  Result<std::unique_ptr<Module>>
  loadImage(std::span<const uint8_t> bytes) override;
  Status runLaunches(std::span<const Launch> launches) override;
  Result<std::vector<double>> timeLaunch(const Launch &launch,
                                         unsigned count) override;

private:
  Result<std::unique_ptr<Batch>> makeBatch(std::vector<Step> steps) override;
  Result<Memory> allocateFor(std::string_view what, uint64_t bytes, Pool &pool);
  Status provideLocalMemory(uint32_t stackBytes);
  /// The offset of room for descriptors that are used once.
  uint64_t takeDescriptors(uint64_t bytes);

  CardDescription card;
  const Engine &engine = card.engine;
  std::unique_ptr<Connection> connection;
  Pool video{*connection, Place::Video},
      mapped{*connection, Place::VideoMapped},
      pinned{*connection, Place::SystemBulk};
  Queue queue;
  Staging staging{*connection, queue};
  Memory localMemory, descriptors;
  uint32_t localBytes = 0;
  uint64_t descriptorsUsed = 0;
};

} // namespace

Status ComputeDevice::start() {
  Result<Memory> memory = mapped.allocate(hugePageBytes / 2);
  CORAL_TRY(memory);
  descriptors = std::move(*memory);
  Commands commands;
  commands.bindEngines(engine.generation.computeClass, card.copyClass);
  commands.setWindows(sharedWindow, localWindow);
  return queue.submitAndWait(std::move(commands));
}

Result<Memory> ComputeDevice::allocateFor(std::string_view what, uint64_t bytes,
                                          Pool &pool) {
  Result<Memory> memory = pool.allocate(bytes);
  if (memory)
    return memory;
  return deviceFailure(concat("cannot get ", bytes, " bytes for ", what, " on ",
                              info().id, ": ", memory.failure().message));
}

/// Every warp that the chip can hold has a stack of its own.
Status ComputeDevice::provideLocalMemory(uint32_t stackBytes) {
  uint32_t perThread = localBytesPerThread(stackBytes);
  if (perThread <= localBytes)
    return {};
  uint64_t perWarp = roundUpTo(uint64_t(perThread) * 32, 0x200);
  uint64_t perTPC = roundUpTo(perWarp * card.warpsPerTPC, 0x8000);
  Result<Memory> memory =
      allocateFor("the invocations' stacks", perTPC * card.tpcs, video);
  CORAL_TRY(memory);
  Commands commands;
  commands.setLocalMemory(memory->address, perTPC);
  CORAL_TRY(queue.submitAndWait(std::move(commands)));
  localMemory = std::move(*memory);
  localBytes = perThread;
  return {};
}

Result<std::unique_ptr<Module>>
ComputeDevice::loadImage(std::span<const uint8_t> bytes) {
  Result<binary::Cubin> cubin = readCubinFor(info(), bytes);
  CORAL_TRY(cubin);
  CORAL_TRY(ResidentModule::checkLimits(*cubin));
  uint32_t stackBytes = 0;
  for (const binary::CubinKernel &kernel : cubin->kernels)
    stackBytes = std::max(stackBytes, kernel.info.stackBytes);
  CORAL_TRY(provideLocalMemory(stackBytes));
  Result<Memory> image =
      allocateFor("the code", ResidentModule::imageBytes(*cubin), mapped);
  CORAL_TRY(image);
  auto module = std::make_unique<ResidentModule>(
      *cubin, std::move(*image), [&](uint64_t address, uint64_t size) {
        return std::make_unique<VideoBuffer>(staging,
                                             Memory{.address = address}, size);
      });
  // Other code may have been at these addresses.
  Commands commands;
  commands.invalidateShaderCaches();
  CORAL_TRY(queue.submitAndWait(std::move(commands)));
  return module;
}

uint64_t ComputeDevice::takeDescriptors(uint64_t bytes) {
  if (descriptorsUsed + bytes > descriptors.bytes)
    descriptorsUsed = 0;
  return std::exchange(descriptorsUsed, descriptorsUsed + bytes);
}

Status ComputeDevice::runLaunches(std::span<const Launch> launches) {
  for (const Launch &launch : launches)
    CORAL_TRY(checkResources(engine.chip, launch));
  while (!launches.empty()) {
    // Half the memory at most, so that no address is reused at once.
    size_t count = 0;
    uint64_t bytes = 0;
    for (; count < launches.size(); ++count) {
      uint64_t more = descriptorBytes(engine.chip, launches[count]);
      if (bytes + more > descriptors.bytes / 2)
        break;
      bytes += more;
    }
    Recording recording(engine, queue, descriptors, takeDescriptors(bytes),
                        localBytes);
    for (size_t i = 0; i < count; ++i)
      recording.add(launches[i], i + 1 < count ? Recording::Next::Launch
                                               : Recording::Next::OneReplay);
    CORAL_TRY(recording.replay());
    launches = launches.subspan(count);
  }
  return {};
}

Result<std::vector<double>> ComputeDevice::timeLaunch(const Launch &launch,
                                                      unsigned count) {
  CORAL_TRY(checkResources(engine.chip, launch));
  uint64_t offset = takeDescriptors(descriptorBytes(engine.chip, launch));
  Placement placement{.address = descriptors.address + offset,
                      .localBytesPerThread = localBytes};
  std::ranges::copy(describeLaunch(engine, launch, placement),
                    descriptors.host + offset);
  Commands commands;
  commands.launch(engine.generation.computeClass, placement.address);
  return queue.time(commands, count);
}

Result<std::unique_ptr<Batch>>
ComputeDevice::makeBatch(std::vector<Step> steps) {
  uint64_t bytes = 0;
  for (const Step &step : steps)
    if (const Launch *launch = std::get_if<Launch>(&step)) {
      CORAL_TRY(checkResources(engine.chip, *launch));
      bytes += descriptorBytes(engine.chip, *launch);
    }
  Result<Memory> memory = allocateFor("a batch", bytes, mapped);
  CORAL_TRY(memory);
  return std::make_unique<RecordedBatch>(std::move(steps), engine, queue,
                                         std::move(*memory), localBytes);
}

Result<std::unique_ptr<Device>>
makeComputeDevice(const CardDescription &card,
                  std::unique_ptr<Connection> connection,
                  const DeviceOptions &options) {
  std::unique_ptr<ComputeDevice> device;
  {
    // These must go before the connection does.
    Result<Memory> pushbuffer =
        connection->allocate(Queue::pushbufferBytes, Place::VideoMapped);
    CORAL_TRY(pushbuffer);
    Result<Memory> semaphores = connection->allocate(1, Place::System);
    CORAL_TRY(semaphores);
    device = std::make_unique<ComputeDevice>(card, std::move(connection),
                                             std::move(*pushbuffer),
                                             std::move(*semaphores), options);
  }
  CORAL_TRY(device->start());
  return device;
}

} // namespace coral::runtime::nvidia
