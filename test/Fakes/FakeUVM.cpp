//===- FakeUVM.cpp - The calls of /dev/nvidia-uvm -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeKernel.h"

#include <cerrno>

namespace coral::test {

enum Request : unsigned long {
  RegisterAddressSpace = 25,
  RegisterChannel = 27,
  UnregisterChannel = 28,
  MapMemory = 33,
  FreeRange = 34,
  RegisterGPU = 37,
  CreateRange = 73,
  InitializeMM = 75,
  Initialize = 0x30000001,
};

/// The minor number of the card whose UUID is at `at`.
static uint32_t readUUID(Block &call, size_t at) {
  call.expect32(at + 12, 0x1d);
  return call.get32(at);
}

void FakeKernel::registerWithUVM(int fd, unsigned long request, Block &call) {
  Descriptor &uvm = descriptors.at(fd);
  if (request == RegisterGPU) {
    call.expect32(24, -1);
    uvm.registeredGPU = readUUID(call, 0);
    return;
  }
  bool isShort = request == UnregisterChannel && branch() >= 590;
  require(isShort || uvm.registeredGPU == readUUID(call, 0),
          "the GPU is registered");
  if (request == UnregisterChannel) {
    size_t at = isShort ? 0 : 16;
    call.expect32(at, uvm.client);
    require(std::exchange(object(call.get32(at + 4), Channel).fd, -1) == fd,
            "the channel was registered");
    return;
  }

  uint32_t handle = call.get32(24);
  Object &registered =
      object(handle, request == RegisterChannel ? Channel : 0x90f1);
  call.expect32(16, object(registered.client, 0x41).fd);
  call.expect32(20, registered.client);
  require(registered.minor == uvm.registeredGPU, "the object is on that GPU");
  if (request == RegisterAddressSpace) {
    uvm.client = registered.client;
    return;
  }
  call.expect64(40, 64 << 20);
  require(uvm.client == registered.client &&
              isReserved(call.get64(32), 64 << 20) &&
              hasChild(handle, ComputeEngine) && hasChild(handle, CopyEngine),
          "a channel is registered with its engines, at reserved addresses");
  registered.fd = fd;
}

void FakeKernel::changeRange(int fd, unsigned long request, Block &call) {
  Descriptor &uvm = descriptors.at(fd);
  uint64_t base = call.get64(0);
  if (request == CreateRange) {
    uint64_t bytes = call.get64(8);
    require(base % (2 << 20) == 0 && isReserved(base, bytes),
            "a range is aligned and reserved");
    // Only after a failed UVM_FREE, which leaves the old range in place.
    if (std::ranges::any_of(ranges, [&](auto &entry) {
          return base < entry.first + entry.second.bytes &&
                 entry.first < base + bytes;
        })) {
      require(machine.failingCall, "ranges do not overlap");
      return call.put32(16, 0x68);
    }
    ranges.emplace(base, Range{fd, bytes});
    return;
  }

  Range &range = ranges.at(base);
  require(range.uvm == fd, "the range is this descriptor's");
  if (request == MapMemory || branch() < 590)
    call.expect64(8, range.bytes);
  if (request == FreeRange) {
    for (const auto &[handle, object] : objects)
      require(!object.channel || object.fd != fd || !object.channel->isBusy(),
              "memory is not unmapped while the GPU may use it");
    uvm.pages.remove(base);
    ranges.erase(base);
    return;
  }

  const Object &memory = objects.at(call.get32(9256));
  require(uvm.registeredGPU == readUUID(call, 24) && memory.storage &&
              memory.bytes == range.bytes && memory.client == uvm.client,
          "the memory fills the range, in a registered address space");
  call.expect32(40, 1);
  call.expect64(9240, 1);
  call.expect32(9248, object(memory.client, 0x41).fd);
  call.expect32(9252, memory.client);
  range.storage = memory.storage;
  uvm.pages.add({base, range.bytes, range.storage.get()});
}

int FakeKernel::callUVM(int fd, unsigned long request, void *argument) {
  bool isShort = branch() >= 590;
  const std::map<unsigned long, size_t> statusOffsets = {
      {Initialize, 8},       {InitializeMM, 4},
      {RegisterGPU, 36},     {RegisterAddressSpace, 28},
      {RegisterChannel, 48}, {UnregisterChannel, isShort ? 8 : 24},
      {CreateRange, 16},     {FreeRange, isShort ? 8 : 16},
      {MapMemory, 9260}};
  size_t statusAt = statusOffsets.at(request);
  Block call(argument, statusAt + 4, "a UVM call's argument");
  if (failsNow()) {
    call.ignore(0, statusAt);
    call.put32(statusAt, machine.failsWithStatus ? 0x40 : 0);
    return machine.failsWithStatus ? 0 : -EIO;
  }

  Descriptor &self = descriptors.at(fd);
  require(self.isSetUp == (request != Initialize && request != InitializeMM),
          "UVM is initialised first, and once");
  switch (request) {
  case Initialize:
    self.isSetUp = true;
    break;
  case InitializeMM:
    require(descriptor(call.get32(0), Node::UVM).isSetUp,
            "the first descriptor is named");
    call.put32(statusAt, 0x10006); // "Nothing to do."
    break;
  case CreateRange:
  case MapMemory:
  case FreeRange:
    changeRange(fd, request, call);
    break;
  default:
    registerWithUVM(fd, request, call);
  }
  return 0;
}

} // namespace coral::test
