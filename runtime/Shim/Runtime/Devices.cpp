//===- Devices.cpp - The runtime's calls on the device --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Runtime/Calls.h"

#include <cstring>

namespace coral::shim {
namespace {

/// Where cudaDeviceProp holds an attribute, in CUDA 12 and in CUDA 13.
struct Property {
  Attribute attribute;
  size_t bytes, offset12, offset13;
};

constexpr size_t absent = 0;
constexpr size_t nameBytes = 256, uuidOffset = 256, memoryOffset = 288;
constexpr size_t propertyBytes12 = 1032, propertyBytes13 = 1008;

constexpr Property properties[] = {
    {Attribute::SharedPerBlock, 8, 296, 296},
    {Attribute::RegistersPerBlock, 4, 304, 304},
    {Attribute::WarpSize, 4, 308, 308},
    {Attribute::MaxPitch, 8, 312, 312},
    {Attribute::ThreadsPerBlock, 4, 320, 320},
    {Attribute::BlockX, 4, 324, 324},
    {Attribute::BlockY, 4, 328, 328},
    {Attribute::BlockZ, 4, 332, 332},
    {Attribute::GridX, 4, 336, 336},
    {Attribute::GridY, 4, 340, 340},
    {Attribute::GridZ, 4, 344, 344},
    {Attribute::ClockRate, 4, 348, absent},
    {Attribute::ConstantBytes, 8, 352, 352},
    {Attribute::Major, 4, 360, 360},
    {Attribute::Minor, 4, 364, 364},
    {Attribute::TextureAlignment, 8, 368, 368},
    {Attribute::Multiprocessors, 4, 388, 384},
    {Attribute::HasTimeout, 4, 392, absent},
    {Attribute::Integrated, 4, 396, 388},
    {Attribute::MapsHostMemory, 4, 400, 392},
    {Attribute::PCIBus, 4, 584, 568},
    {Attribute::PCIDevice, 4, 588, 572},
    {Attribute::PCIDomain, 4, 592, 576},
    {Attribute::UnifiedAddressing, 4, 604, 588},
    {Attribute::ThreadsPerMultiprocessor, 4, 624, 604},
    {Attribute::SharedPerMultiprocessor, 8, 640, 624},
    {Attribute::RegistersPerMultiprocessor, 4, 648, 632},
    {Attribute::ManagedMemory, 4, 652, 636},
    {Attribute::F64Ratio, 4, 668, absent},
    {Attribute::PageableAccess, 4, 672, 652},
    {Attribute::ConcurrentManagedAccess, 4, 676, 656},
    {Attribute::SharedPerBlockOnRequest, 8, 696, 672},
    {Attribute::BlocksPerMultiprocessor, 4, 712, 688},
    {Attribute::ReservedShared, 8, 720, 696},
    {Attribute::RegistersHostMemory, 4, 728, 704},
};

} // namespace

Code getProperties(void *result, int device, unsigned major) {
  if (!result)
    return InvalidValue;
  size_t memory = 0;
  CORAL_CHECK(cuDeviceTotalMem_v2(&memory, device));
  auto *bytes = static_cast<uint8_t *>(result);
  std::memset(bytes, 0, major == 12 ? propertyBytes12 : propertyBytes13);
  std::memcpy(bytes + memoryOffset, &memory, sizeof memory);
  CORAL_CHECK(cuDeviceGetName(static_cast<char *>(result), nameBytes, device));
  CORAL_CHECK(cuDeviceGetUuid(bytes + uuidOffset, device));
  for (const Property &property : properties) {
    int value = 0;
    CORAL_CHECK(cuDeviceGetAttribute(&value, property.attribute, device));
    // No value is negative, so a wider field needs only the zeros that it has.
    if (size_t offset = major == 12 ? property.offset12 : property.offset13)
      std::memcpy(bytes + offset, &value, sizeof value);
  }
  return Success;
}

extern "C" {

Code cudaDriverGetVersion(int *version) {
  return remember(give(version, driverVersion));
}

Code cudaGetDeviceCount(int *count) {
  give(count, 0);
  return call(cuDeviceGetCount, count);
}

Code cudaGetDevice(int *device) { return call(cuDeviceGet, device, 0); }

Code cudaSetDevice(int ordinal) {
  int device = 0;
  return call(cuDeviceGet, &device, ordinal);
}

Code cudaSetDeviceFlags(unsigned flags) {
  return call(cuDevicePrimaryCtxSetFlags_v2, 0, flags);
}

Code cudaGetDeviceFlags(unsigned *flags) { return call(cuCtxGetFlags, flags); }

Code cudaChooseDevice(int *device, const void *wanted) {
  return wanted ? cudaGetDevice(device) : remember(InvalidValue);
}

Code cudaDeviceGetAttribute(int *value, Attribute attribute, int device) {
  return call(cuDeviceGetAttribute, value, attribute, device);
}

Code cudaDeviceGetPCIBusId(char *id, int size, int device) {
  return call(cuDeviceGetPCIBusId, id, size, device);
}

Code cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  return call(cuDeviceCanAccessPeer, can, device, peer);
}

Code cudaDeviceSynchronize() { return call(cuCtxSynchronize); }

Code cudaDeviceReset() {
  CORAL_CHECK(call(cuDevicePrimaryCtxReset_v2, 0));
  return call(renewManagedVariables);
}

Code cudaDeviceGetLimit(size_t *value, int limit) {
  return call(cuCtxGetLimit, value, limit);
}

Code cudaDeviceSetLimit(int limit, size_t value) {
  return call(cuCtxSetLimit, limit, value);
}

Code cudaDeviceGetCacheConfig(int *preference) {
  return call(cuCtxGetCacheConfig, preference);
}

Code cudaDeviceSetCacheConfig(int preference) {
  return call(cuCtxSetCacheConfig, preference);
}

Code cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  return call(cuCtxGetStreamPriorityRange, least, greatest);
}

Code cudaGetDriverEntryPointByVersion(const char *name, void **function,
                                      unsigned version, uint64_t flags,
                                      int *status) {
  return call(cuGetProcAddress_v2, name, function, version, flags, status);
}

/// As in CUDA without a profiler, there is nothing to start.
Code cudaProfilerStart() { return remember(enter()); }

} // extern "C"
} // namespace coral::shim
