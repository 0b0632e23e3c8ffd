//===- Memory.cpp - The runtime's calls on memory -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Runtime/Calls.h"

namespace coral::shim {
namespace {

/// cudaMemcpyKind.
enum class Direction : unsigned {
  HostToHost,
  HostToDevice,
  DeviceToHost,
  DeviceToDevice,
  ByAddress,
};

/// The part of cudaPointerAttributes that every version has.
struct PointerAttributes {
  enum Type { Unregistered, Host, Device, Managed } type;
  int device;
  Address devicePointer, hostPointer;
};

/// cudaChannelFormatDesc.
struct ChannelFormat {
  int x, y, z, w, kind;
};

/// cudaPitchedPtr.
struct PitchedPointer {
  void *pointer;
  size_t pitch, width, rowsPerSlice;
};

/// cudaPos and cudaExtent. Without arrays, `x` counts bytes.
struct Triple {
  size_t x, y, z;
};

/// cudaMemcpy3DParms.
struct VolumeCopy {
  struct Side {
    void *array;
    Triple position;
    PitchedPointer memory;
  } from, to;
  Triple extent;
  Direction direction;
};

/// The runtime's pointers and the driver's addresses have the same bits.
Address *asAddress(void **pointer) {
  return reinterpret_cast<Address *>(pointer);
}

/// The kind of one side of a copy. In the direction `other`, only that side is
/// on the device.
MemoryType getType(Direction direction, Direction other) {
  if (direction == Direction::ByAddress)
    return MemoryType::Unified;
  return direction == Direction::DeviceToDevice || direction == other
             ? MemoryType::Device
             : MemoryType::Host;
}

Code copyVolume(const VolumeCopy *given, StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  if (!given)
    return InvalidValue;
  auto [width, height, depth] = given->extent;
  if (given->direction > Direction::ByAddress)
    return InvalidDirection;
  if (given->from.array || given->to.array)
    return refuse("a copy with an array");
  if (width > given->from.memory.pitch || width > given->to.memory.pitch)
    return InvalidPitch;
  auto convert = [&](const VolumeCopy::Side &side, Direction other) {
    return Copy3D::Side{.x = side.position.x,
                        .y = side.position.y,
                        .z = side.position.z,
                        .type = getType(given->direction, other),
                        .host = side.memory.pointer,
                        .device = addressOf(side.memory.pointer),
                        .pitch = side.memory.pitch,
                        .rowsPerSlice = side.memory.rowsPerSlice};
  };
  Copy3D copy{convert(given->from, Direction::DeviceToHost),
              convert(given->to, Direction::HostToDevice), width, height,
              depth};
  return cuMemcpy3D_v2(&copy);
}

Code fillVolume(PitchedPointer to, int value, Triple extent,
                StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  if (extent.x == 0 || extent.y == 0)
    return Success;
  if (extent.z > 1 && extent.y > to.rowsPerSlice)
    return InvalidValue;
  for (size_t slice = 0; slice < extent.z; ++slice)
    CORAL_CHECK(cuMemsetD2D8_v2(addressOf(to.pointer) +
                                    slice * to.rowsPerSlice * to.pitch,
                                to.pitch, value, extent.x, extent.y));
  return Success;
}

Code copyRows(void *to, size_t toPitch, const void *from, size_t fromPitch,
              size_t width, size_t height, Direction direction,
              StreamHandle stream) {
  using enum Direction;
  CORAL_CHECK(checkStream(stream));
  if (direction > ByAddress)
    return InvalidDirection;
  if (width > toPitch || width > fromPitch)
    return InvalidPitch;
  auto side = [&](const void *pointer, size_t pitch, Direction other) {
    return Copy2D::Side{.type = getType(direction, other),
                        .host = pointer,
                        .device = addressOf(pointer),
                        .pitch = pitch};
  };
  Copy2D copy{side(from, fromPitch, DeviceToHost),
              side(to, toPitch, HostToDevice), width, height};
  return cuMemcpy2D_v2(&copy);
}

Code copyBytes(void *to, const void *from, size_t bytes, Direction direction,
               StreamHandle stream) {
  return copyRows(to, bytes, from, bytes, bytes, 1, direction, stream);
}

/// `usual` is the direction between the host and the variable.
Code findPart(const void *symbol, size_t offset, size_t bytes,
              Direction direction, Direction usual, void *&part) {
  if (direction != usual && direction < Direction::DeviceToDevice)
    return InvalidDirection;
  Address address = 0;
  size_t size = 0;
  CORAL_CHECK(findVariable(symbol, address, size));
  if (offset > size || bytes > size - offset)
    return InvalidValue;
  return give(&part, pointerTo(address + offset));
}

} // namespace

extern "C" {

Code cudaMallocAsync(void **pointer, size_t bytes, StreamHandle stream) {
  return call([&] {
    CORAL_CHECK(checkStream(stream));
    return bytes ? cuMemAlloc_v2(asAddress(pointer), bytes)
                 : give(pointer, nullptr);
  });
}

Code cudaMalloc(void **pointer, size_t bytes) {
  return cudaMallocAsync(pointer, bytes, nullptr);
}

Code cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
  return bytes ? call(cuMemAllocManaged, asAddress(pointer), bytes, flags)
               : cudaMalloc(pointer, 0);
}

Code cudaMallocPitch(void **pointer, size_t *pitch, size_t width,
                     size_t height) {
  if (width && height)
    return call(cuMemAllocPitch_v2, asAddress(pointer), pitch, width, height,
                4);
  give(pitch, 0);
  return cudaMalloc(pointer, 0);
}

Code cudaMalloc3D(PitchedPointer *result, Triple extent) {
  size_t rows = 0;
  if (!result)
    return remember(InvalidValue);
  if (__builtin_mul_overflow(extent.y, extent.z, &rows))
    return remember(OutOfMemory);
  *result = {.width = extent.x, .rowsPerSlice = extent.y};
  return cudaMallocPitch(&result->pointer, &result->pitch, extent.x, rows);
}

Code cudaFreeAsync(void *pointer, StreamHandle stream) {
  return call([&] {
    CORAL_CHECK(checkStream(stream));
    return cuMemFree_v2(addressOf(pointer));
  });
}

Code cudaFree(void *pointer) { return cudaFreeAsync(pointer, nullptr); }

Code cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  return call(cuMemHostAlloc, pointer, bytes, flags);
}

Code cudaMallocHost(void **pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, 0);
}

Code cudaFreeHost(void *pointer) { return call(cuMemFreeHost, pointer); }

Code cudaHostRegister(void *pointer, size_t bytes, unsigned flags) {
  return call(cuMemHostRegister_v2, pointer, bytes, flags);
}

Code cudaHostUnregister(void *pointer) {
  return call(cuMemHostUnregister, pointer);
}

Code cudaHostGetDevicePointer(void **result, void *pointer, unsigned flags) {
  return call(cuMemHostGetDevicePointer_v2, asAddress(result), pointer, flags);
}

Code cudaHostGetFlags(unsigned *flags, void *pointer) {
  return call(cuMemHostGetFlags, flags, pointer);
}

Code cudaMemGetInfo(size_t *free, size_t *total) {
  return call(cuMemGetInfo_v2, free, total);
}

/// No advice matters: see cuMemAdvise.
Code cudaMemAdvise(const void *pointer, size_t bytes) {
  return call(cuMemAdvise, addressOf(pointer), bytes);
}

Code cudaPointerGetAttributes(PointerAttributes *result, const void *pointer) {
  return call([&] {
    PointerAttributes found{};
    unsigned isManaged = 0;
    constexpr PointerAttribute names[] = {
        PointerAttribute::MemoryType, PointerAttribute::IsManaged,
        PointerAttribute::DevicePointer, PointerAttribute::HostPointer};
    void *places[] = {&found.type, &isManaged, &found.devicePointer,
                      &found.hostPointer};
    CORAL_CHECK(cuPointerGetAttributes(std::size(names), names, places,
                                       addressOf(pointer)));
    if (isManaged)
      found.type = PointerAttributes::Managed;
    constexpr int noDevice = -2;
    if (found.type == PointerAttributes::Unregistered)
      found = {found.type, noDevice, 0, addressOf(pointer)};
    return give(result, found);
  });
}

Code cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                     Direction direction, StreamHandle stream) {
  return call(copyBytes, to, from, bytes, direction, stream);
}

Code cudaMemcpy(void *to, const void *from, size_t bytes, Direction direction) {
  return cudaMemcpyAsync(to, from, bytes, direction, nullptr);
}

Code cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from,
                       size_t fromPitch, size_t width, size_t height,
                       Direction direction, StreamHandle stream) {
  return call(copyRows, to, toPitch, from, fromPitch, width, height, direction,
              stream);
}

Code cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch,
                  size_t width, size_t height, Direction direction) {
  return cudaMemcpy2DAsync(to, toPitch, from, fromPitch, width, height,
                           direction, nullptr);
}

Code cudaMemcpy3DAsync(const VolumeCopy *copy, StreamHandle stream) {
  return call(copyVolume, copy, stream);
}

Code cudaMemcpy3D(const VolumeCopy *copy) {
  return cudaMemcpy3DAsync(copy, nullptr);
}

Code cudaMemcpyPeerAsync(void *to, int toDevice, const void *from,
                         int fromDevice, size_t bytes, StreamHandle stream) {
  return toDevice || fromDevice
             ? remember(InvalidDevice)
             : cudaMemcpyAsync(to, from, bytes, Direction::DeviceToDevice,
                               stream);
}

Code cudaMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice,
                    size_t bytes) {
  return cudaMemcpyPeerAsync(to, toDevice, from, fromDevice, bytes, nullptr);
}

Code cudaMemset3DAsync(PitchedPointer to, int value, Triple extent,
                       StreamHandle stream) {
  return call(fillVolume, to, value, extent, stream);
}

Code cudaMemset3D(PitchedPointer to, int value, Triple extent) {
  return cudaMemset3DAsync(to, value, extent, nullptr);
}

Code cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width,
                       size_t height, StreamHandle stream) {
  return call([&] {
    CORAL_CHECK(checkStream(stream));
    return cuMemsetD2D8_v2(addressOf(to), pitch, value, width, height);
  });
}

Code cudaMemset2D(void *to, size_t pitch, int value, size_t width,
                  size_t height) {
  return cudaMemset2DAsync(to, pitch, value, width, height, nullptr);
}

Code cudaMemsetAsync(void *to, int value, size_t bytes, StreamHandle stream) {
  return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

Code cudaMemset(void *to, int value, size_t bytes) {
  return cudaMemsetAsync(to, value, bytes, nullptr);
}

Code cudaGetSymbolAddress(void **pointer, const void *symbol) {
  return call([&] {
    size_t bytes = 0;
    return pointer ? findVariable(symbol, *asAddress(pointer), bytes)
                   : InvalidValue;
  });
}

Code cudaGetSymbolSize(size_t *bytes, const void *symbol) {
  return call([&] {
    Address address = 0;
    return bytes ? findVariable(symbol, address, *bytes) : InvalidValue;
  });
}

Code cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                             size_t offset, Direction direction,
                             StreamHandle stream) {
  return call([&] {
    void *to = nullptr;
    CORAL_CHECK(findPart(symbol, offset, bytes, direction,
                         Direction::HostToDevice, to));
    return copyBytes(to, from, bytes, direction, stream);
  });
}

Code cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes,
                        size_t offset, Direction direction) {
  return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, direction,
                                 nullptr);
}

Code cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes,
                               size_t offset, Direction direction,
                               StreamHandle stream) {
  return call([&] {
    void *from = nullptr;
    CORAL_CHECK(findPart(symbol, offset, bytes, direction,
                         Direction::DeviceToHost, from));
    return copyBytes(to, from, bytes, direction, stream);
  });
}

Code cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes,
                          size_t offset, Direction direction) {
  return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, direction,
                                   nullptr);
}

/// It has no way to fail, though nothing here takes its result.
ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
  return {x, y, z, w, kind};
}

} // extern "C"
} // namespace coral::shim
