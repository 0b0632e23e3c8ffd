//===- Bytes.h - Host memory whose allocation may fail --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_SUPPORT_BYTES_H
#define CORAL_SUPPORT_BYTES_H

#include "coral/Support/Result.h"

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

namespace coral {

/// Bytes whose number the user chooses. Unlike a vector it reports that memory
/// ran out, and pages that are never written cost nothing.
class OwnedBytes {
public:
  OwnedBytes() = default;

  static Result<OwnedBytes> zeros(uint64_t size);
  static Result<OwnedBytes> copyOf(std::span<const uint8_t> bytes);

  /// Keeps the contents; added bytes are undefined.
  Status resize(uint64_t size);

  uint8_t *data() { return storage.get(); }
  const uint8_t *data() const { return storage.get(); }
  uint64_t size() const { return length; }
  std::span<uint8_t> span() { return {data(), length}; }
  std::span<const uint8_t> span() const { return {data(), length}; }

private:
  struct Free {
    void operator()(uint8_t *pointer) const { std::free(pointer); }
  };
  std::unique_ptr<uint8_t, Free> storage;
  uint64_t length = 0;
};

inline std::span<const uint8_t> bytesOf(std::string_view text) {
  return {reinterpret_cast<const uint8_t *>(text.data()), text.size()};
}

inline std::string_view textOf(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

/// The least multiple of `step` that is not below `value`.
constexpr uint64_t roundUpTo(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}

} // namespace coral

#endif // CORAL_SUPPORT_BYTES_H
