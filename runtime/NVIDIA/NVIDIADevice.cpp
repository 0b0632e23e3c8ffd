//===- NVIDIADevice.cpp - NVIDIA's cards through ioctls alone -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/NVIDIADevice.h"

#include "Core/DeviceIndex.h"
#include "NVIDIA/ChainedBatch.h"
#include "NVIDIA/LaunchDescriptor.h"
#include "NVIDIA/Staging.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Support/Bytes.h"

#include <algorithm>

namespace coral::runtime::nvidia {
namespace {

class NVIDIABuffer final : public Buffer {
public:
  NVIDIABuffer(Staging &staging, Memory pages, uint64_t bytes)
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

/// One piece of memory holds a cubin's data, constant banks and code.
class NVIDIAModule final : public Module {
public:
  static uint64_t imageBytes(const binary::Cubin &cubin) {
    // Instruction fetch reads past the end of the code.
    constexpr uint64_t overrun = 4096;
    uint64_t bytes = overrun + padded(cubin.globalData.size()) +
                     padded(cubin.constantData.size()) +
                     padded(cubin.addressSlots.size() * sizeof(uint64_t));
    for (const binary::CubinKernel &kernel : cubin.kernels)
      bytes +=
          padded(kernel.privateConstants.size()) + padded(kernel.code.size());
    return bytes;
  }

  NVIDIAModule(const binary::Cubin &cubin, Memory image)
      : memory(std::move(image)) {
    static_assert(descriptorAlignment % binary::Cubin::globalAlignment == 0);
    DeviceRange globals = append(cubin.globalData);
    DeviceRange constants = append(cubin.constantData);
    DeviceRange addresses = append(cubin.getAddressBank(globals.address));
    for (const binary::CubinKernel &source : cubin.kernels) {
      auto kernel = std::make_unique<ResidentKernel>(source.info);
      kernel->banks[privateBank] = append(source.privateConstants);
      kernel->banks[isa::dataBank] = constants;
      kernel->banks[isa::addressBank] = addresses;
      kernel->code = append(source.code);
      kernel->barriers = source.barriers;
      addKernel(std::move(kernel));
    }
  }

private:
  static constexpr unsigned privateBank = 2;

  static uint64_t padded(uint64_t bytes) {
    return roundUpTo(bytes, descriptorAlignment);
  }

  DeviceRange append(std::span<const uint8_t> bytes) {
    DeviceRange range{memory.address + used, uint32_t(bytes.size())};
    std::ranges::copy(bytes, memory.host + used);
    used += padded(bytes.size());
    return range;
  }

  Memory memory;
  uint64_t used = 0;
};

/// The parts of an open device, in the order in which they are made.
struct Connection {
  std::unique_ptr<Client> client;
  std::unique_ptr<Card> card;
  std::unique_ptr<AddressSpace> space;
  std::unique_ptr<Channel> channel;
};

/// Every call leaves the GPU idle, so memory can be reused or freed at any
/// time.
class NVIDIADevice final : public Device {
public:
  NVIDIADevice(const isa::Chip &chip, Connection connection)
      : Device(connection.card->info), chip(chip), gpu(std::move(connection)),
        staging(*gpu.space, *gpu.channel) {}

  Status start() {
    Result<Memory> memory = gpu.space->allocate(1, Place::VideoMapped);
    CORAL_TRY(memory);
    descriptors = std::move(*memory);
    Commands commands;
    commands.bindEngines(computeClass.id, copyClass.id);
    commands.setWindows(sharedWindow, localWindow);
    return gpu.channel->submitAndWait(std::move(commands));
  }

  Result<std::unique_ptr<Buffer>> allocate(uint64_t bytes) override {
    Result<Memory> memory = allocateFor("a buffer", bytes, Place::Video);
    CORAL_TRY(memory);
    return std::make_unique<NVIDIABuffer>(staging, std::move(*memory), bytes);
  }

  Result<std::unique_ptr<Module>> load(std::span<const uint8_t> bytes) override;
  Status run(std::span<const Launch> launches) override;

  Result<std::vector<double>> time(const Launch &launch,
                                   unsigned count) override {
    CORAL_TRY(checkResources(chip, launch));
    return gpu.channel->time(writeChain({&launch, 1}), count);
  }

private:
  Result<std::unique_ptr<Batch>> makeBatch(std::vector<Step> steps) override;
  Result<Memory> allocateFor(std::string_view what, uint64_t bytes,
                             Place place);
  Status provideLocalMemory(uint32_t stackBytes);
  /// Writes descriptors that start one another, and gives the first's address.
  uint64_t writeChain(std::span<const Launch> launches);

  const isa::Chip &chip;
  Connection gpu;
  Staging staging;
  Memory localMemory, descriptors;
  uint32_t localBytes = 0;
  uint64_t descriptorsUsed = 0;
};

} // namespace

Result<Memory> NVIDIADevice::allocateFor(std::string_view what, uint64_t bytes,
                                         Place place) {
  Result<Memory> memory = gpu.space->allocate(bytes, place);
  if (memory)
    return memory;
  return deviceFailure(concat("cannot get ", bytes, " bytes for ", what, " on ",
                              info().id, ": ", memory.failure().message));
}

/// Every warp that the chip can hold has a stack of its own.
Status NVIDIADevice::provideLocalMemory(uint32_t stackBytes) {
  uint32_t perThread = localBytesPerThread(stackBytes);
  if (perThread <= localBytes)
    return {};
  uint64_t perWarp = roundUpTo(uint64_t(perThread) * 32, 0x200);
  uint64_t perTPC = roundUpTo(perWarp * gpu.card->warpsPerTPC, 0x8000);
  Result<Memory> memory = allocateFor("the invocations' stacks",
                                      perTPC * gpu.card->tpcs, Place::Video);
  CORAL_TRY(memory);
  Commands commands;
  commands.setLocalMemory(memory->address, perTPC);
  CORAL_TRY(gpu.channel->submitAndWait(std::move(commands)));
  localMemory = std::move(*memory);
  localBytes = perThread;
  return {};
}

/// Refuses what the fields of a launch descriptor cannot express.
static Status checkLimits(const binary::Cubin &cubin) {
  constexpr uint32_t mostStackBytes = 512 * 1024, mostBarriers = 16;
  for (const binary::CubinKernel &kernel : cubin.kernels) {
    size_t largestBank = std::max({cubin.constantData.size(),
                                   cubin.addressSlots.size() * sizeof(uint64_t),
                                   kernel.privateConstants.size()});
    std::string_view problem = kernel.code.empty() ? "has no code"
                               : kernel.info.stackBytes > mostStackBytes
                                   ? "needs over 512 KiB of stack"
                               : kernel.barriers > mostBarriers
                                   ? "uses over 16 barriers"
                               : largestBank > isa::constantBankBytes
                                   ? "has a constant bank of over 64 KiB"
                                   : "";
    if (!problem.empty())
      return inputFailure(concat("'", kernel.info.name, "' ", problem));
  }
  return {};
}

Result<std::unique_ptr<Module>>
NVIDIADevice::load(std::span<const uint8_t> bytes) {
  Result<binary::Cubin> cubin = readCubinFor(info(), bytes);
  CORAL_TRY(cubin);
  CORAL_TRY(checkLimits(*cubin));
  uint32_t stackBytes = 0;
  for (const binary::CubinKernel &kernel : cubin->kernels)
    stackBytes = std::max(stackBytes, kernel.info.stackBytes);
  CORAL_TRY(provideLocalMemory(stackBytes));
  Result<Memory> image = allocateFor(
      "the code", NVIDIAModule::imageBytes(*cubin), Place::VideoMapped);
  CORAL_TRY(image);
  return std::make_unique<NVIDIAModule>(*cubin, std::move(*image));
}

uint64_t NVIDIADevice::writeChain(std::span<const Launch> launches) {
  uint64_t bytes = 0;
  for (const Launch &launch : launches)
    bytes += descriptorBytes(chip, launch);
  if (descriptorsUsed + bytes > descriptors.bytes)
    descriptorsUsed = 0;

  uint64_t first = descriptors.address + descriptorsUsed;
  for (const Launch &launch : launches) {
    uint64_t offset = descriptorsUsed;
    descriptorsUsed += descriptorBytes(chip, launch);
    bool isLast = &launch == &launches.back();
    Placement placement{descriptors.address + offset,
                        isLast ? 0 : descriptors.address + descriptorsUsed,
                        localBytes};
    std::ranges::copy(describeLaunch(chip, launch, placement),
                      descriptors.host + offset);
  }
  return first;
}

Status NVIDIADevice::run(std::span<const Launch> launches) {
  for (const Launch &launch : launches)
    CORAL_TRY(checkResources(chip, launch));
  while (!launches.empty()) {
    // Half the memory at most, so that no address is reused at once.
    size_t count = 0;
    for (uint64_t bytes = 0; count < launches.size(); ++count)
      if ((bytes += descriptorBytes(chip, launches[count])) >
          descriptors.bytes / 2)
        break;
    Commands commands;
    commands.invalidateShaderCaches();
    commands.launch(writeChain(launches.first(count)));
    CORAL_TRY(gpu.channel->submitAndWait(std::move(commands), count));
    launches = launches.subspan(count);
  }
  return {};
}

Result<std::unique_ptr<Batch>>
NVIDIADevice::makeBatch(std::vector<Step> steps) {
  for (const Step &step : steps)
    if (const Launch *launch = std::get_if<Launch>(&step))
      CORAL_TRY(checkResources(chip, *launch));
  Result<Memory> memory =
      allocateFor("a batch", ChainedBatch::descriptorMemoryBytes(chip, steps),
                  Place::VideoMapped);
  CORAL_TRY(memory);
  return std::make_unique<ChainedBatch>(std::move(steps), chip, *gpu.channel,
                                        std::move(*memory), localBytes);
}

/// The chip of a card whose classes and launch descriptor this driver has.
static Result<const isa::Chip *> findSupportedChip(const DeviceInfo &info) {
  if (info.target != "sm_90")
    return deviceFailure(concat(info.name, " is ", info.target,
                                ", and this driver launches only on sm_90; use "
                                "--device cuda"));
  return isa::findChip(info.target);
}

Result<std::vector<DeviceInfo>> enumerateCards(System &system) {
  Result<std::unique_ptr<Client>> client = Client::open(system);
  CORAL_TRY(client);
  Cleanup nodes;
  Result<std::vector<CardInfo>> listings = (*client)->listCards(nodes);
  CORAL_TRY(listings);
  std::vector<DeviceInfo> devices;
  Failure whyNone;
  for (size_t index = 0; index < listings->size(); ++index) {
    Result<Card> card = Card::open(**client, (*listings)[index], index);
    if (!card)
      whyNone = card.failure();
    else if (auto chip = findSupportedChip(card->info); !chip)
      whyNone = chip.failure();
    else
      devices.push_back(card->info);
  }
  if (devices.empty())
    return whyNone;
  return devices;
}

static Result<Card> openListedCard(const Client &client,
                                   std::string_view which) {
  Cleanup nodes;
  Result<std::vector<CardInfo>> listings = client.listCards(nodes);
  CORAL_TRY(listings);
  Result<size_t> index = parseDeviceIndex("nvidia", which, listings->size());
  CORAL_TRY(index);
  return Card::open(client, (*listings)[*index], *index);
}

Result<std::unique_ptr<Device>> openCard(System &system, std::string_view which,
                                         const DeviceOptions &options) {
  Connection gpu;
  Result<std::unique_ptr<Client>> client = Client::open(system);
  CORAL_TRY(client);
  gpu.client = std::move(*client);

  Result<Card> card = openListedCard(*gpu.client, which);
  CORAL_TRY(card);
  gpu.card = std::make_unique<Card>(std::move(*card));
  Result<const isa::Chip *> chip = findSupportedChip(gpu.card->info);
  CORAL_TRY(chip);

  auto space = AddressSpace::create(*gpu.client, *gpu.card);
  CORAL_TRY(space);
  gpu.space = std::move(*space);

  auto channel =
      Channel::open(*gpu.client, *gpu.card, *gpu.space, options.timeout);
  CORAL_TRY(channel);
  gpu.channel = std::move(*channel);

  auto device = std::make_unique<NVIDIADevice>(**chip, std::move(gpu));
  CORAL_TRY(device->start());
  return device;
}

} // namespace coral::runtime::nvidia

const coral::runtime::Driver coral::runtime::nvidiaDriver{
    "nvidia", DeviceKind::GPU,
    [] { return nvidia::enumerateCards(System::host()); },
    [](std::string_view which, const DeviceOptions &options) {
      return nvidia::openCard(System::host(), which, options);
    }};
