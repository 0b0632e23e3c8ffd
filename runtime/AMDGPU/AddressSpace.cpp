//===- AddressSpace.cpp - Memory that an AMD card can reach ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AMDGPU/AddressSpace.h"

#include "coral/Support/Bytes.h"

#include <amdgpu_drm.h>

namespace coral::runtime::amdgpu {

constexpr uint64_t pageBytes = 4096, largePageBytes = 2 << 20;

AddressSpace::AddressSpace(const drm::RenderNode &node, const Card &card)
    : node(node) {
  // The lowest addresses stay unmapped: a null pointer and a trap fault there.
  uint64_t start = roundUpTo(card.firstAddress + 1, 1 << 30);
  uint64_t largePages = (card.endAddress - start) / largePageBytes;
  uint64_t share = largePages / 8 * largePageBytes;
  small = {start, share};
  large = {start + share, largePages * largePageBytes - share};
}

Status AddressSpace::bind(Memory &memory, uint32_t handle, Place place) const {
  drm_amdgpu_gem_va range{.handle = handle,
                          .operation = AMDGPU_VA_OP_MAP,
                          .flags = AMDGPU_VM_PAGE_READABLE |
                                   AMDGPU_VM_PAGE_WRITEABLE,
                          .va_address = memory.address,
                          .map_size = memory.bytes};
  if (place == Place::Code || place == Place::Commands)
    range.flags |= AMDGPU_VM_PAGE_EXECUTABLE;
  CORAL_TRY(node.call("DRM_AMDGPU_GEM_VA", DRM_IOCTL_AMDGPU_GEM_VA, range));
  range.operation = AMDGPU_VA_OP_UNMAP;
  // If this fails, the mapping goes with the buffer object.
  memory.cleanup.add([this, range]() mutable {
    node.tryCall(DRM_IOCTL_AMDGPU_GEM_VA, &range);
  });
  return {};
}

Status AddressSpace::fill(Memory &memory, Place place) {
  bool isLarge = memory.bytes >= largePageBytes;
  RangeAllocator &arena = isLarge ? large : small;
  uint64_t alignment = isLarge ? largePageBytes : pageBytes;
  uint64_t padded = roundUpTo(memory.bytes + 1, alignment);
  std::optional<uint64_t> address = arena.take(padded);
  if (!address)
    return deviceFailure(
        "the GPU is out of memory (its addresses are used up)");
  memory.address = *address;
  memory.cleanup.add(
      [&arena, address, padded] { arena.giveBack(*address, padded); });

  bool isOnHost = place == Place::Host || place == Place::Commands;
  drm_amdgpu_gem_create create{.in = {memory.bytes, alignment,
                                      AMDGPU_GEM_DOMAIN_GTT,
                                      AMDGPU_GEM_CREATE_VM_ALWAYS_VALID}};
  if (!isOnHost) {
    create.in.domains = AMDGPU_GEM_DOMAIN_VRAM;
    create.in.domain_flags |= AMDGPU_GEM_CREATE_NO_CPU_ACCESS;
  }
  CORAL_TRY(
      node.call("DRM_AMDGPU_GEM_CREATE", DRM_IOCTL_AMDGPU_GEM_CREATE, create));
  node.adoptBuffer(create.out.handle, memory.cleanup);
  if (isOnHost) {
    drm_amdgpu_gem_mmap offset{.in = {create.out.handle}};
    CORAL_TRY(
        node.call("DRM_AMDGPU_GEM_MMAP", DRM_IOCTL_AMDGPU_GEM_MMAP, offset));
    Result<uint8_t *> host =
        node.map(offset.out.addr_ptr, memory.bytes, memory.cleanup);
    CORAL_TRY(host);
    memory.host = *host;
  }
  return bind(memory, create.out.handle, place);
}

Result<Memory> AddressSpace::allocate(uint64_t bytes, Place place,
                                      std::string_view purpose) {
  // Capped so that rounding cannot overflow.
  Memory memory{.bytes = roundUpTo(std::clamp<uint64_t>(bytes, 1, 1ULL << 60),
                                   pageBytes)};
  if (Status status = fill(memory, place); !status)
    return deviceFailure(concat("cannot get ", bytes, " bytes for ", purpose,
                                " on ", node.info().id, ": ",
                                status.failure().message));
  return memory;
}

} // namespace coral::runtime::amdgpu
