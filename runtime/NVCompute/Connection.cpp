//===- Connection.cpp - What a kernel driver provides ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/Connection.h"

#include "coral/Support/Bytes.h"

namespace coral::runtime::nvidia {

Result<Memory> takeAddresses(RangeAllocator &arena, uint64_t bytes) {
  // Capped so that rounding cannot overflow.
  bytes = roundUpTo(std::clamp<uint64_t>(bytes, 1, uint64_t(1) << 60),
                    hugePageBytes);
  uint64_t padded = bytes + hugePageBytes;
  std::optional<uint64_t> address = arena.take(padded);
  if (!address)
    return deviceFailure(
        "the GPU is out of memory (its addresses are used up)");
  Memory memory{.address = *address, .bytes = bytes};
  memory.cleanup.add(
      [&arena, address, padded] { arena.giveBack(*address, padded); });
  return memory;
}

} // namespace coral::runtime::nvidia
