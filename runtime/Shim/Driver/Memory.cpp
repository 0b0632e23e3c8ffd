//===- Memory.cpp - Calls that allocate and describe memory ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Session.h"

#include "coral/Support/Text.h"

namespace coral::shim {

/// What CUDA promises of every allocation, and programs rely on.
constexpr uint64_t alignment = 256;
constexpr uint64_t mostBytes = uint64_t(1) << 47;
constexpr unsigned mapToDevice = 2;

static Code refuseHostAccess(const Session &session, std::string_view what) {
  return refuse(concat(what, " on ", session.info.id),
                "only the kernels of 'cpu' reach the host's memory");
}

static Code allocate(Address *address, size_t bytes, Allocation::Kind kind) {
  return whenIdle([&](Session &session, ContextHandle context) {
    if (!address || bytes == 0)
      return InvalidValue;
    if (kind == Allocation::Managed && !session.limits.sharesHostMemory)
      return refuseHostAccess(session, "managed memory");
    if (bytes > mostBytes)
      return OutOfMemory;
    // In CUDA no allocation starts within the rest of another's last unit, and
    // programs write there unawares. On cpu that would damage the host's heap.
    uint64_t room =
        session.limits.sharesHostMemory ? roundUpTo(bytes, alignment) : bytes;
    auto buffer = session.device->allocate(room);
    if (buffer && (*buffer)->address() % alignment) {
      buffer->reset();
      buffer =
          session.device->allocate(room + alignment - binary::bindingAlignment);
    }
    if (!buffer)
      return OutOfMemory;
    *address = roundUpTo((*buffer)->address(), alignment);
    session.allocations[*address] = {context, kind, bytes, buffer->get(),
                                     std::move(*buffer)};
    return Success;
  });
}

/// An allocation knows its context, so none need be current.
template <typename... Kinds>
static Code release(Address address, Code otherwise, Kinds... kinds) {
  return withSession([&](Session &session) {
    CORAL_CHECK(session.settle());
    Allocation *allocation = lookUp(session.allocations, address);
    if (!allocation || allocation->module ||
        ((allocation->kind != kinds) && ...))
      return otherwise;
    session.allocations.erase(address);
    return Success;
  });
}

/// Calls `action(session, start, allocation)` for the allocation of an address.
template <typename Action>
static Code withAllocation(Address address, Action action) {
  return withSession([&](Session &session) {
    auto [start, allocation] = session.findAllocation(address);
    return allocation ? action(session, start, *allocation) : InvalidValue;
  });
}

/// An address that is not CUDA's has zero for every attribute.
static Code describePointer(Session &session, void *result,
                            PointerAttribute attribute, Address address) {
  auto [start, found] = session.findAllocation(address);
  auto put = [&]<typename T>(T value) {
    return give(static_cast<T *>(result), found ? value : T());
  };
  const Allocation none, &allocation = found ? *found : none;
  bool isOnHost = allocation.isOnHost();
  bool isManaged = allocation.kind == Allocation::Managed;
  switch (attribute) {
  case PointerAttribute::Context:
    return put(allocation.owner);
  case PointerAttribute::MemoryType:
    return put(isOnHost ? MemoryType::Host : MemoryType::Device);
  case PointerAttribute::DevicePointer:
    return put(!isOnHost || session.limits.sharesHostMemory ? address : 0);
  case PointerAttribute::HostPointer:
    return put(isOnHost || isManaged ? address : 0);
  case PointerAttribute::IsManaged:
    return put(unsigned(isManaged));
  case PointerAttribute::DeviceOrdinal:
    return put(0);
  case PointerAttribute::RangeStart:
    return put(start);
  case PointerAttribute::RangeBytes:
    return put(allocation.bytes);
  }
  return refuse(concat("the pointer attribute number ", int(attribute)));
}

extern "C" {

Code cuMemAlloc_v2(Address *address, size_t bytes) {
  return allocate(address, bytes, Allocation::Device);
}

Code cuMemAllocAsync(Address *address, size_t bytes, StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  return bytes ? cuMemAlloc_v2(address, bytes) : give(address, 0);
}

Code cuMemAllocManaged(Address *address, size_t bytes, unsigned flags) {
  return flags == 1 || flags == 2
             ? allocate(address, bytes, Allocation::Managed)
             : InvalidValue;
}

Code cuMemAllocPitch_v2(Address *address, size_t *pitch, size_t width,
                        size_t height, unsigned elementBytes) {
  if (elementBytes != 4 && elementBytes != 8 && elementBytes != 16)
    return InvalidValue;
  CORAL_CHECK(give(pitch, roundUpTo(width, alignment)));
  size_t bytes = 0;
  if (width > mostBytes || __builtin_mul_overflow(*pitch, height, &bytes))
    return OutOfMemory;
  return cuMemAlloc_v2(address, bytes);
}

Code cuMemFree_v2(Address address) {
  return release(address, address ? InvalidValue : Success, Allocation::Device,
                 Allocation::Managed);
}

Code cuMemFreeAsync(Address address, StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  return cuMemFree_v2(address);
}

Code cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  return whenIdle([&](Session &session, ContextHandle context) {
    if (!pointer || flags > 7)
      return InvalidValue;
    if (flags & mapToDevice && !session.limits.sharesHostMemory)
      return refuseHostAccess(session, "mapped memory");
    if (bytes == 0)
      return give(pointer, nullptr);
    if (bytes > mostBytes)
      return OutOfMemory;
    auto memory = session.device->allocateHost(bytes + alignment - 1);
    if (!memory)
      return OutOfMemory;
    Address start = roundUpTo(addressOf((*memory)->bytes().data()), alignment);
    session.allocations[start] = {.owner = context,
                                  .kind = Allocation::Pinned,
                                  .bytes = bytes,
                                  .storage = std::move(*memory),
                                  .flags = flags};
    return give(pointer, pointerTo(start));
  });
}

Code cuMemAllocHost_v2(void **pointer, size_t bytes) {
  return cuMemHostAlloc(pointer, bytes, 0);
}

Code cuMemFreeHost(void *pointer) {
  return release(addressOf(pointer), pointer ? InvalidValue : Success,
                 Allocation::Pinned);
}

/// Copies take any memory of the host, so nothing is pinned.
Code cuMemHostRegister_v2(void *pointer, size_t bytes, unsigned flags) {
  return withContext([&](Session &session, ContextHandle context) {
    Address start = addressOf(pointer);
    if (!pointer || start + bytes <= start || flags > 15)
      return InvalidValue;
    if (flags & mapToDevice && !session.limits.sharesHostMemory)
      return refuseHostAccess(session, "mapped memory");
    auto next = session.allocations.lower_bound(start);
    if (session.findAllocation(start).second ||
        (next != session.allocations.end() && next->first < start + bytes))
      return AlreadyRegistered;
    session.allocations[start] = {.owner = context,
                                  .kind = Allocation::Registered,
                                  .bytes = bytes,
                                  .flags = flags};
    return Success;
  });
}

Code cuMemHostUnregister(void *pointer) {
  return release(addressOf(pointer), NotRegistered, Allocation::Registered);
}

Code cuMemHostGetFlags(unsigned *flags, void *pointer) {
  return withAllocation(addressOf(pointer), [&](Session &, Address,
                                                Allocation &allocation) {
    return allocation.isOnHost() ? give(flags, allocation.flags) : InvalidValue;
  });
}

Code cuMemHostGetDevicePointer_v2(Address *address, void *pointer,
                                  unsigned flags) {
  return withAllocation(addressOf(pointer), [&](Session &session, Address,
                                                Allocation &allocation) {
    if (flags || !allocation.isOnHost())
      return InvalidValue;
    return session.limits.sharesHostMemory
               ? give(address, addressOf(pointer))
               : refuseHostAccess(session, "mapped memory");
  });
}

/// Managed memory exists only where it never has to move. So no advice matters,
/// and every version of the call starts with these parameters.
Code cuMemAdvise(Address address, size_t bytes) {
  return withAllocation(
      address, [&](Session &, Address start, Allocation &allocation) {
        return allocation.kind == Allocation::Managed &&
                       bytes <= start + allocation.bytes - address
                   ? Success
                   : InvalidValue;
      });
}

Code cuMemPrefetchAsync(Address address, size_t bytes, int /*device*/,
                        StreamHandle stream) {
  CORAL_CHECK(checkStream(stream));
  return cuMemAdvise(address, bytes);
}

Code cuMemPrefetchAsync_v2(Address address, size_t bytes, uint64_t /*location*/,
                           unsigned flags, StreamHandle stream) {
  return flags ? InvalidValue : cuMemPrefetchAsync(address, bytes, 0, stream);
}

/// What other processes have taken is not known.
Code cuMemGetInfo_v2(size_t *free, size_t *total) {
  return withContext([&](Session &session, ContextHandle) {
    uint64_t left = session.limits.memoryBytes;
    for (const auto &[address, allocation] : session.allocations)
      if (!allocation.isOnHost())
        left -= std::min(left, allocation.bytes);
    give(free, left);
    give(total, session.limits.memoryBytes);
    return Success;
  });
}

Code cuMemGetAddressRange_v2(Address *base, size_t *bytes, Address address) {
  return withSession([&](Session &session) {
    auto [start, allocation] = session.findAllocation(address);
    if (!allocation)
      return NotFound;
    give(base, start);
    give(bytes, allocation->bytes);
    return Success;
  });
}

Code cuPointerGetAttribute(void *result, PointerAttribute attribute,
                           Address address) {
  return withAllocation(address, [&](Session &session, Address, Allocation &) {
    return describePointer(session, result, attribute, address);
  });
}

Code cuPointerGetAttributes(unsigned count, const PointerAttribute *attributes,
                            void **results, Address address) {
  return withSession([&](Session &session) {
    if (!attributes || !results)
      return InvalidValue;
    for (unsigned i = 0; i < count; ++i)
      CORAL_CHECK(describePointer(session, results[i], attributes[i], address));
    return Success;
  });
}

} // extern "C"
} // namespace coral::shim
