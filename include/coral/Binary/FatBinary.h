//===- FatBinary.h - nvcc's container of PTX and cubins -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_FATBINARY_H
#define CORAL_BINARY_FATBINARY_H

#include "coral/Binary/ELF.h"
#include "coral/Support/Bytes.h"

namespace coral::binary {

/// One form of a module. It points into the bytes that it was read from.
struct FatEntry {
  /// Other values, such as that of link-time IR, are kept as they are.
  enum class Kind : uint16_t { PTX = 1, Cubin = 2 };
  enum class Compression : uint8_t { None, LZ4, Zstandard };

  Kind kind = Kind::PTX;
  /// 90 for sm_90 and compute_90.
  uint32_t sm = 0;
  /// As in sm_90a: the code is for this chip and no later one.
  bool isChipSpecific = false;
  Compression compression = Compression::None;
  Bytes stored;
  /// The size of the contents, once they are decompressed.
  uint64_t size = 0;
  /// Of the entry's header in the file, for messages.
  uint64_t offset = 0;

  /// The contents. Zeros may follow PTX.
  Result<OwnedBytes> extract() const;
};

/// So many bytes say how long a fat binary is.
constexpr uint64_t fatHeaderBytes = 16;

/// Whether the bytes start as a fat binary does. It looks at four.
bool isFatBinary(Bytes bytes);

/// The size of the fat binary that starts with `header`.
Result<uint64_t> getFatBinarySize(Bytes header);

/// Bytes after the end of the fat binary are ignored.
Result<std::vector<FatEntry>> readFatBinary(Bytes bytes);

} // namespace coral::binary

#endif // CORAL_BINARY_FATBINARY_H
