//===- Pool.cpp - Small allocations that share pages ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/Pool.h"

#include "coral/Support/Bytes.h"

namespace coral::runtime::nvidia {

std::optional<Memory> Pool::takeFrom(Pages::iterator page, uint64_t bytes) {
  std::optional<uint64_t> offset = page->offsets.take(bytes);
  if (!offset)
    return std::nullopt;
  const Memory &whole = page->memory;
  Memory part{whole.handle, whole.address + *offset, bytes,
              whole.host ? whole.host + *offset : nullptr};
  ++page->users;
  part.cleanup.add([this, page, offset, bytes] {
    page->offsets.giveBack(*offset, bytes);
    // The newest page stays, or a loop that allocates and frees would pay for
    // it each time.
    if (--page->users == 0 && page != pages.begin())
      pages.erase(page);
  });
  return part;
}

Result<Memory> Pool::allocate(uint64_t bytes) {
  if (bytes > hugePageBytes / 2)
    return connection.allocate(bytes, place);
  bytes = roundUpTo(std::max<uint64_t>(bytes, 1), alignment);
  for (auto page = pages.begin(); page != pages.end(); ++page)
    if (std::optional<Memory> part = takeFrom(page, bytes))
      return std::move(*part);
  Result<Memory> memory = connection.allocate(hugePageBytes, place);
  CORAL_TRY(memory);
  pages.push_front({std::move(*memory)});
  return *takeFrom(pages.begin(), bytes);
}

} // namespace coral::runtime::nvidia
