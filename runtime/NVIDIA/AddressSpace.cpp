//===- AddressSpace.cpp - A GPU's addresses and memory --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/AddressSpace.h"

#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <cerrno>

namespace coral::runtime::nvidia {

constexpr uint64_t gibibyte = uint64_t(1) << 30;

/// Each device has one arena in each of two areas, which end well below the
/// windows onto shared and local memory.
constexpr uint64_t lowArea = 128 * gibibyte, lowArenaBytes = 4 * gibibyte;
constexpr uint64_t dataArea = 256 * gibibyte, dataArenaUnit = 256 * gibibyte;
constexpr uint64_t dataAreaEnd = uint64_t(1) << 46;

template <typename Call>
Status AddressSpace::callUVM(Call call) const {
  if (int result = client.system().ioctl(uvm, Call::command.id, &call);
      result < 0)
    return systemFailure(Call::command.name, result);
  if (call.status)
    return deviceFailure(concat(Call::command.name, " failed with ",
                                describeStatus(call.status)));
  return {};
}

Result<RangeAllocator> AddressSpace::reserveArena(uint64_t from, uint64_t below,
                                                  uint64_t bytes) {
  System &system = client.system();
  int result = -EEXIST;
  for (uint64_t at = from; result == -EEXIST && at + bytes <= below;
       at += bytes) {
    result = system.reserve(at, bytes);
    if (result == 0) {
      cleanup.add([&system, at, bytes] { system.release(at, bytes); });
      return RangeAllocator(at, bytes);
    }
  }
  return systemFailure(concat("reserving ", bytes / gibibyte,
                              " GiB of addresses (see 'ulimit -v')"),
                       result);
}

Status AddressSpace::connect() {
  AddressSpaceParams params{.flags = AddressSpaceParams::externallyOwned |
                                     AddressSpaceParams::faulting,
                            .bytes = 0x1'ffff'fb00'0000,
                            .base = 0x1000};
  Result<Handle> object =
      client.allocate(card.device, addressSpaceClass, &params);
  CORAL_TRY(object);
  space = *object;

  System &system = client.system();
  Result<int> first = openNode(system, "/dev/nvidia-uvm", cleanup);
  CORAL_TRY(first);
  uvm = *first;
  CORAL_TRY(callUVM(UVMInitialize{}));
  Result<int> second = openNode(system, "/dev/nvidia-uvm", cleanup);
  CORAL_TRY(second);
  // Some kernels need this and the others decline it. Where it was needed and
  // failed, the next call says so.
  UVMInitializeMM keepMemoryMap{uvm};
  system.ioctl(*second, UVMInitializeMM::command.id, &keepMemoryMap);

  CORAL_TRY(callUVM(UVMRegisterGPU{.gpu = card.uuid}));
  return callUVM(UVMRegisterAddressSpace{card.uuid, client.descriptor(),
                                         client.handle(), space});
}

Result<std::unique_ptr<AddressSpace>> AddressSpace::create(const Client &client,
                                                           const Card &card) {
  std::unique_ptr<AddressSpace> space(new AddressSpace(client, card));
  Result<RangeAllocator> low =
      space->reserveArena(lowArea, dataArea, lowArenaBytes);
  CORAL_TRY(low);
  space->lowAddresses = *low;
  // Room for all the card's memory, however it is cut up.
  Result<RangeAllocator> data = space->reserveArena(
      dataArea, dataAreaEnd,
      roundUpTo(card.info.memoryBytes * 3 / 2 + 1, dataArenaUnit));
  CORAL_TRY(data);
  space->dataAddresses = *data;
  CORAL_TRY(space->connect());
  return space;
}

static bool isOnHost(Place place) {
  return place == Place::System || place == Place::SystemBulk;
}

Result<Handle> AddressSpace::allocatePages(uint64_t bytes, Place place,
                                           Cleanup &owner) {
  using P = MemoryParams;
  P params{.owner = client.handle(),
           .flags = P::anyBank | P::forceAlignment | P::handleProvided |
                    P::mapNotRequired,
           .format = P::genericMemory,
           .bytes = bytes,
           .limit = bytes - 1};
  if (isOnHost(place)) {
    params.attributes = P::onHost | P::mayScatter | P::cpuCached;
    params.moreAttributes = P::noClearValues | P::gpuUncached;
    params.alignment = 4096;
    return client.allocate(card.device, systemMemoryClass, &params, owner);
  }
  params.attributes =
      P::hugePages | (place == Place::Video ? P::mayScatter : P::contiguous);
  params.moreAttributes = P::noClearValues | P::gpuCached | P::hugeIs2MiB;
  params.alignment = hugePageBytes;
  return client.allocate(card.device, videoMemoryClass, &params, owner);
}

Result<uint8_t *> AddressSpace::mapForHost(Result<int> fd, Handle object,
                                           uint64_t address, uint64_t bytes,
                                           uint32_t flags, Cleanup &owner) {
  CORAL_TRY(fd);
  CORAL_TRY(client.prepareMapping(card.device, object, bytes, flags, *fd));
  System &system = client.system();
  uint8_t *mapped = nullptr;
  if (int result = system.map(*fd, address, bytes, mapped); result < 0)
    return systemFailure("mmap", result);
  owner.add([&system, address, bytes] { system.unmap(address, bytes); });
  return mapped;
}

Status AddressSpace::mapForGPU(Memory &memory) {
  uint64_t base = memory.address, bytes = memory.bytes;
  CORAL_TRY(callUVM(UVMCreateRange{base, bytes}));
  memory.cleanup.add([this, base, bytes] {
    (void)(client.branch().shortReleases ? callUVM(UVMFreeRangeShort{base})
                                         : callUVM(UVMFreeRange{base, bytes}));
  });
  return callUVM(
      UVMMapMemory{.base = base,
                   .bytes = bytes,
                   .mappings = {{card.uuid, UVMMapMemory::readWriteAtomic}},
                   .mappingCount = 1,
                   .control = client.descriptor(),
                   .client = client.handle(),
                   .memory = memory.handle});
}

Result<Memory> AddressSpace::allocate(uint64_t bytes, Place place) {
  bool isData = place == Place::Video || place == Place::SystemBulk;
  Result<Memory> range =
      takeAddresses(isData ? dataAddresses : lowAddresses, bytes);
  CORAL_TRY(range);
  Memory memory = std::move(*range);
  Cleanup &owner = memory.cleanup;
  Result<Handle> pages = allocatePages(memory.bytes, place, owner);
  CORAL_TRY(pages);
  memory.handle = *pages;

  if (place != Place::Video) {
    // Each mapping uses up a descriptor: the control node's for system memory,
    // the card's for its own.
    bool onHost = isOnHost(place);
    Result<uint8_t *> host =
        mapForHost(onHost ? openNode(client.system(), "/dev/nvidiactl", owner)
                          : client.openCard(card.listing, owner),
                   memory.handle, memory.address, memory.bytes,
                   onHost ? 0 : MapCall::writeCombined, owner);
    CORAL_TRY(host);
    memory.host = *host;
  }
  CORAL_TRY(mapForGPU(memory));
  return memory;
}

/// Addresses that stay taken until `owner` runs.
static Result<uint64_t> holdAddresses(RangeAllocator &arena, uint64_t bytes,
                                      Cleanup &owner) {
  Result<Memory> range = takeAddresses(arena, bytes);
  CORAL_TRY(range);
  auto held = std::make_shared<Memory>(std::move(*range));
  owner.add([held] { held->cleanup.run(); });
  return held->address;
}

Result<uint8_t *> AddressSpace::mapRegisters(Handle object, uint64_t bytes,
                                             Cleanup &owner) {
  Result<uint64_t> address = holdAddresses(lowAddresses, bytes, owner);
  CORAL_TRY(address);
  return mapForHost(client.openCard(card.listing, owner), object, *address,
                    bytes, 0, owner);
}

Status AddressSpace::registerChannel(Handle channel, Cleanup &owner) {
  constexpr uint64_t contextBytes = 64 << 20;
  Result<uint64_t> base = holdAddresses(lowAddresses, contextBytes, owner);
  CORAL_TRY(base);
  CORAL_TRY(callUVM(UVMRegisterChannel{.gpu = card.uuid,
                                       .control = client.descriptor(),
                                       .client = client.handle(),
                                       .channel = channel,
                                       .base = *base,
                                       .bytes = contextBytes}));
  owner.add([this, channel] {
    Handle root = client.handle();
    (void)(client.branch().shortReleases
               ? callUVM(UVMUnregisterChannelShort{root, channel})
               : callUVM(UVMUnregisterChannel{card.uuid, root, channel}));
  });
  return {};
}

} // namespace coral::runtime::nvidia
