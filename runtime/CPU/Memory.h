//===- Memory.h - Aligned host memory -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CPU_MEMORY_H
#define CORAL_RUNTIME_CPU_MEMORY_H

#include "coral/Binary/HostABI.h"
#include "coral/Support/Result.h"

#include <cstdlib>
#include <memory>

namespace coral::runtime::cpu {

struct FreeMemory {
  void operator()(uint8_t *memory) const { std::free(memory); }
};
using Memory = std::unique_ptr<uint8_t[], FreeMemory>;

/// Uninitialised memory with host::memoryAlignment. `what` is for the message.
inline Result<Memory> allocateMemory(uint64_t bytes, const std::string &what) {
  void *memory = nullptr;
  if (posix_memalign(&memory, binary::host::memoryAlignment, bytes ? bytes : 1))
    return deviceFailure("out of memory: cannot allocate " +
                         std::to_string(bytes) + " bytes for " + what);
  return Memory(static_cast<uint8_t *>(memory));
}

} // namespace coral::runtime::cpu

#endif // CORAL_RUNTIME_CPU_MEMORY_H
