//===- ELF.h - A validating reader of ELF64 files -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_ELF_H
#define CORAL_BINARY_ELF_H

#include "coral/Support/Result.h"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace coral::binary {

using Bytes = std::span<const uint8_t>;

struct ElfSection {
  std::string_view name;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint32_t link = 0;
  uint32_t info = 0;
  uint64_t alignment = 0;
  /// Empty if the section takes no room in the file.
  Bytes data;
};

struct ElfSymbol {
  std::string_view name;
  uint8_t type = 0;
  uint8_t binding = 0;
  uint8_t other = 0;
  /// Not checked against the number of sections: some indices are special.
  uint16_t section = 0;
  uint64_t value = 0;
  uint64_t size = 0;
};

struct ElfRelocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  /// A valid index into ElfFile::symbols.
  uint32_t symbol = 0;
  int64_t addend = 0;
};

/// A little-endian ELF64 file whose tables have been checked. It points into
/// the bytes that it was parsed from.
struct ElfFile {
  uint8_t osABI = 0;
  uint8_t abiVersion = 0;
  uint16_t type = 0;
  uint16_t machine = 0;
  uint32_t flags = 0;
  std::vector<ElfSection> sections;
  /// The symbol table, or the dynamic one if the file is stripped.
  std::vector<ElfSymbol> symbols;

  static bool hasMagic(Bytes bytes);
  static Result<ElfFile> parse(Bytes bytes);

  const ElfSection *findSection(std::string_view name) const;
  /// The relocations that apply to one of `sections`.
  Result<std::vector<ElfRelocation>>
  getRelocations(const ElfSection &section) const;
};

} // namespace coral::binary

#endif // CORAL_BINARY_ELF_H
