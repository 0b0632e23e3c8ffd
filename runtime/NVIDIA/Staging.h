//===- Staging.h - Copies between the host and video memory ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVIDIA_STAGING_H
#define CORAL_RUNTIME_NVIDIA_STAGING_H

#include "NVIDIA/Channel.h"

namespace coral::runtime::nvidia {

/// Copies in chunks through two slots of system memory, so that the copy engine
/// moves one chunk while the host moves its neighbour.
class Staging {
public:
  Staging(AddressSpace &space, Channel &channel)
      : space(space), channel(channel) {}

  Status upload(uint64_t to, std::span<const uint8_t> from);
  Status download(std::span<uint8_t> to, uint64_t from);

private:
  Status prepare();
  /// Has the copy engine move chunk `index` to or from its slot.
  Status start(uint64_t index, uint64_t to, uint64_t from, uint64_t bytes);
  /// Waits until the copy engine is done with the slot of chunk `index`.
  Status finish(uint64_t index);

  AddressSpace &space;
  Channel &channel;
  Memory slots;
  std::array<Channel::Serial, 2> lastUse{};
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_STAGING_H
