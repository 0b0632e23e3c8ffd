//===- ELF.cpp - A validating reader of ELF64 files -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Binary/ELF.h"
#include "ByteStream.h"

#include <algorithm>
#include <elf.h>

namespace coral::binary {

static Failure malformed(const std::string &cause) {
  return inputFailure("malformed ELF file: " + cause);
}

static Result<std::string_view> getString(Bytes table, uint32_t offset) {
  std::string_view text(reinterpret_cast<const char *>(table.data()),
                        table.size());
  size_t end = text.find('\0', offset);
  if (end == std::string_view::npos)
    return malformed("a name lies outside its string table");
  return text.substr(offset, end - offset);
}

static Result<std::vector<ElfSection>> readSections(Bytes bytes,
                                                    const Elf64_Ehdr &header) {
  std::optional<Bytes> table =
      slice(bytes, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  if (!table || header.e_shentsize != sizeof(Elf64_Shdr) ||
      header.e_shstrndx >= header.e_shnum)
    return malformed("the section table is missing or cut off");

  std::vector<ElfSection> sections;
  std::vector<uint32_t> nameOffsets;
  for (ByteReader reader(*table); !reader.atEnd();) {
    auto raw = reader.read<Elf64_Shdr>();
    std::optional<Bytes> data = Bytes();
    if (raw.sh_type != SHT_NOBITS && raw.sh_type != SHT_NULL)
      data = slice(bytes, raw.sh_offset, raw.sh_size);
    if (!data)
      return malformed("section " + std::to_string(sections.size()) +
                       " runs past the end of the file");
    sections.push_back({"", raw.sh_type, raw.sh_flags, raw.sh_addr, raw.sh_size,
                        raw.sh_link, raw.sh_info, raw.sh_addralign, *data});
    nameOffsets.push_back(raw.sh_name);
  }
  for (size_t i = 0; i < sections.size(); ++i) {
    auto name = getString(sections[header.e_shstrndx].data, nameOffsets[i]);
    CORAL_TRY(name);
    sections[i].name = *name;
  }
  return sections;
}

static Status readSymbols(ElfFile &file) {
  auto table = std::ranges::find(file.sections, SHT_SYMTAB, &ElfSection::type);
  if (table == file.sections.end())
    table = std::ranges::find(file.sections, SHT_DYNSYM, &ElfSection::type);
  if (table == file.sections.end())
    return {};
  if (table->size % sizeof(Elf64_Sym) || table->link >= file.sections.size())
    return malformed("the symbol table has a wrong size or no names");
  for (ByteReader reader(table->data); !reader.atEnd();) {
    auto raw = reader.read<Elf64_Sym>();
    auto name = getString(file.sections[table->link].data, raw.st_name);
    CORAL_TRY(name);
    file.symbols.push_back({*name, uint8_t(ELF64_ST_TYPE(raw.st_info)),
                            uint8_t(ELF64_ST_BIND(raw.st_info)), raw.st_other,
                            raw.st_shndx, raw.st_value, raw.st_size});
  }
  return {};
}

bool ElfFile::hasMagic(Bytes bytes) {
  return bytes.size() >= SELFMAG && !std::memcmp(bytes.data(), ELFMAG, SELFMAG);
}

Result<ElfFile> ElfFile::parse(Bytes bytes) {
  if (!hasMagic(bytes))
    return inputFailure("not an ELF file");
  ByteReader reader(bytes);
  auto header = reader.read<Elf64_Ehdr>();
  if (reader.failed())
    return malformed("the header is cut off");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB)
    return inputFailure("not a 64-bit little-endian ELF file");

  Result<std::vector<ElfSection>> sections = readSections(bytes, header);
  CORAL_TRY(sections);
  ElfFile file{header.e_ident[EI_OSABI],
               header.e_ident[EI_ABIVERSION],
               header.e_type,
               header.e_machine,
               header.e_flags,
               std::move(*sections)};
  CORAL_TRY(readSymbols(file));
  return file;
}

const ElfSection *ElfFile::findSection(std::string_view name) const {
  auto found = std::ranges::find(sections, name, &ElfSection::name);
  return found == sections.end() ? nullptr : &*found;
}

Result<std::vector<ElfRelocation>>
ElfFile::getRelocations(const ElfSection &section) const {
  std::vector<ElfRelocation> result;
  for (const ElfSection &table : sections) {
    if ((table.type != SHT_REL && table.type != SHT_RELA) ||
        table.info != &section - sections.data())
      continue;
    for (ByteReader reader(table.data); !reader.atEnd();) {
      auto raw = reader.read<Elf64_Rel>();
      int64_t addend = table.type == SHT_RELA ? reader.read<int64_t>() : 0;
      if (reader.failed() || ELF64_R_SYM(raw.r_info) >= symbols.size())
        return malformed("bad relocation in '" + std::string(table.name) + "'");
      result.push_back({raw.r_offset, uint32_t(ELF64_R_TYPE(raw.r_info)),
                        uint32_t(ELF64_R_SYM(raw.r_info)), addend});
    }
  }
  return result;
}

} // namespace coral::binary
