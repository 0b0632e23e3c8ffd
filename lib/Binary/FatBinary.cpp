//===- FatBinary.cpp - nvcc's container of PTX and cubins -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// NVIDIA does not document the format. This is what its `fatbinary` writes: a
// header, and then entries that each have a header and a padded payload.

#include "coral/Binary/FatBinary.h"
#include "ByteStream.h"
#include "coral/Support/Text.h"

#include <algorithm>

#include <lz4.h>
#include <zstd.h>

namespace coral::binary {
namespace {

constexpr uint32_t fatMagic = 0xba55ed50;

struct FileHeader {
  uint32_t magic;
  uint16_t version, headerBytes;
  uint64_t entryBytes;
};
static_assert(sizeof(FileHeader) == fatHeaderBytes);

/// A file name and ptxas's options may follow, within `headerBytes`.
struct EntryHeader {
  FatEntry::Kind kind;
  uint16_t version;
  uint32_t headerBytes;
  uint64_t paddedBytes;
  uint32_t compressedBytes, optionsOffset;
  uint16_t codeMinor, codeMajor;
  uint32_t sm;
  uint32_t nameOffset, nameBytes;
  uint64_t flags;
  uint64_t obfuscationKey;
  uint64_t plainBytes;
};
static_assert(sizeof(EntryHeader) == 64);

enum EntryFlag : uint64_t {
  Deflated = 0x1000,
  LZ4Block = 0x2000,
  LZ4Frame = 0x4000,
  ZstandardFrame = 0x8000,
  ChipSpecific = 0x100000,
};

/// A few bytes of a file can claim contents of any size.
constexpr uint64_t maxPlainBytes = uint64_t(1) << 30;
/// Keeps the end of a fat binary within the address space.
constexpr uint64_t maxFileBytes = uint64_t(1) << 40;

Failure malformed(uint64_t offset, const std::string &cause) {
  return inputFailure(
      concat("malformed fat binary at byte ", offset, ": ", cause));
}

/// Takes the entry at `offset` off the front of `reader`.
Result<FatEntry> readEntry(ByteReader &reader, uint64_t offset) {
  auto header = reader.read<EntryHeader>();
  if (!reader.failed() && header.headerBytes < sizeof header)
    return malformed(offset, concat("an entry's header has ",
                                    header.headerBytes, " bytes, not 64"));
  reader.take(header.headerBytes - sizeof header);
  if (reader.failed())
    return malformed(offset, "an entry's header is cut off");
  FatEntry entry{.kind = header.kind,
                 .sm = header.sm,
                 .isChipSpecific = bool(header.flags & ChipSpecific),
                 .stored = reader.take(header.paddedBytes),
                 .size = header.paddedBytes,
                 .offset = offset};
  if (reader.failed())
    return malformed(offset, concat("an entry of ", header.paddedBytes,
                                    " bytes runs past the end"));

  switch (header.flags & (Deflated | LZ4Block | LZ4Frame | ZstandardFrame)) {
  case 0:
    return entry;
  case LZ4Block:
    entry.compression = FatEntry::Compression::LZ4;
    break;
  case ZstandardFrame:
    entry.compression = FatEntry::Compression::Zstandard;
    break;
  default:
    return malformed(offset, concat("the flags ", toHex(header.flags),
                                    " name an unknown compression"));
  }
  if (header.compressedBytes > entry.stored.size())
    return malformed(offset, "the compressed data is larger than its entry");
  entry.stored = entry.stored.first(header.compressedBytes);
  entry.size = header.plainBytes;
  return entry;
}

/// The number of bytes written.
Result<uint64_t> decompress(const FatEntry &entry, std::span<uint8_t> to) {
  Bytes from = entry.stored;
  if (entry.compression == FatEntry::Compression::LZ4) {
    int count = LZ4_decompress_safe(reinterpret_cast<const char *>(from.data()),
                                    reinterpret_cast<char *>(to.data()),
                                    int(from.size()), int(to.size()));
    if (count < 0)
      return malformed(entry.offset, "the LZ4 data is damaged");
    return uint64_t(count);
  }
  size_t count =
      ZSTD_decompress(to.data(), to.size(), from.data(), from.size());
  if (ZSTD_isError(count))
    return malformed(entry.offset, concat("the Zstandard data is damaged: ",
                                          ZSTD_getErrorName(count)));
  return count;
}

} // namespace

Result<OwnedBytes> FatEntry::extract() const {
  if (compression == Compression::None)
    return OwnedBytes::copyOf(stored);
  if (size == 0 || std::max(size, stored.size()) > maxPlainBytes)
    return malformed(offset, concat("a compressed entry claims ", size,
                                    " bytes; it may have from 1 to 2^30"));
  Result<OwnedBytes> contents = OwnedBytes::zeros(size);
  CORAL_TRY(contents);
  Result<uint64_t> count = decompress(*this, contents->span());
  CORAL_TRY(count);
  if (*count != size)
    return malformed(offset, concat("a compressed entry claims ", size,
                                    " bytes, and holds ", *count));
  return contents;
}

bool isFatBinary(Bytes bytes) {
  return ByteReader(bytes).read<uint32_t>() == fatMagic;
}

Result<uint64_t> getFatBinarySize(Bytes bytes) {
  if (!isFatBinary(bytes))
    return malformed(0, "the magic number is wrong");
  ByteReader reader(bytes);
  auto header = reader.read<FileHeader>();
  if (reader.failed())
    return malformed(bytes.size(), "the header is cut off");
  if (header.version != 1 || header.headerBytes != sizeof header)
    return malformed(offsetof(FileHeader, version),
                     concat("version ", header.version, " with a header of ",
                            header.headerBytes, " bytes is unknown"));
  if (header.entryBytes > maxFileBytes)
    return malformed(offsetof(FileHeader, entryBytes),
                     concat("it claims ", header.entryBytes, " bytes"));
  return sizeof header + header.entryBytes;
}

Result<std::vector<FatEntry>> readFatBinary(Bytes bytes) {
  Result<uint64_t> size = getFatBinarySize(bytes);
  CORAL_TRY(size);
  if (*size > bytes.size())
    return malformed(bytes.size(),
                     concat("it ends here, but claims ", *size, " bytes"));
  std::vector<FatEntry> entries;
  ByteReader reader(bytes.first(*size));
  reader.take(fatHeaderBytes);
  while (!reader.atEnd()) {
    Result<FatEntry> entry = readEntry(reader, *size - reader.remaining());
    CORAL_TRY(entry);
    entries.push_back(*entry);
  }
  return entries;
}

} // namespace coral::binary
