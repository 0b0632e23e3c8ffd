//===- DriverAPI.h - The binary interface of CUDA's driver ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Declared here, so that building needs no CUDA toolkit. It has the types, and
// the entry points that another file of the shim calls. The tests call both
// libraries through NVIDIA's own headers.

#ifndef CORAL_RUNTIME_SHIM_DRIVERAPI_H
#define CORAL_RUNTIME_SHIM_DRIVERAPI_H

#include "Shim/Errors.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace coral::shim {

/// The version of CUDA that the driver claims to be.
constexpr int driverVersion = 13000;

using Address = uint64_t;
using ContextHandle = struct OpaqueContext *;
using ModuleHandle = struct OpaqueModule *;
using LibraryHandle = struct OpaqueLibrary *;
/// A CUfunction, or a library's CUkernel. Calls take either for the other.
using FunctionHandle = struct OpaqueFunction *;
using LinkHandle = struct OpaqueLink *;
using StreamHandle = struct OpaqueStream *;
using EventHandle = struct OpaqueEvent *;

using HostFunction = void(void *data);
using StreamCallback = void(StreamHandle stream, Code status, void *data);

inline Address addressOf(const void *pointer) {
  return reinterpret_cast<Address>(pointer);
}
inline void *pointerTo(Address address) {
  return reinterpret_cast<void *>(address);
}

/// Stores a result, unless the caller gave no place for it.
template <typename T, typename U>
Code give(T *result, U value) {
  if (!result)
    return InvalidValue;
  *result = T(value);
  return Success;
}

struct Extents {
  uint32_t x, y, z;
};
constexpr Extents largestGrid{0x7fffffff, 65535, 65535};
constexpr Extents largestBlock{1024, 1024, 64};
constexpr uint32_t mostThreads = 1024;

constexpr bool isValidShape(Extents grid, Extents block) {
  auto fits = [](Extents extents, Extents most) {
    // Zero wraps around.
    return extents.x - 1 < most.x && extents.y - 1 < most.y &&
           extents.z - 1 < most.z;
  };
  return fits(grid, largestGrid) && fits(block, largestBlock) &&
         block.x * block.y * block.z <= mostThreads;
}

/// The attributes of a device that may be other than zero.
enum class Attribute : int {
  ThreadsPerBlock = 1,
  BlockX,
  BlockY,
  BlockZ,
  GridX,
  GridY,
  GridZ,
  SharedPerBlock,
  ConstantBytes,
  WarpSize,
  MaxPitch,
  RegistersPerBlock,
  ClockRate,
  TextureAlignment,
  Multiprocessors = 16,
  HasTimeout,
  Integrated,
  MapsHostMemory,
  PCIBus = 33,
  PCIDevice,
  ThreadsPerMultiprocessor = 39,
  UnifiedAddressing = 41,
  PCIDomain = 50,
  Major = 75,
  Minor,
  SharedPerMultiprocessor = 81,
  RegistersPerMultiprocessor,
  ManagedMemory,
  F64Ratio = 87,
  PageableAccess,
  ConcurrentManagedAccess,
  SharedPerBlockOnRequest = 97,
  RegistersHostMemory = 99,
  BlocksPerMultiprocessor = 106,
  ReservedShared = 111,
  Last = 147,
};

enum class FunctionAttribute : int {
  MaxThreads,
  SharedBytes,
  ConstantBytes,
  LocalBytes,
  Registers,
  PTXVersion,
  BinaryVersion,
  CachesGlobalLoads,
  MaxDynamicShared,
  SharedCarveout,
  /// Those up to here describe clusters.
  Last = 15,
};

enum class PointerAttribute : int {
  Context = 1,
  MemoryType,
  DevicePointer,
  HostPointer,
  IsManaged = 8,
  DeviceOrdinal,
  RangeStart = 11,
  RangeBytes,
};

enum class MemoryType : int { None, Host, Device, Array, Unified };

/// CUDA_MEMCPY2D.
struct Copy2D {
  struct Side {
    size_t x, y;
    MemoryType type;
    const void *host;
    Address device;
    void *array;
    size_t pitch;
  } from, to;
  size_t width, height;
};
static_assert(sizeof(Copy2D) == 128);

/// CUDA_MEMCPY3D.
struct Copy3D {
  struct Side {
    size_t x, y, z, level;
    MemoryType type;
    const void *host;
    Address device;
    void *array, *reserved;
    size_t pitch, rowsPerSlice;
  } from, to;
  size_t width, height, depth;
};
static_assert(sizeof(Copy3D) == 200);

struct LaunchAttribute {
  int id;
  std::array<uint64_t, 8> value;
};

/// CUlaunchConfig.
struct LaunchConfig {
  Extents grid, block;
  uint32_t sharedBytes;
  StreamHandle stream;
  const LaunchAttribute *attributes;
  unsigned attributeCount;
};

extern "C" {
Code cuInit(unsigned flags);
Code cuGetProcAddress_v2(const char *name, void **function, int version,
                         uint64_t flags, int *status);

Code cuDeviceGet(int *device, int ordinal);
Code cuDeviceGetCount(int *count);
Code cuDeviceGetName(char *name, int size, int device);
Code cuDeviceGetUuid(uint8_t *uuid, int device);
Code cuDeviceGetPCIBusId(char *id, int size, int device);
Code cuDeviceGetAttribute(int *value, Attribute attribute, int device);
Code cuDeviceTotalMem_v2(size_t *bytes, int device);
Code cuDeviceCanAccessPeer(int *can, int device, int peer);

Code cuDevicePrimaryCtxRetain(ContextHandle *context, int device);
Code cuDevicePrimaryCtxReset_v2(int device);
Code cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags);
Code cuCtxGetCurrent(ContextHandle *context);
Code cuCtxSetCurrent(ContextHandle context);
Code cuCtxGetFlags(unsigned *flags);
Code cuCtxSynchronize();
Code cuCtxGetLimit(size_t *value, int limit);
Code cuCtxSetLimit(int limit, size_t value);
Code cuCtxGetCacheConfig(int *preference);
Code cuCtxSetCacheConfig(int preference);
Code cuCtxGetStreamPriorityRange(int *least, int *greatest);

Code cuMemAlloc_v2(Address *address, size_t bytes);
Code cuMemAllocPitch_v2(Address *address, size_t *pitch, size_t width,
                        size_t height, unsigned elementBytes);
Code cuMemAllocManaged(Address *address, size_t bytes, unsigned flags);
Code cuMemFree_v2(Address address);
Code cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags);
Code cuMemFreeHost(void *pointer);
Code cuMemHostRegister_v2(void *pointer, size_t bytes, unsigned flags);
Code cuMemHostUnregister(void *pointer);
Code cuMemHostGetDevicePointer_v2(Address *address, void *pointer,
                                  unsigned flags);
Code cuMemHostGetFlags(unsigned *flags, void *pointer);
Code cuMemGetInfo_v2(size_t *free, size_t *total);
Code cuMemAdvise(Address address, size_t bytes);
Code cuPointerGetAttributes(unsigned count, const PointerAttribute *attributes,
                            void **results, Address address);
Code cuMemcpy2D_v2(const Copy2D *copy);
Code cuMemcpy3D_v2(const Copy3D *copy);
Code cuMemsetD2D8_v2(Address to, size_t pitch, uint8_t value, size_t width,
                     size_t height);

Code cuLibraryLoadData(LibraryHandle *library, const void *image,
                       const int *options, void **values, unsigned count,
                       const int *libraryOptions, void **libraryValues,
                       unsigned libraryCount);
Code cuLibraryUnload(LibraryHandle library);
Code cuLibraryGetKernel(FunctionHandle *kernel, LibraryHandle library,
                        const char *name);
Code cuLibraryGetGlobal(Address *address, size_t *bytes, LibraryHandle library,
                        const char *name);

Code cuKernelGetFunction(FunctionHandle *function, FunctionHandle kernel);
Code cuFuncGetAttribute(int *value, FunctionAttribute attribute,
                        FunctionHandle function);
Code cuFuncSetAttribute(FunctionHandle function, FunctionAttribute attribute,
                        int value);
Code cuFuncSetCacheConfig(FunctionHandle function, int preference);
Code cuFuncGetName(const char **name, FunctionHandle function);
Code cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                 FunctionHandle function,
                                                 int threads,
                                                 size_t sharedBytes);
Code cuLaunchKernelEx(const LaunchConfig *config, FunctionHandle function,
                      void **arguments, void **extra);
Code cuLaunchHostFunc(StreamHandle stream, HostFunction *function, void *data);

Code cuStreamCreate(StreamHandle *stream, unsigned flags);
Code cuStreamDestroy_v2(StreamHandle stream);
Code cuStreamGetFlags(StreamHandle stream, unsigned *flags);
Code cuStreamGetPriority(StreamHandle stream, int *priority);
Code cuStreamIsCapturing(StreamHandle stream, int *status);
Code cuStreamSynchronize(StreamHandle stream);
Code cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags);
Code cuStreamAddCallback(StreamHandle stream, StreamCallback *callback,
                         void *data, unsigned flags);
Code cuEventCreate(EventHandle *event, unsigned flags);
Code cuEventDestroy_v2(EventHandle event);
Code cuEventRecordWithFlags(EventHandle event, StreamHandle stream,
                            unsigned flags);
Code cuEventSynchronize(EventHandle event);
Code cuEventElapsedTime(float *milliseconds, EventHandle start,
                        EventHandle end);
}

/// Checks a stream and does not wait for it, as the start of an `Async` call.
inline Code checkStream(StreamHandle stream) {
  unsigned flags = 0;
  return cuStreamGetFlags(stream, &flags);
}

} // namespace coral::shim

#endif // CORAL_RUNTIME_SHIM_DRIVERAPI_H
