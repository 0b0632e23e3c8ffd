//===- Devices.cpp - Calls that describe the device -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Session.h"

#include <cstdio>
#include <cstring>

namespace coral::shim {

static Code giveText(char *result, int size, const std::string &text) {
  if (!result || size <= 0)
    return InvalidValue;
  std::snprintf(result, size, "%s", text.c_str());
  return Success;
}

/// Part 0, 1 or 2 of "0000:3b:00.0".
static uint32_t getPCIField(const std::string &address, unsigned part) {
  const char *next = address.c_str();
  for (; part > 0 && std::strchr(next, ':'); --part)
    next = std::strchr(next, ':') + 1;
  return std::strtoul(next, nullptr, 16);
}

/// Zero, which CUDA reads as "absent", for all that is not listed.
static uint32_t getAttribute(const Session &session, Attribute attribute) {
  const Limits &limits = session.limits;
  const runtime::DeviceInfo &info = session.info;
  uint32_t units = info.computeUnits ? info.computeUnits
                   : limits.sharesHostMemory
                       ? std::thread::hardware_concurrency()
                       : 1;
  using enum Attribute;
  const std::pair<Attribute, uint32_t> values[] = {
      {ThreadsPerBlock, mostThreads},
      {BlockX, largestBlock.x},
      {BlockY, largestBlock.y},
      {BlockZ, largestBlock.z},
      {GridX, largestGrid.x},
      {GridY, largestGrid.y},
      {GridZ, largestGrid.z},
      {SharedPerBlock, usualSharedBytes},
      {SharedPerBlockOnRequest, limits.sharedPerBlock},
      {SharedPerMultiprocessor, limits.sharedBytes},
      {ReservedShared, limits.reservedShared},
      {ConstantBytes, isa::constantBankBytes},
      {WarpSize, 32},
      {MaxPitch, 0x7fffffff},
      {TextureAlignment, 256},
      {RegistersPerBlock, limits.registers},
      {RegistersPerMultiprocessor, limits.registers},
      {ThreadsPerMultiprocessor, 32 * limits.warps},
      {BlocksPerMultiprocessor, limits.blocks},
      {Multiprocessors, units},
      // Nominal. Programs rank devices by it, and skip one that gives zero.
      {ClockRate, 1'000'000},
      {Major, limits.sm / 10},
      {Minor, limits.sm % 10},
      {F64Ratio, info.f64Ratio},
      {PCIDomain, getPCIField(info.pciAddress, 0)},
      {PCIBus, getPCIField(info.pciAddress, 1)},
      {PCIDevice, getPCIField(info.pciAddress, 2)},
      {HasTimeout, true},
      {UnifiedAddressing, true},
      {RegistersHostMemory, true},
      {Integrated, limits.sharesHostMemory},
      {MapsHostMemory, limits.sharesHostMemory},
      {ManagedMemory, limits.sharesHostMemory},
      {ConcurrentManagedAccess, limits.sharesHostMemory},
      {PageableAccess, limits.sharesHostMemory},
  };
  for (auto [name, value] : values)
    if (name == attribute)
      return value;
  return 0;
}

extern "C" {

Code cuInit(unsigned flags) {
  return flags ? InvalidValue : Session::initialize();
}

Code cuDriverGetVersion(int *version) { return give(version, driverVersion); }

Code cuDeviceGetCount(int *count) {
  return withSession([&](Session &) { return give(count, 1); });
}

Code cuDeviceGet(int *device, int ordinal) {
  return withDevice(ordinal, [&](Session &) { return give(device, ordinal); });
}

Code cuDeviceGetName(char *name, int size, int device) {
  return withDevice(device, [&](Session &session) {
    return giveText(name, size, session.info.name);
  });
}

Code cuDeviceGetPCIBusId(char *id, int size, int device) {
  return withDevice(device, [&](Session &session) {
    const std::string &address = session.info.pciAddress;
    return giveText(id, size, address.empty() ? "0000:00:00.0" : address);
  });
}

/// It tells the devices of one machine apart, and is not the card's own.
Code cuDeviceGetUuid(uint8_t *uuid, int device) {
  return withDevice(device, [&](Session &session) {
    if (!uuid)
      return InvalidValue;
    const runtime::DeviceInfo &info = session.info;
    std::hash<std::string> hash;
    uint64_t halves[] = {hash(info.name), hash(info.pciAddress + info.target)};
    std::memcpy(uuid, halves, sizeof halves);
    return Success;
  });
}

Code cuDeviceTotalMem_v2(size_t *bytes, int device) {
  return withDevice(device, [&](Session &session) {
    return give(bytes, session.limits.memoryBytes);
  });
}

Code cuDeviceGetAttribute(int *value, Attribute attribute, int device) {
  return withDevice(device, [&](Session &session) {
    if (attribute < Attribute::ThreadsPerBlock || attribute > Attribute::Last)
      return InvalidValue;
    return give(value, getAttribute(session, attribute));
  });
}

Code cuDeviceComputeCapability(int *major, int *minor, int device) {
  CORAL_CHECK(cuDeviceGetAttribute(major, Attribute::Major, device));
  return cuDeviceGetAttribute(minor, Attribute::Minor, device);
}

/// No device is its own peer.
Code cuDeviceCanAccessPeer(int *can, int device, int peer) {
  return withDevice(device | peer, [&](Session &) { return give(can, 0); });
}

} // extern "C"
} // namespace coral::shim
