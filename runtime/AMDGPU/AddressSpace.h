//===- AddressSpace.h - Memory that an AMD card can reach -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_AMDGPU_ADDRESSSPACE_H
#define CORAL_RUNTIME_AMDGPU_ADDRESSSPACE_H

#include "AMDGPU/Card.h"
#include "Core/RangeAllocator.h"

namespace coral::runtime::amdgpu {

enum class Place : uint8_t {
  Video,    ///< On the card, out of the host's reach.
  Code,     ///< The same, and executable.
  Host,     ///< In the host's memory, cached there.
  Commands, ///< The same, and executable.
};

struct Memory {
  uint64_t address = 0;
  uint64_t bytes = 0;
  /// Null on the card.
  uint8_t *host = nullptr;
  Cleanup cleanup;
};

/// Its memory is resident whenever a submission runs, so none has to list its
/// buffers, and a kernel may follow any address that it was given.
class AddressSpace {
public:
  AddressSpace(const drm::RenderNode &node, const Card &card);

  /// Whole pages, which an unmapped one follows. A failure names `purpose`.
  Result<Memory> allocate(uint64_t bytes, Place place,
                          std::string_view purpose);

private:
  Status fill(Memory &memory, Place place);
  Status bind(Memory &memory, uint32_t handle, Place place) const;

  const drm::RenderNode &node;
  /// Large allocations have their own, where the card can use large pages.
  RangeAllocator small, large;
};

} // namespace coral::runtime::amdgpu

#endif // CORAL_RUNTIME_AMDGPU_ADDRESSSPACE_H
