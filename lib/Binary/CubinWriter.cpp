//===- CubinWriter.cpp - Writes cubins that NVIDIA's tools accept ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sections have the order and the flags that ptxas gives them, since the
// driver's loader is specified by nothing else.

#include "CubinFormat.h"
#include "ELFWriter.h"
#include "LineTable.h"
#include "coral/Binary/Note.h"
#include "coral/ISA/Chip.h"
#include "coral/ISA/Encoding.h"

#include <algorithm>
#include <set>

namespace coral::binary {
namespace {

using namespace cubin;
using isa::Opcode;

constexpr uint32_t apiVersion = 130, oldAPIVersion = 129;
constexpr uint32_t codeAlignment = 128;
/// Section indices have 16 bits, and a kernel has up to five sections.
constexpr size_t maxKernels = 10000;

struct AttributeWriter : ByteWriter {
  void add(Format format, Tag tag, uint16_t value) {
    write(format, tag, value);
  }
  void add(Tag tag, const std::vector<uint32_t> &words) {
    add(Format::Words, tag, words.size() * sizeof(uint32_t));
    for (uint32_t word : words)
      write(word);
  }
};

/// Appends a branch to itself and NOPs, so that the instruction prefetcher
/// stays within the section.
void addTail(const isa::Chip &chip, std::vector<uint8_t> &code) {
  constexpr isa::Control drain{.stall = 0, .yield = true};
  auto getLoop = [&](uint32_t address) {
    return *isa::encode(
        chip,
        {.opcode = Opcode::BRA,
         .operands = {isa::Operand::pt(), isa::Operand::target(address)},
         .control = drain},
        address);
  };
  isa::Word nop =
      *isa::encode(chip, {.opcode = Opcode::NOP, .control = drain}, 0);

  size_t last = code.size() - isa::instructionBytes;
  while (last && isa::Word::load(code, last) == nop)
    last -= isa::instructionBytes;
  if (isa::Word::load(code, last) != getLoop(last)) {
    last = code.size();
    getLoop(last).appendTo(code);
  }
  while (code.size() % codeAlignment || code.size() <= last + codeAlignment)
    nop.appendTo(code);
}

/// What the attributes say about the code.
struct CodeFacts {
  std::vector<uint32_t> exits;
  /// The shuffles that no lane executes.
  std::vector<uint32_t> idleShuffles;
  uint32_t barriers = 0;
};

CodeFacts scan(const isa::Chip &chip, const CubinKernel &kernel) {
  CodeFacts facts{.barriers = kernel.barriers};
  for (size_t at = 0; at < kernel.code.size(); at += isa::instructionBytes) {
    auto instruction = isa::decode(chip, isa::Word::load(kernel.code, at), at);
    Opcode opcode = instruction ? instruction->opcode : Opcode::NOP;
    if (opcode == Opcode::EXIT)
      facts.exits.push_back(at);
    else if (opcode == Opcode::SHFL &&
             instruction->guard == isa::Operand::pt().negated())
      facts.idleShuffles.push_back(at);
    else if (opcode == Opcode::BAR || opcode == Opcode::BAR_RED)
      facts.barriers =
          std::max(facts.barriers, instruction->operands[0].value + 1);
  }
  return facts;
}

Status validate(const CubinKernel &kernel, const Cubin &cubin,
                const isa::Chip &chip) {
  const KernelInfo &info = kernel.info;
  auto reject = [&](const std::string &cause) {
    return inputFailure("kernel '" + info.name + "' " + cause);
  };
  auto limit = [&](uint64_t value, uint64_t most, const char *what) -> Status {
    if (value <= most)
      return {};
    return reject("needs " + std::to_string(value) + " " + what + ", but " +
                  std::string(chip.name) + " has " + std::to_string(most));
  };
  if (info.symbol.empty() || !info.registers || kernel.code.empty() ||
      kernel.code.size() % isa::instructionBytes)
    return reject("lacks a symbol, a register count or whole instructions");
  CORAL_TRY(limit(info.registers, chip.maxRegisters, "registers"));
  CORAL_TRY(limit(info.paramBytes, chip.maxParamBytes, "bytes of parameters"));
  CORAL_TRY(limit(info.sharedBytes, chip.maxSharedBytesPerBlock,
                  "bytes of workgroup memory"));
  CORAL_TRY(
      limit(std::max({kernel.privateConstants.size(), cubin.constantData.size(),
                      cubin.addressSlots.size() * sizeof(uint64_t)}),
            isa::constantBankBytes, "bytes in a constant bank"));
  if (!std::ranges::is_sorted(kernel.lines, {}, &LineRow::address) ||
      std::ranges::any_of(kernel.lines, [&](const LineRow &row) {
        return row.file >= cubin.sourceFiles.size() ||
               row.address > kernel.code.size();
      }))
    return reject("has a bad line table");
  return {};
}

/// Indices of sections, zero where there is none, and of symbols.
struct KernelLayout {
  uint32_t attributes = 0, text = 0, shared = 0;
  uint32_t symbol = 0, paramBankSymbol = 0;
};

class Writer {
public:
  Writer(const Cubin &cubin, const isa::Chip &chip)
      : cubin(cubin), chip(chip), layouts(cubin.kernels.size()) {}

  std::vector<uint8_t> write();

private:
  /// CUDA 13 has dropped sm_70, and the drivers before it know only the old
  /// ABI.
  bool usesOldABI() const { return chip.sm < 75; }

  void addVendorNotes();
  void addNotes();
  void addModuleBanks();
  void addCode();
  void addKernelMemory();
  void addGlobalSymbols();
  void addKernelSymbols();
  void addAttributes(const CubinKernel &kernel, const KernelLayout &layout);
  void addLineTable();
  std::map<uint64_t, uint32_t> addObjects(uint32_t section, bool isConstant,
                                          std::set<uint64_t> starts);

  void forEachKernel(auto action) {
    for (size_t i = 0; i < layouts.size(); ++i)
      action(cubin.kernels[i], layouts[i]);
  }

  const Cubin &cubin;
  const isa::Chip &chip;
  ElfWriter elf;
  std::vector<KernelLayout> layouts;
  AttributeWriter moduleAttributes;
  uint32_t chipNote = 0, moduleInfo = 0;
  uint32_t addressBank = 0, addressRelocations = 0, globalData = 0;
};

void Writer::addVendorNotes() {
  constexpr std::string_view nvidia = "NVIDIA Corp";
  constexpr uint32_t toolNoteType = 2000, chipNoteType = 1000;
  constexpr uint64_t toolNoteFlag = 0x2000000, chipNoteFlag = 0x1000000;
  constexpr uint16_t noteVersion = 2;

  // The tool's name, version, branch and options.
  ByteWriter tool, strings;
  tool.write(uint32_t(noteVersion), strings.writeString(""));
  for (const std::string &text :
       {std::string("coral"), std::string("1"), std::string("release"),
        "-arch " + std::string(chip.name)})
    tool.write(strings.writeString(text));
  tool.append(strings.bytes);
  uint32_t toolNote =
      elf.addSection({".note.nv.tkinfo", SHT_NOTE, toolNoteFlag, 4,
                      makeNoteRecord(nvidia, toolNoteType, tool.bytes)});

  ByteWriter target;
  target.write(noteVersion, uint16_t(chip.sm), apiVersion);
  chipNote = elf.addSection({".note.nv.cuinfo", SHT_NOTE, chipNoteFlag, 4,
                             makeNoteRecord(nvidia, chipNoteType, target.bytes),
                             toolNote});
  elf.addSectionSymbol(toolNote);
  elf.addSectionSymbol(chipNote);
}

void Writer::addNotes() {
  if (!usesOldABI())
    addVendorNotes();
  moduleInfo = elf.addSection({.name = moduleInfoName,
                               .type = infoSectionType,
                               .link = ElfWriter::symbolTable});
  // The one record says that the code uses no chip-specific ("a") feature.
  if (chip.sm >= 90) {
    elf[chipNote].info =
        elf.addSection({".nv.compat", compatSectionType, 0, 4, {2, 9, 0, 0}});
    elf[chipNote].flags |= SHF_INFO_LINK;
  }

  Note note{std::string(chip.name)};
  forEachKernel([&](const CubinKernel &kernel, KernelLayout &layout) {
    note.kernels.push_back(kernel.info);
    layout.attributes = elf.addSection({.name = infoPrefix + kernel.info.symbol,
                                        .type = infoSectionType,
                                        .flags = SHF_INFO_LINK,
                                        .link = ElfWriter::symbolTable});
  });
  elf.addSection(
      {std::string(noteSectionName), SHT_NOTE, 0, 4, encodeNote(note)});
}

/// As in ptxas's files, objects cover the section. One begins at each variable
/// and at each of `starts`. Gives their symbols by offset.
std::map<uint64_t, uint32_t> Writer::addObjects(uint32_t section,
                                                bool isConstant,
                                                std::set<uint64_t> starts) {
  uint64_t size = elf[section].data.size();
  std::map<uint64_t, std::string> names;
  starts.insert(0);
  for (const CubinVariable &variable : cubin.variables) {
    if (variable.isConstant != isConstant)
      continue;
    names[variable.offset] = variable.name;
    starts.insert(variable.offset);
    if (variable.offset + variable.bytes < size)
      starts.insert(variable.offset + variable.bytes);
  }
  std::map<uint64_t, uint32_t> symbols;
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    auto next = std::next(start);
    names.try_emplace(*start, std::string(unnamedObjectPrefix) +
                                  (isConstant ? "constants_" : "data_") +
                                  std::to_string(*start));
    symbols[*start] = elf.addSymbol(
        {names[*start], STT_OBJECT, STB_LOCAL, 0, uint16_t(section), *start,
         (next == starts.end() ? size : *next) - *start});
  }
  return symbols;
}

void Writer::addModuleBanks() {
  if (!cubin.addressSlots.empty())
    addressRelocations = elf.addRelocationSection(addressBankName);
  if (!cubin.constantData.empty()) {
    uint32_t bank = elf.addSection(
        {dataBankName, SHT_PROGBITS, SHF_ALLOC, 16, cubin.constantData});
    elf.addSectionSymbol(bank);
    addObjects(bank, true, {});
  }
  if (!cubin.addressSlots.empty()) {
    addressBank = elf.addSection(
        {addressBankName, SHT_PROGBITS, SHF_ALLOC, 8,
         std::vector<uint8_t>(cubin.addressSlots.size() * sizeof(uint64_t))});
    elf.addSectionSymbol(addressBank);
  }
}

void Writer::addCode() {
  forEachKernel([&](const CubinKernel &kernel, KernelLayout &layout) {
    layout.text = elf.addSection({textPrefix + kernel.info.symbol, SHT_PROGBITS,
                                  SHF_ALLOC | SHF_EXECINSTR, codeAlignment,
                                  kernel.code, ElfWriter::symbolTable});
    std::vector<uint8_t> &code = elf[layout.text].data;
    addTail(chip, code);
    elf.addSectionSymbol(layout.text);
    elf[layout.attributes].info = layout.text;

    const std::vector<Subroutine> &all = kernel.subroutines;
    for (size_t i = 0; i < all.size(); ++i) {
      size_t end = i + 1 < all.size() ? all[i + 1].address : code.size();
      elf.addSymbol({all[i].name, STT_FUNC, STB_LOCAL, 0, uint16_t(layout.text),
                     all[i].address, end - all[i].address});
    }
  });
}

/// As in ptxas's files, each address is that of an object.
void Writer::addGlobalSymbols() {
  globalData =
      elf.addSection({globalDataName, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE,
                      Cubin::globalAlignment, cubin.globalData});
  elf.addSectionSymbol(globalData);
  std::map<uint64_t, uint32_t> symbols =
      addObjects(globalData, false,
                 {cubin.addressSlots.begin(), cubin.addressSlots.end()});
  for (size_t i = 0; i < cubin.addressSlots.size(); ++i)
    elf.addRelocation(addressRelocations, addressBank,
                      {i * sizeof(uint64_t), addressRelocation,
                       symbols[cubin.addressSlots[i]]});
}

void Writer::addKernelMemory() {
  forEachKernel([&](const CubinKernel &kernel, KernelLayout &layout) {
    if (!kernel.info.sharedBytes)
      return;
    layout.shared = elf.addSection(
        {.name = sharedPrefix + kernel.info.symbol,
         .type = SHT_NOBITS,
         .flags = SHF_ALLOC | SHF_WRITE | SHF_INFO_LINK,
         .alignment = 16,
         .info = layout.text,
         .zeroBytes = chip.reservedSharedBytes + kernel.info.sharedBytes});
    elf.addSectionSymbol(layout.shared);
  });
  forEachKernel([&](const CubinKernel &kernel, KernelLayout &layout) {
    auto addBank = [&](const std::string &prefix, std::vector<uint8_t> data) {
      return elf.addSectionSymbol(elf.addSection(
          {prefix + kernel.info.symbol, SHT_PROGBITS, SHF_ALLOC | SHF_INFO_LINK,
           4, std::move(data), 0, layout.text}));
    };
    if (!kernel.privateConstants.empty())
      addBank(privateBankPrefix, kernel.privateConstants);
    layout.paramBankSymbol =
        addBank(paramBankPrefix, std::vector<uint8_t>(chip.constants.params +
                                                      kernel.info.paramBytes));
  });
}

void Writer::addKernelSymbols() {
  forEachKernel([&](const CubinKernel &kernel, KernelLayout &layout) {
    OutputSection &text = elf[layout.text];
    text.info = layout.symbol =
        elf.addSymbol({kernel.info.symbol, STT_FUNC, STB_GLOBAL, entryPointFlag,
                       uint16_t(layout.text), 0, text.data.size()});
    if (chip.sm < 90)
      text.info |= kernel.info.registers << registerCountShift;
  });
}

void Writer::addAttributes(const CubinKernel &kernel,
                           const KernelLayout &layout) {
  constexpr uint32_t anyBank = 0x1f << 12;
  constexpr size_t maxWords = 0xffff / sizeof(uint32_t);
  const KernelInfo &info = kernel.info;
  moduleAttributes.add(Tag::RegisterCount, {layout.symbol, info.registers});
  moduleAttributes.add(Tag::FrameSize, {layout.symbol, info.stackBytes});
  moduleAttributes.add(Tag::LeastStackSize, {layout.symbol, info.stackBytes});

  AttributeWriter out;
  out.add(Tag::ApiVersion, {usesOldABI() ? oldAPIVersion : apiVersion});
  if (chip.sm / 10 == 8)
    out.add(Format::Flag, Tag::AmpereWorkaround, 0);
  for (uint32_t i = info.params.size(); i--;)
    out.add(Tag::Param, {0, info.params[i].offset << 16 | i,
                         info.params[i].bytes << paramSizeShift | anyBank});
  if (chip.sm >= 90)
    out.add(Format::Half, Tag::SparseMatrixMask, 0);
  out.add(Format::Half, Tag::RegisterLimit, chip.maxRegisters);
  CodeFacts facts = scan(chip, kernel);
  if (!facts.idleShuffles.empty() && facts.idleShuffles.size() <= maxWords)
    out.add(Tag::WarpWideOffsets, facts.idleShuffles);
  if (usesOldABI())
    elf[layout.text].flags |= facts.barriers << barrierCountShift;
  else if (facts.barriers)
    out.add(Format::Byte, Tag::Barriers, facts.barriers);
  // Only profilers read the exits, so too long a list can be left out.
  if (!facts.exits.empty() && facts.exits.size() <= maxWords)
    out.add(Tag::ExitOffsets, facts.exits);
  if (auto [x, y, z] = info.workgroupSize; x)
    out.add(Tag::MaxThreads, {x, y, z});
  if (info.paramBytes) {
    out.add(Format::Half, Tag::ParamBytes, info.paramBytes);
    out.add(Tag::ParamBank, {layout.paramBankSymbol,
                             info.paramBytes << 16 | chip.constants.params});
  }
  // The values are those of ptxas.
  if (chip.sm / 10 != 8)
    out.add(Tag::Workarounds, {chip.sm < 80 ? 1U : chip.sm < 120 ? 8U : 0U});
  elf[layout.attributes].data = std::move(out.bytes);
}

void Writer::addLineTable() {
  LineTable table = buildLineTable(cubin);
  uint32_t lines = elf.addSection(
      {".debug_line", SHT_PROGBITS, 0, 1, std::move(table.bytes)});
  uint32_t relocations = elf.addRelocationSection(elf[lines].name);
  for (size_t i = 0; i < layouts.size(); ++i)
    if (std::optional<uint64_t> offset = table.addressOffsets[i])
      elf.addRelocation(relocations, lines,
                        {*offset, addressRelocation, layouts[i].symbol});
}

std::vector<uint8_t> Writer::write() {
  addNotes();
  addModuleBanks();
  addCode();
  if (!cubin.globalData.empty())
    addGlobalSymbols();
  addKernelMemory();
  addKernelSymbols();
  bool hasLines = false;
  forEachKernel([&](const CubinKernel &kernel, const KernelLayout &layout) {
    addAttributes(kernel, layout);
    hasLines |= !kernel.lines.empty();
  });
  elf[moduleInfo].data = std::move(moduleAttributes.bytes);
  if (hasLines)
    addLineTable();

  Elf64_Ehdr header{.e_machine = machine};
  header.e_ident[EI_OSABI] = usesOldABI() ? oldOSABI : osABI;
  header.e_ident[EI_ABIVERSION] = usesOldABI() ? oldABIVersion : abiVersion;
  // The constants say that addresses have 64 bits.
  if (usesOldABI()) {
    header.e_version = oldAPIVersion;
    header.e_flags = chip.sm << 16 | 0x500 | chip.sm;
  } else {
    header.e_flags = chipNote << 24 | chip.sm << 8 | (chip.sm < 100 ? 4 : 2);
  }
  return elf.finish(header);
}

} // namespace

Result<std::vector<uint8_t>> writeCubin(const Cubin &cubin) {
  const isa::Chip *chip = isa::findChip(cubin.sm);
  if (!chip)
    return inputFailure("cubins for sm_" + std::to_string(cubin.sm) +
                        " are not supported");
  if (cubin.kernels.size() > maxKernels)
    return inputFailure("a cubin holds at most " + std::to_string(maxKernels) +
                        " kernels");
  std::set<std::string_view> symbols;
  for (const CubinKernel &kernel : cubin.kernels) {
    CORAL_TRY(validate(kernel, cubin, *chip));
    if (!symbols.insert(kernel.info.symbol).second)
      return inputFailure("two kernels have the symbol '" + kernel.info.symbol +
                          "'");
  }
  for (uint64_t offset : cubin.addressSlots)
    if (cubin.globalData.empty() || offset > cubin.globalData.size())
      return inputFailure("an address lies outside the cubin's global data");
  for (const CubinVariable &variable : cubin.variables)
    if (uint64_t size =
            (variable.isConstant ? cubin.constantData : cubin.globalData)
                .size();
        variable.offset >= size || variable.bytes > size - variable.offset)
      return inputFailure("'" + variable.name +
                          "' lies outside the cubin's data");
  return Writer(cubin, *chip).write();
}

} // namespace coral::binary
