//===- ByteStream.h - Little-endian reading and writing -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_BINARY_BYTESTREAM_H
#define CORAL_LIB_BINARY_BYTESTREAM_H

#include "coral/Binary/ELF.h"

#include <bit>
#include <cstring>

namespace coral::binary {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t alignTo(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// The part of `bytes` at an offset, if all of it is there.
inline std::optional<Bytes> slice(Bytes bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    return std::nullopt;
  return bytes.subspan(offset, size);
}

/// A read past the end gives zeros and marks the reader as failed, so a caller
/// checks once after many reads.
class ByteReader {
public:
  explicit ByteReader(Bytes bytes) : rest(bytes) {}

  bool failed() const { return hasFailed; }
  bool atEnd() const { return rest.empty(); }
  uint64_t remaining() const { return rest.size(); }

  Bytes take(uint64_t size) {
    if (size > rest.size()) {
      hasFailed = true;
      rest = {};
      return {};
    }
    return std::exchange(rest, rest.subspan(size)).first(size);
  }

  template <typename T>
  T read() {
    T value{};
    if (Bytes bytes = take(sizeof value); !bytes.empty())
      std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

private:
  Bytes rest;
  bool hasFailed = false;
};

struct ByteWriter {
  std::vector<uint8_t> bytes;

  size_t size() const { return bytes.size(); }

  template <typename... T>
  void write(const T &...values) {
    (append({reinterpret_cast<const uint8_t *>(&values), sizeof values}), ...);
  }
  void append(Bytes more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
  /// Writes the text and a zero, and returns where they start.
  uint32_t writeString(std::string_view text) {
    size_t start = size();
    bytes.insert(bytes.end(), text.begin(), text.end());
    bytes.push_back(0);
    return start;
  }
  void align(uint64_t alignment) { bytes.resize(alignTo(size(), alignment)); }

  template <typename T>
  void patch(size_t offset, const T &value) {
    std::memcpy(&bytes[offset], &value, sizeof value);
  }
};

} // namespace coral::binary

#endif // CORAL_LIB_BINARY_BYTESTREAM_H
