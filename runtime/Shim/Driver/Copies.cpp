//===- Copies.cpp - Calls that copy and fill memory -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Session.h"

#include <cstring>

namespace coral::shim {
namespace {

/// Rows of memory that have been checked against their allocation.
struct Rows {
  /// Null if the host reaches them.
  runtime::Buffer *buffer = nullptr;
  Address start = 0;
  uint64_t pitch = 0;

  uint64_t offset(uint64_t row) const {
    return start + row * pitch - buffer->address();
  }
  uint8_t *pointer(uint64_t row) const {
    return static_cast<uint8_t *>(pointerTo(start + row * pitch));
  }
};

/// The width and the height are not zero.
Code locate(Session &session, const Copy2D::Side &side, uint64_t width,
            uint64_t height, Rows &rows) {
  if (side.type == MemoryType::Array)
    return refuse("a copy with an array");
  if (side.type < MemoryType::Host || side.type > MemoryType::Unified ||
      (height > 1 && side.pitch < width))
    return InvalidValue;
  using Wide = unsigned __int128;
  Address base =
      side.type == MemoryType::Host ? addressOf(side.host) : side.device;
  Wide start = Wide(side.y) * side.pitch + side.x + base;
  if (!base || start >> 64)
    return InvalidValue;
  Wide end = Wide(height - 1) * side.pitch + width + start;
  if (end >> 64)
    return InvalidValue;
  rows = {nullptr, Address(start), side.pitch};

  auto [first, allocation] = session.findAllocation(base);
  if (!allocation)
    return side.type == MemoryType::Device ? InvalidValue : Success;
  // A program may register only a part of an array.
  if (allocation->kind != Allocation::Registered &&
      end > first + allocation->bytes)
    return InvalidValue;
  if (allocation->isOnHost() || allocation->kind == Allocation::Managed)
    return Success;
  if (side.type == MemoryType::Host)
    return InvalidValue;
  if (!session.limits.sharesHostMemory)
    rows.buffer = allocation->buffer;
  return Success;
}

/// Checks all the slices of a volume that is not empty, and gives the first.
Code locate(Session &session, const Copy3D &copy, const Copy3D::Side &side,
            Rows &rows) {
  uint64_t firstRow = 0, rowCount = 0;
  if (((side.z || copy.depth > 1) &&
       (side.rowsPerSlice < copy.height ||
        side.rowsPerSlice - copy.height < side.y)) ||
      __builtin_mul_overflow(side.z, side.rowsPerSlice, &firstRow) ||
      __builtin_add_overflow(firstRow, side.y, &firstRow) ||
      __builtin_mul_overflow(copy.depth - 1, side.rowsPerSlice, &rowCount) ||
      __builtin_add_overflow(rowCount, copy.height, &rowCount))
    return InvalidValue;
  return locate(session,
                {side.x, firstRow, side.type, side.host, side.device,
                 side.array, side.pitch},
                copy.width, rowCount, rows);
}

Status replay(runtime::Device &device, std::vector<runtime::Step> steps) {
  auto batch = device.record(std::move(steps));
  CORAL_TRY(batch);
  return (*batch)->replay();
}

Status copyRow(const Rows &to, const Rows &from, uint64_t row, uint64_t width) {
  if (to.buffer && from.buffer) {
    Result<OwnedBytes> staged = OwnedBytes::zeros(width);
    CORAL_TRY(staged);
    CORAL_TRY(from.buffer->read(from.offset(row), staged->span()));
    return to.buffer->write(to.offset(row), staged->span());
  }
  if (to.buffer)
    return to.buffer->write(to.offset(row), {from.pointer(row), width});
  if (from.buffer)
    return from.buffer->read(from.offset(row), {to.pointer(row), width});
  std::memmove(to.pointer(row), from.pointer(row), width);
  return {};
}

Status copyRows(runtime::Device &device, const Rows &to, const Rows &from,
                uint64_t width, uint64_t height) {
  if (to.pitch == width && from.pitch == width && height > 1)
    width *= std::exchange(height, 1);
  constexpr size_t mostSteps = 1024;
  std::vector<runtime::Step> steps;
  for (uint64_t row = 0; row < height; ++row) {
    runtime::Copy step;
    if (to.buffer && from.buffer)
      step = {to.buffer, to.offset(row), from.buffer, from.offset(row), width};
    // A row that overlaps itself goes by way of the host.
    if (step.to && runtime::checkCopy(step))
      steps.emplace_back(step);
    else
      CORAL_TRY(copyRow(to, from, row, width));
    if (steps.size() == mostSteps || (row + 1 == height && !steps.empty()))
      CORAL_TRY(replay(device, std::exchange(steps, {})));
  }
  return {};
}

Copy2D::Side at(MemoryType type, Address address, uint64_t pitch = 0) {
  return {.type = type,
          .host = pointerTo(address),
          .device = address,
          .pitch = pitch};
}
Copy2D::Side onHost(const void *pointer) {
  return at(MemoryType::Host, addressOf(pointer));
}
Copy2D::Side onDevice(Address address) {
  return at(MemoryType::Device, address);
}

Code copyLinear(Copy2D::Side to, Copy2D::Side from, size_t bytes,
                StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  Copy2D copy{from, to, bytes, 1};
  return cuMemcpy2D_v2(&copy);
}

/// Only `seed` crosses the link. The device then doubles what it has.
Status fillRow(runtime::Device &device, const Rows &to, uint64_t row,
               uint64_t width, binary::Bytes seed) {
  if (!to.buffer) {
    for (uint64_t done = 0; done < width; done += seed.size())
      std::memcpy(to.pointer(row) + done, seed.data(),
                  std::min(seed.size(), width - done));
    return {};
  }
  uint64_t offset = to.offset(row);
  CORAL_TRY(to.buffer->write(offset, seed));
  std::vector<runtime::Step> steps;
  for (uint64_t done = seed.size(); done < width; done *= 2)
    steps.emplace_back(runtime::Copy{to.buffer, offset + done, to.buffer,
                                     offset, std::min(done, width - done)});
  return steps.empty() ? Status() : replay(device, std::move(steps));
}

/// `count` elements in each row.
template <typename T>
Code fill(Address address, uint64_t pitch, T value, uint64_t count,
          uint64_t height, StreamHandle stream) {
  return whenIdle([&](Session &session, ContextHandle) {
    CORAL_CHECK(session.checkStream(stream));
    if (count == 0 || height == 0)
      return Success;
    uint64_t width = 0;
    if (__builtin_mul_overflow(count, sizeof(T), &width) ||
        (address | (height > 1 ? pitch : 0)) % sizeof(T))
      return InvalidValue;
    Rows to;
    CORAL_CHECK(locate(session, at(MemoryType::Device, address, pitch), width,
                       height, to));
    if (pitch == width)
      width *= std::exchange(height, 1);
    constexpr uint64_t mostSeedBytes = 64 << 10;
    std::vector<T> seed(std::min(width, mostSeedBytes) / sizeof(T), value);
    binary::Bytes bytes(reinterpret_cast<const uint8_t *>(seed.data()),
                        seed.size() * sizeof(T));
    CORAL_CHECK(session.check(fillRow(*session.device, to, 0, width, bytes)));
    Rows first{to.buffer, to.start, 0},
        others{to.buffer, to.start + pitch, pitch};
    return session.check(
        copyRows(*session.device, others, first, width, height - 1));
  });
}

} // namespace

extern "C" {

Code cuMemcpy2D_v2(const Copy2D *copy) {
  return whenIdle([&](Session &session, ContextHandle) {
    if (!copy)
      return InvalidValue;
    uint64_t width = copy->width, height = copy->height;
    if (width == 0 || height == 0)
      return Success;
    Rows to, from;
    CORAL_CHECK(locate(session, copy->to, width, height, to));
    CORAL_CHECK(locate(session, copy->from, width, height, from));
    return session.check(copyRows(*session.device, to, from, width, height));
  });
}

Code cuMemcpy2DAsync_v2(const Copy2D *copy, StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  return cuMemcpy2D_v2(copy);
}

Code cuMemcpy3D_v2(const Copy3D *copy) {
  return whenIdle([&](Session &session, ContextHandle) {
    if (!copy)
      return InvalidValue;
    if (copy->width == 0 || copy->height == 0 || copy->depth == 0)
      return Success;
    Rows to, from;
    CORAL_CHECK(locate(session, *copy, copy->to, to));
    CORAL_CHECK(locate(session, *copy, copy->from, from));
    for (size_t slice = 0; slice < copy->depth; ++slice) {
      CORAL_CHECK(session.check(
          copyRows(*session.device, to, from, copy->width, copy->height)));
      to.start += to.pitch * copy->to.rowsPerSlice;
      from.start += from.pitch * copy->from.rowsPerSlice;
    }
    return Success;
  });
}

Code cuMemcpy3DAsync_v2(const Copy3D *copy, StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  return cuMemcpy3D_v2(copy);
}

// Each call that waits is its `Async` form on the null stream.

#define CORAL_DEFINE_COPY(name, version, To, toSide, From, fromSide)           \
  Code name##Async##version(To to, From from, size_t bytes,                    \
                            StreamHandle stream) {                             \
    return copyLinear(toSide, fromSide, bytes, stream);                        \
  }                                                                            \
  Code name##version(To to, From from, size_t bytes) {                         \
    return name##Async##version(to, from, bytes, nullptr);                     \
  }

CORAL_DEFINE_COPY(cuMemcpy, , Address, at(MemoryType::Unified, to), Address,
                  at(MemoryType::Unified, from))
CORAL_DEFINE_COPY(cuMemcpyHtoD, _v2, Address, onDevice(to), const void *,
                  onHost(from))
CORAL_DEFINE_COPY(cuMemcpyDtoH, _v2, void *, onHost(to), Address,
                  onDevice(from))
CORAL_DEFINE_COPY(cuMemcpyDtoD, _v2, Address, onDevice(to), Address,
                  onDevice(from))

#define CORAL_DEFINE_FILL(bits)                                                \
  Code cuMemsetD2D##bits##Async(Address to, size_t pitch,                      \
                                uint##bits##_t value, size_t width,            \
                                size_t height, StreamHandle stream) {          \
    return fill(to, pitch, value, width, height, stream);                      \
  }                                                                            \
  Code cuMemsetD2D##bits##_v2(Address to, size_t pitch, uint##bits##_t value,  \
                              size_t width, size_t height) {                   \
    return fill(to, pitch, value, width, height, nullptr);                     \
  }                                                                            \
  Code cuMemsetD##bits##Async(Address to, uint##bits##_t value, size_t count,  \
                              StreamHandle stream) {                           \
    return fill(to, 0, value, count, 1, stream);                               \
  }                                                                            \
  Code cuMemsetD##bits##_v2(Address to, uint##bits##_t value, size_t count) {  \
    return fill(to, 0, value, count, 1, nullptr);                              \
  }

CORAL_DEFINE_FILL(8)
CORAL_DEFINE_FILL(16)
CORAL_DEFINE_FILL(32)

} // extern "C"
} // namespace coral::shim
