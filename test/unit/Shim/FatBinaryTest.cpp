//===- FatBinaryTest.cpp - Damaged fat binaries ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// test/Shim reads the ones that nvcc writes.

#include "coral/Binary/FatBinary.h"

#include <gtest/gtest.h>

#include <cstring>

using namespace coral;
using namespace std::literals;

namespace {

constexpr uint64_t lz4 = 0x2000, zstd = 0x8000;
/// "hello" as literals, and as a frame with one raw block.
constexpr std::string_view lz4Hello = "\x50hello",
                           zstdHello =
                               "\x28\xb5\x2f\xfd\x20\x05\x29\0\0hello"sv;

/// A file of one entry, which starts at byte 16.
struct File {
  File(uint64_t flags, std::string_view payload) : bytes(80, 0) {
    bytes += payload;
    set<uint64_t>(0, 0x00100001ba55ed50).set(8, bytes.size() - 16);
    set<uint16_t>(16, 1).set(20, 64).set(24, payload.size());
    set(32, uint32_t(payload.size())).set(44, 75).set(56, flags).set(72, 5);
  }

  template <typename T>
  File &set(size_t offset, T value) {
    std::memcpy(&bytes[offset], &value, sizeof value);
    return *this;
  }

  /// The contents, or the error.
  std::string read() const {
    auto entries = binary::readFatBinary(bytesOf(bytes));
    if (!entries)
      return entries.failure().message;
    Result<OwnedBytes> contents = entries->front().extract();
    return contents ? std::string(textOf(contents->span()))
                    : contents.failure().message;
  }

  std::string bytes;
};

std::string at(unsigned offset, const std::string &cause) {
  return "malformed fat binary at byte " + std::to_string(offset) + ": " +
         cause;
}

} // namespace

TEST(FatBinary, ReadsEachCompression) {
  EXPECT_EQ(File(0, "hello").read(), "hello");
  EXPECT_EQ(File(lz4, lz4Hello).read(), "hello");
  EXPECT_EQ(File(zstd, zstdHello).read(), "hello");
}

TEST(FatBinary, LocatesDamagedHeaders) {
  auto with = [](size_t offset, auto value) {
    return File(0, "hello").set(offset, value).read();
  };
  EXPECT_EQ(with(0, 1), at(0, "the magic number is wrong"));
  EXPECT_EQ(with(4, uint8_t(2)),
            at(4, "version 2 with a header of 16 bytes is unknown"));
  EXPECT_EQ(with(8, ~0UL), at(8, "it claims 18446744073709551615 bytes"));
  EXPECT_EQ(with(8, 70), at(85, "it ends here, but claims 86 bytes"));
  EXPECT_EQ(with(20, 0), at(16, "an entry's header has 0 bytes, not 64"));
  EXPECT_EQ(with(20, 72), at(16, "an entry's header is cut off"));
  EXPECT_EQ(with(24, 6), at(16, "an entry of 6 bytes runs past the end"));
  EXPECT_EQ(with(24, 4), at(84, "an entry's header is cut off"));
  EXPECT_EQ(with(56, lz4 | zstd),
            at(16, "the flags 0xa000 name an unknown compression"));
}

TEST(FatBinary, LocatesDamagedContents) {
  EXPECT_EQ(File(lz4, lz4Hello).set(32, 7).read(),
            at(16, "the compressed data is larger than its entry"));
  EXPECT_EQ(File(lz4, lz4Hello).set(72, 4).read(),
            at(16, "the LZ4 data is damaged"));
  EXPECT_EQ(File(zstd, zstdHello).set(72, 6).read(),
            at(16, "a compressed entry claims 6 bytes, and holds 5"));
  EXPECT_EQ(File(zstd, zstdHello).set(72, 1UL << 31).read(),
            at(16, "a compressed entry claims 2147483648 bytes; it may have "
                   "from 1 to 2^30"));
  EXPECT_TRUE(File(zstd, lz4Hello)
                  .read()
                  .starts_with(at(16, "the Zstandard data is damaged: ")));
}
