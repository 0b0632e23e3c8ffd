//===- RangeAllocator.cpp - Hands out parts of an address range -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Core/RangeAllocator.h"

namespace coral::runtime {

std::optional<uint64_t> RangeAllocator::take(uint64_t bytes) {
  for (auto [start, size] : holes) {
    if (size < bytes)
      continue;
    holes.erase(start);
    if (size > bytes)
      holes.emplace(start + bytes, size - bytes);
    return start;
  }
  return std::nullopt;
}

void RangeAllocator::giveBack(uint64_t start, uint64_t bytes) {
  if (auto next = holes.extract(start + bytes))
    bytes += next.mapped();
  auto after = holes.lower_bound(start);
  if (after != holes.begin()) {
    auto &[before, size] = *std::prev(after);
    if (before + size == start) {
      size += bytes;
      return;
    }
  }
  holes.emplace(start, bytes);
}

} // namespace coral::runtime
