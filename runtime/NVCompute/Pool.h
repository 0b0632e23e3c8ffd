//===- Pool.h - Small allocations that share pages ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVCOMPUTE_POOL_H
#define CORAL_RUNTIME_NVCOMPUTE_POOL_H

#include "NVCompute/Connection.h"

#include <list>

namespace coral::runtime::nvidia {

/// An allocation from the kernel takes a huge page, several system calls and,
/// if NVIDIA's driver maps it, a file descriptor. So small ones share.
class Pool {
public:
  static constexpr uint64_t alignment = 256;

  Pool(Connection &connection, Place place)
      : connection(connection), place(place) {}

  /// The pool must outlive the memory.
  Result<Memory> allocate(uint64_t bytes);

private:
  struct Page {
    Memory memory;
    RangeAllocator offsets{0, hugePageBytes};
    size_t users = 0;
  };
  using Pages = std::list<Page>;

  std::optional<Memory> takeFrom(Pages::iterator page, uint64_t bytes);

  Connection &connection;
  Place place;
  Pages pages;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_POOL_H
