//===- ELFWriter.h - Lays out an ELF64 file -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_BINARY_ELFWRITER_H
#define CORAL_LIB_BINARY_ELFWRITER_H

#include "ByteStream.h"

#include <deque>
#include <elf.h>

namespace coral::binary {

struct OutputSection {
  std::string name;
  uint32_t type = SHT_PROGBITS;
  uint64_t flags = 0;
  uint64_t alignment = 4;
  std::vector<uint8_t> data;
  uint32_t link = 0;
  uint32_t info = 0;
  uint64_t entrySize = 0;
  /// The size of a section of type SHT_NOBITS.
  uint64_t zeroBytes = 0;
};

/// Sections and symbols keep the order in which they are added. Each run of
/// allocated sections with the same permissions becomes a segment at address
/// zero, as in NVIDIA's files.
class ElfWriter {
public:
  static constexpr uint32_t symbolTable = 3;

  ElfWriter();

  /// Both return the index. Local symbols must come before global ones.
  uint32_t addSection(OutputSection section);
  uint32_t addSymbol(const ElfSymbol &symbol);
  uint32_t addSectionSymbol(uint32_t section);

  /// An empty table of relocations, and a way to fill it.
  uint32_t addRelocationSection(std::string_view targetName);
  void addRelocation(uint32_t table, uint32_t target,
                     const ElfRelocation &relocation);

  OutputSection &operator[](uint32_t index) { return sections[index]; }

  /// Completes the header, in which the caller has set the ABI, the machine and
  /// the flags.
  std::vector<uint8_t> finish(Elf64_Ehdr header);

private:
  std::deque<OutputSection> sections;
  ByteWriter symbols;
  ByteWriter symbolNames;
};

/// One record of a section of type SHT_NOTE.
std::vector<uint8_t> makeNoteRecord(std::string_view owner, uint32_t type,
                                    Bytes content);

} // namespace coral::binary

#endif // CORAL_LIB_BINARY_ELFWRITER_H
