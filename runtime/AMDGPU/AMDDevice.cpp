//===- AMDDevice.cpp - AMD's cards, through their render nodes ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AMDGPU/AMDDevice.h"

#include "AMDGPU/Recording.h"
#include "AMDGPU/ResidentKernel.h"
#include "coral/Runtime/Batch.h"
#include "coral/Runtime/Binaries.h"

namespace coral::runtime::amdgpu {
namespace {

/// Copies pass through two slots of this size in turn, so that the host works
/// on one while the card does on the other.
constexpr uint64_t slotBytes = 2 << 20;

uint64_t slotOf(uint64_t offset) { return offset % (2 * slotBytes); }

template <typename T>
std::span<T> chunkAt(std::span<T> whole, uint64_t offset) {
  return whole.subspan(offset, std::min(whole.size() - offset, slotBytes));
}

/// Every call leaves the card idle, so memory can be reused or freed at any
/// time. After a hang, the kernel keeps what the job may still touch.
class AMDDevice final : public Device {
public:
  AMDDevice(std::unique_ptr<drm::RenderNode> opened, Card described,
            const DeviceOptions &options)
      : Device(described.info), node(std::move(opened)),
        card(std::move(described)), queue(*node, card, options.timeout) {}

  Status open() { return queue.open(); }

  Result<std::unique_ptr<Buffer>> allocate(uint64_t bytes) override;
  Result<std::unique_ptr<HostMemory>> allocateHost(uint64_t bytes) override;
  Result<std::unique_ptr<Module>>
  loadImage(std::span<const uint8_t> bytes) override;
  Status runLaunches(std::span<const Launch> launches) override;
  Result<std::vector<double>> timeLaunch(const Launch &launch,
                                         unsigned count) override;

  Status upload(uint64_t to, std::span<const uint8_t> from);
  Status download(std::span<uint8_t> to, uint64_t from);

private:
  Result<std::unique_ptr<Batch>> makeBatch(std::vector<Step> steps) override;

  /// Starts steps that are used once.
  Status start(const std::function<void(Recording &)> &addSteps);
  Status startTransfer(uint64_t to, uint64_t from, uint64_t bytes) {
    return start([&](Recording &steps) { steps.transfer(to, from, bytes); });
  }
  /// The card's address of a range in memory from allocateHost().
  std::optional<uint64_t> findPinned(std::span<const uint8_t> range) const;
  Status prepareSlots();
  Result<std::shared_ptr<Memory>> getScratch(uint64_t bytes);

  std::unique_ptr<drm::RenderNode> node;
  Card card;
  AddressSpace space{*node, card};
  Queue queue;
  Memory commands, slots;
  /// The largest that a module holds. Launches never overlap, so all may share.
  std::weak_ptr<Memory> scratch;
  struct Pinned {
    uint64_t address, bytes;
  };
  std::map<uintptr_t, Pinned> pinned;
};

class VideoBuffer final : public Buffer {
public:
  VideoBuffer(AMDDevice &device, Memory pages, uint64_t bytes)
      : Buffer(pages.address, bytes), device(device), memory(std::move(pages)) {
  }

private:
  Status copyIn(uint64_t offset, std::span<const uint8_t> from) override {
    return device.upload(address() + offset, from);
  }
  Status copyOut(uint64_t offset, std::span<uint8_t> to) const override {
    return device.download(to, address() + offset);
  }

  AMDDevice &device;
  Memory memory;
};

class PinnedMemory final : public HostMemory {
public:
  PinnedMemory(Memory pages, uint64_t bytes)
      : HostMemory({pages.host, bytes}), memory(std::move(pages)) {}

private:
  Memory memory;
};

class ResidentModule final : public Module {
public:
  ResidentModule(Memory image, std::shared_ptr<Memory> scratch)
      : image(std::move(image)), scratch(std::move(scratch)) {}

  using Module::addKernel;
  using Module::addVariable;

private:
  Memory image;
  std::shared_ptr<Memory> scratch;
};

class RecordedBatch final : public Batch {
public:
  RecordedBatch(std::vector<Step> steps, Queue &queue)
      : Batch(std::move(steps)), queue(queue) {}

  Status record(const Card &card, AddressSpace &space) {
    params.resize(steps().size());
    auto written = Recording::write(card, space, memory, [&](Recording &all) {
      for (size_t i = 0; i < steps().size(); ++i)
        if (const Copy *copy = std::get_if<Copy>(&steps()[i]))
          all.copy(copy->to->address() + copy->toOffset,
                   copy->from->address() + copy->fromOffset, copy->bytes);
        else
          params[i] = all.launch(std::get<Launch>(steps()[i]));
    });
    CORAL_TRY(written);
    jobs = std::move(*written);
    return {};
  }

  Status replay() override { return queue.run(jobs); }

private:
  void paramsChanged(size_t step) override {
    std::ranges::copy(std::get<Launch>(steps()[step]).params,
                      memory.host + params[step]);
  }

  Queue &queue;
  Memory memory;
  std::vector<Job> jobs;
  /// By step, their offset in the memory.
  std::vector<uint64_t> params;
};

} // namespace

Status AMDDevice::start(const std::function<void(Recording &)> &addSteps) {
  CORAL_TRY(queue.finish());
  auto jobs = Recording::write(card, space, commands, addSteps);
  CORAL_TRY(jobs);
  for (const Job &job : *jobs)
    CORAL_TRY(queue.start(job));
  return {};
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Result<std::unique_ptr<Buffer>> AMDDevice::allocate(uint64_t bytes) {
  Result<Memory> memory = space.allocate(bytes, Place::Video, "a buffer");
  CORAL_TRY(memory);
  return std::make_unique<VideoBuffer>(*this, std::move(*memory), bytes);
}

Result<std::unique_ptr<HostMemory>> AMDDevice::allocateHost(uint64_t bytes) {
  Result<Memory> memory = space.allocate(bytes, Place::Host, "host memory");
  CORAL_TRY(memory);
  auto key = reinterpret_cast<uintptr_t>(memory->host);
  pinned[key] = {memory->address, memory->bytes};
  memory->cleanup.add([this, key] { pinned.erase(key); });
  return std::make_unique<PinnedMemory>(std::move(*memory), bytes);
}

std::optional<uint64_t>
AMDDevice::findPinned(std::span<const uint8_t> range) const {
  auto start = reinterpret_cast<uintptr_t>(range.data());
  auto after = pinned.upper_bound(start);
  if (after == pinned.begin())
    return std::nullopt;
  auto [host, memory] = *std::prev(after);
  if (start - host + range.size() > memory.bytes)
    return std::nullopt;
  return memory.address + (start - host);
}

Status AMDDevice::prepareSlots() {
  if (slots.host)
    return {};
  Result<Memory> memory = space.allocate(2 * slotBytes, Place::Host, "copies");
  CORAL_TRY(memory);
  slots = std::move(*memory);
  return {};
}

Status AMDDevice::upload(uint64_t to, std::span<const uint8_t> from) {
  if (std::optional<uint64_t> direct = findPinned(from)) {
    CORAL_TRY(startTransfer(to, *direct, from.size()));
    return queue.finish();
  }
  CORAL_TRY(prepareSlots());
  for (uint64_t at = 0; at < from.size(); at += slotBytes) {
    std::span<const uint8_t> chunk = chunkAt(from, at);
    std::ranges::copy(chunk, slots.host + slotOf(at));
    CORAL_TRY(startTransfer(to + at, slots.address + slotOf(at), chunk.size()));
  }
  return queue.finish();
}

Status AMDDevice::download(std::span<uint8_t> to, uint64_t from) {
  if (std::optional<uint64_t> direct = findPinned(to)) {
    CORAL_TRY(startTransfer(*direct, from, to.size()));
    return queue.finish();
  }
  CORAL_TRY(prepareSlots());
  auto fetch = [&](uint64_t at) {
    return startTransfer(slots.address + slotOf(at), from + at,
                         chunkAt(to, at).size());
  };
  CORAL_TRY(fetch(0));
  for (uint64_t at = 0; at < to.size(); at += slotBytes) {
    CORAL_TRY(at + slotBytes < to.size() ? fetch(at + slotBytes)
                                         : queue.finish());
    std::span<uint8_t> chunk = chunkAt(to, at);
    std::copy_n(slots.host + slotOf(at), chunk.size(), chunk.data());
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Modules and launches
//===----------------------------------------------------------------------===//

Result<std::shared_ptr<Memory>> AMDDevice::getScratch(uint64_t bytes) {
  if (bytes == 0)
    return std::shared_ptr<Memory>();
  std::shared_ptr<Memory> shared = scratch.lock();
  if (shared && shared->bytes >= bytes)
    return shared;
  Result<Memory> memory =
      space.allocate(bytes, Place::Video, "the invocations' stacks");
  CORAL_TRY(memory);
  scratch = shared = std::make_shared<Memory>(std::move(*memory));
  return shared;
}

Result<std::unique_ptr<Module>>
AMDDevice::loadImage(std::span<const uint8_t> bytes) {
  Result<binary::Note> note = describeBinary(bytes);
  CORAL_TRY(note);
  CORAL_TRY(checkTarget(info(), note->target));
  Result<binary::CodeObject> object = binary::readCodeObject(bytes);
  CORAL_TRY(object);
  uint64_t scratchBytes = 0;
  std::vector<ScratchLayout> layouts;
  for (const binary::CodeObjectKernel &kernel : object->kernels) {
    Result<ScratchLayout> layout = layOutScratch(card, kernel);
    CORAL_TRY(layout);
    layouts.push_back(*layout);
    scratchBytes = std::max(scratchBytes, layout->bytes);
  }
  Result<std::shared_ptr<Memory>> stacks = getScratch(scratchBytes);
  CORAL_TRY(stacks);
  Result<Memory> image =
      space.allocate(object->image.size(), Place::Code, "the code");
  CORAL_TRY(image);
  uint64_t address = image->address;
  CORAL_TRY(upload(address, object->getImageAt(address)));

  auto module = std::make_unique<ResidentModule>(std::move(*image), *stacks);
  for (size_t i = 0; i < layouts.size(); ++i)
    module->addKernel(std::make_unique<ResidentKernel>(
        card, object->kernels[i], address,
        layouts[i].bytes ? (*stacks)->address : 0, layouts[i].ring));
  for (const binary::CodeObjectVariable &variable : object->variables)
    module->addVariable(
        variable.name,
        std::make_unique<VideoBuffer>(*this, Memory{address + variable.offset},
                                      variable.bytes));
  return module;
}

Status AMDDevice::runLaunches(std::span<const Launch> launches) {
  for (const Launch &launch : launches)
    CORAL_TRY(ResidentKernel::of(launch).check(launch));
  // A job at a time, or the memory for commands would grow without bound.
  while (!launches.empty()) {
    size_t count =
        std::min<size_t>(launches.size(), Recording::mostStepsPerJob);
    CORAL_TRY(start([&](Recording &steps) {
      for (const Launch &launch : launches.first(count))
        steps.launch(launch);
    }));
    launches = launches.subspan(count);
  }
  return queue.finish();
}

Result<std::vector<double>> AMDDevice::timeLaunch(const Launch &launch,
                                                  unsigned count) {
  CORAL_TRY(ResidentKernel::of(launch).check(launch));
  std::vector<double> times;
  while (times.size() < count) {
    std::vector<uint64_t> offsets(
        std::min<size_t>(count - times.size(), Recording::mostStepsPerJob));
    CORAL_TRY(start([&](Recording &steps) {
      for (uint64_t &offset : offsets)
        offset = steps.timedLaunch(launch);
    }));
    CORAL_TRY(queue.finish());
    for (uint64_t offset : offsets) {
      uint64_t stamps[2];
      std::memcpy(stamps, commands.host + offset, sizeof stamps);
      times.push_back(double(stamps[1] - stamps[0]) / card.ticksPerMillisecond);
    }
  }
  return times;
}

Result<std::unique_ptr<Batch>> AMDDevice::makeBatch(std::vector<Step> steps) {
  for (const Step &step : steps)
    if (const Launch *launch = std::get_if<Launch>(&step))
      CORAL_TRY(ResidentKernel::of(*launch).check(*launch));
  auto batch = std::make_unique<RecordedBatch>(std::move(steps), queue);
  CORAL_TRY(batch->record(card, space));
  return batch;
}

Result<std::vector<DeviceInfo>> enumerateCards(System &system) {
  auto describe = [](const drm::RenderNode &node) -> Result<DeviceInfo> {
    Result<Card> card = describeCard(node);
    CORAL_TRY(card);
    return card->info;
  };
  return drm::enumerateNodes(system, "amdgpu", describe);
}

Result<std::unique_ptr<Device>> openCard(System &system, std::string_view which,
                                         const DeviceOptions &options) {
  auto node = drm::RenderNode::open(system, "amdgpu", which);
  CORAL_TRY(node);
  Result<Card> card = describeCard(**node);
  CORAL_TRY(card);
  auto device = std::make_unique<AMDDevice>(std::move(*node), *card, options);
  CORAL_TRY(device->open());
  return device;
}

} // namespace coral::runtime::amdgpu

const coral::runtime::Driver coral::runtime::amdgpuDriver{
    "amdgpu", DeviceKind::GPU,
    [] { return amdgpu::enumerateCards(System::host()); },
    [](std::string_view which, const DeviceOptions &options) {
      return amdgpu::openCard(System::host(), which, options);
    }};
