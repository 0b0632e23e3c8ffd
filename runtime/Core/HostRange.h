//===- HostRange.h - A buffer over memory that the host reaches -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CORE_HOSTRANGE_H
#define CORAL_RUNTIME_CORE_HOSTRANGE_H

#include "coral/Runtime/Device.h"

#include <algorithm>

namespace coral::runtime {

/// It does not own the bytes, which kernels find at `address`.
class HostRange : public Buffer {
public:
  HostRange(uint64_t address, std::span<uint8_t> bytes)
      : Buffer(address, bytes.size()), start(bytes.data()) {}

  std::span<uint8_t> host() const { return {start, size()}; }

private:
  Status copyIn(uint64_t offset, std::span<const uint8_t> from) override {
    std::ranges::copy(from, start + offset);
    return {};
  }

  Status copyOut(uint64_t offset, std::span<uint8_t> to) const override {
    std::copy_n(start + offset, to.size(), to.data());
    return {};
  }

  uint8_t *start;
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_CORE_HOSTRANGE_H
