//===- Block.h - Parameter blocks, by byte offset -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The fakes share no struct with the driver under test: they spell out offsets
// and values on their own, as an H100 with driver 580 accepted them.

#ifndef CORAL_TEST_FAKES_BLOCK_H
#define CORAL_TEST_FAKES_BLOCK_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

namespace coral::test {

/// Ends the process if the driver has broken a rule of the interface.
inline void require(bool holds, std::string_view rule) {
  if (holds)
    return;
  std::fprintf(stderr, "fake kernel: broken rule: %.*s\n", int(rule.size()),
               rule.data());
  std::abort();
}

/// A caller's block. Every bit must be read, or be zero.
class Block {
public:
  Block(void *start, size_t size, std::string_view name)
      : start(static_cast<uint8_t *>(start)), name(name) {
    require(start || size == 0, name);
    unread.assign(this->start, this->start + size);
  }
  Block(const Block &) = delete;

  ~Block() {
    for (size_t at = 0; at < unread.size(); ++at)
      if (unread[at]) {
        std::fprintf(stderr, "byte %zu is set for no reason\n", at);
        require(false, name);
      }
  }

  uint64_t bits(unsigned high, unsigned low) {
    require(high / 8 < unread.size(), name);
    uint64_t value = 0;
    for (unsigned bit = low; bit <= high; ++bit) {
      value |= uint64_t(start[bit / 8] >> bit % 8 & 1) << (bit - low);
      unread[bit / 8] &= ~(1 << bit % 8);
    }
    return value;
  }
  uint32_t get32(size_t at) { return bits(8 * at + 31, 8 * at); }
  uint64_t get64(size_t at) { return bits(8 * at + 63, 8 * at); }
  void *pointer(size_t at) { return reinterpret_cast<void *>(get64(at)); }

  void expectBits(unsigned high, unsigned low, uint64_t value) {
    if (bits(high, low) == value)
      return;
    std::fprintf(stderr, "bits %u:%u are %#lx, not %#lx\n", high, low,
                 bits(high, low), value);
    require(false, name);
  }
  void expect32(size_t at, uint32_t value) {
    expectBits(8 * at + 31, 8 * at, value);
  }
  void expect64(size_t at, uint64_t value) {
    expectBits(8 * at + 63, 8 * at, value);
  }

  /// For padding.
  void ignore(size_t at, size_t bytes) { std::memset(&unread[at], 0, bytes); }

  void put(size_t at, const void *from, size_t bytes) {
    require(at + bytes <= unread.size(), name);
    std::memcpy(start + at, from, bytes);
  }
  void put32(size_t at, uint32_t value) { put(at, &value, sizeof value); }

private:
  uint8_t *start;
  std::string_view name;
  std::vector<uint8_t> unread;
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_BLOCK_H
