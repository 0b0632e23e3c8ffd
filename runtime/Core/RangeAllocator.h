//===- RangeAllocator.h - Hands out parts of an address range -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_RANGEALLOCATOR_H
#define CORAL_RUNTIME_CORE_RANGEALLOCATOR_H

#include <cstdint>
#include <map>
#include <optional>

namespace coral::runtime {

/// First fit. Results are aligned as far as the start and all sizes are.
class RangeAllocator {
public:
  RangeAllocator() = default;
  RangeAllocator(uint64_t start, uint64_t bytes) : holes{{start, bytes}} {}

  std::optional<uint64_t> take(uint64_t bytes);
  void giveBack(uint64_t start, uint64_t bytes);

private:
  /// Size by start. No two touch.
  std::map<uint64_t, uint64_t> holes;
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_RANGEALLOCATOR_H
