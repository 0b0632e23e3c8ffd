//===- ELFWriter.cpp - Lays out an ELF64 file -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ELFWriter.h"

namespace coral::binary {

constexpr uint32_t sectionNameTable = 1, symbolNameTable = 2;

ElfWriter::ElfWriter() {
  addSection({"", SHT_NULL, 0, 0});
  addSection({".shstrtab", SHT_STRTAB, 0, 1});
  addSection({".strtab", SHT_STRTAB, 0, 1});
  addSection({.name = ".symtab",
              .type = SHT_SYMTAB,
              .alignment = 8,
              .link = symbolNameTable,
              .entrySize = sizeof(Elf64_Sym)});
  addSymbol({});
}

uint32_t ElfWriter::addSection(OutputSection section) {
  sections.push_back(std::move(section));
  return sections.size() - 1;
}

uint32_t ElfWriter::addSymbol(const ElfSymbol &symbol) {
  uint32_t index = symbols.size() / sizeof(Elf64_Sym);
  symbols.write(Elf64_Sym{symbolNames.writeString(symbol.name),
                          uint8_t(ELF64_ST_INFO(symbol.binding, symbol.type)),
                          symbol.other, symbol.section, symbol.value,
                          symbol.size});
  if (symbol.binding == STB_LOCAL)
    sections[symbolTable].info = index + 1;
  return index;
}

uint32_t ElfWriter::addSectionSymbol(uint32_t section) {
  return addSymbol({.name = sections[section].name,
                    .type = STT_SECTION,
                    .section = uint16_t(section)});
}

uint32_t ElfWriter::addRelocationSection(std::string_view targetName) {
  return addSection({.name = ".rela" + std::string(targetName),
                     .type = SHT_RELA,
                     .flags = SHF_INFO_LINK,
                     .alignment = 8,
                     .link = symbolTable,
                     .entrySize = sizeof(Elf64_Rela)});
}

void ElfWriter::addRelocation(uint32_t table, uint32_t target,
                              const ElfRelocation &relocation) {
  OutputSection &section = sections[table];
  ByteWriter out{std::move(section.data)};
  out.write(Elf64_Rela{relocation.offset,
                       ELF64_R_INFO(relocation.symbol, relocation.type),
                       relocation.addend});
  section.data = std::move(out.bytes);
  section.info = target;
}

static std::vector<Elf64_Phdr>
getSegments(const std::vector<Elf64_Shdr> &sections) {
  std::vector<Elf64_Phdr> segments;
  for (const Elf64_Shdr &section : sections) {
    if (!(section.sh_flags & SHF_ALLOC))
      continue;
    uint32_t flags = PF_R | (section.sh_flags & SHF_WRITE ? PF_W : 0) |
                     (section.sh_flags & SHF_EXECINSTR ? PF_X : 0);
    if (segments.empty() || segments.back().p_flags != flags)
      segments.push_back({PT_LOAD, flags, section.sh_offset, 0, 0, 0, 0, 8});
    Elf64_Phdr &segment = segments.back();
    if (section.sh_type == SHT_NOBITS)
      segment.p_memsz += section.sh_size;
    else
      segment.p_memsz = segment.p_filesz =
          section.sh_offset + section.sh_size - segment.p_offset;
  }
  return segments;
}

std::vector<uint8_t> ElfWriter::finish(Elf64_Ehdr header) {
  ByteWriter names;
  std::vector<Elf64_Shdr> headers;
  for (const OutputSection &section : sections)
    headers.push_back({names.writeString(section.name), section.type,
                       section.flags, 0, 0, 0, section.link, section.info,
                       section.alignment, section.entrySize});
  sections[sectionNameTable].data = std::move(names.bytes);
  sections[symbolNameTable].data = std::move(symbolNames.bytes);
  sections[symbolTable].data = std::move(symbols.bytes);

  ByteWriter out;
  out.write(header);
  for (size_t i = 1; i < sections.size(); ++i) {
    out.align(sections[i].alignment);
    headers[i].sh_offset = out.size();
    headers[i].sh_size = sections[i].data.size() + sections[i].zeroBytes;
    out.append(sections[i].data);
  }
  out.align(8);
  header.e_shoff = out.size();
  for (const Elf64_Shdr &section : headers)
    out.write(section);

  // The table of segments describes and loads itself.
  std::vector<Elf64_Phdr> segments = getSegments(headers);
  header.e_phoff = out.size();
  header.e_phnum = segments.size() + 2;
  uint64_t size = header.e_phnum * sizeof(Elf64_Phdr);
  for (uint32_t type : {PT_PHDR, PT_LOAD})
    out.write(Elf64_Phdr{type, PF_R, header.e_phoff, 0, 0, size, size, 8});
  for (const Elf64_Phdr &segment : segments)
    out.write(segment);

  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_version = std::max<uint32_t>(header.e_version, EV_CURRENT);
  header.e_type = ET_EXEC;
  header.e_ehsize = sizeof(Elf64_Ehdr);
  header.e_phentsize = sizeof(Elf64_Phdr);
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = sections.size();
  header.e_shstrndx = sectionNameTable;
  out.patch(0, header);
  return std::move(out.bytes);
}

std::vector<uint8_t> makeNoteRecord(std::string_view owner, uint32_t type,
                                    Bytes content) {
  ByteWriter out;
  out.write(Elf64_Nhdr{uint32_t(owner.size() + 1),
                       uint32_t(alignTo(content.size(), 4)), type});
  out.writeString(owner);
  out.align(4);
  out.append(content);
  out.align(4);
  return std::move(out.bytes);
}

} // namespace coral::binary
