//===- CubinReader.cpp - Reads cubins, ours and NVIDIA's ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ByteStream.h"
#include "CubinFormat.h"
#include "coral/Binary/Cubin.h"
#include "coral/Binary/LaunchRules.h"
#include "coral/Binary/Note.h"
#include "coral/Debug/Log.h"
#include "coral/ISA/Chip.h"

#include <algorithm>
#include <elf.h>

namespace coral::binary {
namespace {

using namespace cubin;

/// A few bytes of a file can claim any amount of zeroed memory.
constexpr uint64_t maxZeroBytes = uint64_t(1) << 30;

Failure malformed(const std::string &cause) {
  return inputFailure("malformed cubin: " + cause);
}

struct Attribute {
  Tag tag;
  uint16_t value;
  Bytes payload;

  /// Zero beyond the end.
  uint32_t word(unsigned index) const {
    ByteReader reader(payload);
    reader.take(index * sizeof(uint32_t));
    return reader.read<uint32_t>();
  }
};

Result<std::vector<Attribute>> readAttributes(const ElfSection *section) {
  std::vector<Attribute> attributes;
  ByteReader reader(section ? section->data : Bytes());
  while (!reader.atEnd()) {
    auto format = reader.read<Format>();
    Attribute attribute{reader.read<Tag>(), reader.read<uint16_t>()};
    if (format == Format::Words)
      attribute.payload = reader.take(attribute.value);
    attributes.push_back(attribute);
  }
  if (reader.failed())
    return malformed("an attribute in '" + std::string(section->name) +
                     "' is cut off");
  return attributes;
}

void applyKernelAttribute(const Attribute &attribute, CubinKernel &kernel) {
  KernelInfo &info = kernel.info;
  switch (attribute.tag) {
  case Tag::Param:
  case Tag::LargeParam:
    info.params.push_back({.binding = attribute.word(1) & 0xffff,
                           .offset = attribute.word(1) >> 16,
                           .bytes = attribute.tag == Tag::Param
                                        ? attribute.word(2) >> paramSizeShift
                                        : attribute.word(2) & 0xffff});
    break;
  case Tag::ParamBytes:
    info.paramBytes = attribute.value;
    break;
  case Tag::Barriers:
    kernel.barriers = attribute.value;
    break;
  case Tag::RequiredThreads:
    info.workgroupSize = {attribute.word(0), attribute.word(1),
                          attribute.word(2)};
    break;
  default:
    break;
  }
}

void applyModuleAttribute(const Attribute &attribute, KernelInfo &info) {
  if (attribute.tag == Tag::RegisterCount)
    info.registers = attribute.word(1);
  else if (attribute.tag == Tag::FrameSize ||
           attribute.tag == Tag::LeastStackSize)
    info.stackBytes = std::max(info.stackBytes, attribute.word(1));
}

class Reader {
public:
  Reader(const ElfFile &file, const isa::Chip &chip) : file(file), chip(chip) {}

  Result<Cubin> read();

private:
  Status readBank(const std::string &name, std::vector<uint8_t> &bank) const;
  Status readVariables(const ElfSection *section, uint64_t start,
                       Cubin &result) const;
  Status readGlobals(Cubin &result) const;
  Status readCode(const ElfSymbol &symbol, CubinKernel &kernel) const;
  Status readResources(uint32_t symbolIndex, CubinKernel &kernel) const;
  Status applyNote(Cubin &result) const;

  const ElfFile &file;
  const isa::Chip &chip;
  std::vector<Attribute> moduleAttributes;
};

Status Reader::readBank(const std::string &name,
                        std::vector<uint8_t> &bank) const {
  const ElfSection *section = file.findSection(name);
  if (!section)
    return {};
  if (section->size > isa::constantBankBytes)
    return malformed("'" + name + "' is larger than a constant bank");
  Result<std::vector<ElfRelocation>> relocations =
      file.getRelocations(*section);
  CORAL_TRY(relocations);
  if (!relocations->empty())
    return inputFailure("addresses in '" + name + "' are not supported");
  bank.assign(section->data.begin(), section->data.end());
  return {};
}

/// `start` is where the section, if there is one, lies in its image.
Status Reader::readVariables(const ElfSection *section, uint64_t start,
                             Cubin &result) const {
  for (const ElfSymbol &symbol : file.symbols) {
    if (!section || symbol.section != section - file.sections.data() ||
        symbol.type == STT_SECTION || !symbol.size ||
        (symbol.name.starts_with(unnamedObjectPrefix) &&
         symbol.name != debug::logVariable))
      continue;
    bool isConstant = section->name == dataBankName;
    uint64_t size =
        (isConstant ? result.constantData : result.globalData).size() - start;
    if (symbol.value > size || symbol.size > size - symbol.value)
      return malformed("a variable lies outside its section");
    result.variables.push_back({std::string(symbol.name), isConstant,
                                start + symbol.value, symbol.size});
  }
  return {};
}

Status Reader::readGlobals(Cubin &result) const {
  const ElfSection *data = file.findSection(globalDataName);
  const ElfSection *zeros = file.findSection(globalZerosName);
  if (data) {
    Result<std::vector<ElfRelocation>> relocations = file.getRelocations(*data);
    CORAL_TRY(relocations);
    if (!relocations->empty())
      return inputFailure("addresses in global data are not supported");
    result.globalData.assign(data->data.begin(), data->data.end());
  }
  uint64_t zerosStart =
      alignTo(result.globalData.size(), Cubin::globalAlignment);
  if (zeros && zeros->size > maxZeroBytes)
    return inputFailure("more than 1 GiB of global data is not supported");
  if (zeros)
    result.globalData.resize(zerosStart + zeros->size);
  CORAL_TRY(readVariables(data, 0, result));
  CORAL_TRY(readVariables(zeros, zerosStart, result));

  const ElfSection *bank = file.findSection(addressBankName);
  if (!bank)
    return {};
  Result<std::vector<ElfRelocation>> relocations = file.getRelocations(*bank);
  CORAL_TRY(relocations);
  result.addressSlots.resize(
      std::min<size_t>(bank->data.size(), isa::constantBankBytes) /
      sizeof(uint64_t));
  for (const ElfRelocation &relocation : *relocations) {
    const ElfSymbol &symbol = file.symbols[relocation.symbol];
    const ElfSection *home = symbol.section < file.sections.size()
                                 ? &file.sections[symbol.section]
                                 : nullptr;
    if (!home || (home != data && home != zeros) ||
        relocation.type != addressRelocation)
      return inputFailure("the cubin needs the address of '" +
                          std::string(symbol.name) +
                          "', which is not its own global data");
    uint64_t slot = relocation.offset / sizeof(uint64_t);
    if (relocation.offset % sizeof(uint64_t) ||
        slot >= result.addressSlots.size())
      return malformed("a relocation lies outside constant bank 4");
    result.addressSlots[slot] =
        (home == zeros ? zerosStart : 0) + symbol.value + relocation.addend;
  }
  return {};
}

Status Reader::readCode(const ElfSymbol &symbol, CubinKernel &kernel) const {
  const std::string &name = kernel.info.symbol;
  if (symbol.section >= file.sections.size())
    return malformed("kernel '" + name + "' has no section");
  const ElfSection &text = file.sections[symbol.section];
  if (symbol.value || text.data.empty() || text.size % isa::instructionBytes)
    return malformed("kernel '" + name + "' has no whole instructions");
  Result<std::vector<ElfRelocation>> relocations = file.getRelocations(text);
  CORAL_TRY(relocations);
  if (!relocations->empty())
    return inputFailure(
        "kernel '" + name + "' must be linked with '" +
        std::string(file.symbols[(*relocations)[0].symbol].name) +
        "'; compile it as one whole program");
  kernel.code.assign(text.data.begin(), text.data.end());
  kernel.barriers = text.flags >> barrierCountShift & 0x1f;

  for (const ElfSymbol &other : file.symbols)
    if (other.type == STT_FUNC && other.section == symbol.section &&
        other.value && other.value < text.size)
      kernel.subroutines.push_back(
          {std::string(other.name), uint32_t(other.value)});
  std::ranges::sort(kernel.subroutines, {}, &Subroutine::address);
  return readBank(privateBankPrefix + name, kernel.privateConstants);
}

Status Reader::readResources(uint32_t symbolIndex, CubinKernel &kernel) const {
  KernelInfo &info = kernel.info;
  for (const Attribute &attribute : moduleAttributes)
    if (attribute.word(0) == symbolIndex)
      applyModuleAttribute(attribute, info);
  auto attributes = readAttributes(file.findSection(infoPrefix + info.symbol));
  CORAL_TRY(attributes);
  for (const Attribute &attribute : *attributes)
    applyKernelAttribute(attribute, kernel);
  std::ranges::sort(info.params, {}, &Param::binding);

  uint64_t shared = chip.reservedSharedBytes;
  if (const ElfSection *section = file.findSection(sharedPrefix + info.symbol))
    shared = std::max(shared, section->size);
  if (shared - chip.reservedSharedBytes > chip.maxSharedBytesPerBlock ||
      info.registers == 0 || info.registers > chip.maxRegisters ||
      chip.constants.params + info.paramBytes > isa::constantBankBytes)
    return malformed("the resources of kernel '" + info.symbol +
                     "' are missing or exceed those of " +
                     std::string(chip.name));
  info.sharedBytes = shared - chip.reservedSharedBytes;
  for (const Param &param : info.params)
    if (param.offset + param.bytes > info.paramBytes)
      return malformed("kernel '" + info.symbol + "' has a bad parameter");
  return {};
}

Status Reader::applyNote(Cubin &result) const {
  Result<std::optional<Note>> note = readNote(file);
  CORAL_TRY(note);
  if (!*note)
    return {};
  const std::vector<KernelInfo> &infos = (*note)->kernels;
  for (CubinKernel &kernel : result.kernels) {
    const KernelInfo &own = kernel.info;
    auto info = std::ranges::find(infos, own.symbol, &KernelInfo::symbol);
    if (info == infos.end() || info->registers != own.registers ||
        info->paramBytes != own.paramBytes ||
        info->sharedBytes != own.sharedBytes ||
        info->stackBytes != own.stackBytes)
      return malformed("the Coral note disagrees with kernel '" + own.symbol +
                       "'");
    kernel.info = *info;
  }
  return {};
}

Result<Cubin> Reader::read() {
  Cubin result{.sm = chip.sm};
  auto attributes = readAttributes(file.findSection(moduleInfoName));
  CORAL_TRY(attributes);
  moduleAttributes = std::move(*attributes);

  // Kernels come in the order of their code.
  std::vector<const ElfSymbol *> entries;
  for (const ElfSymbol &symbol : file.symbols)
    if (symbol.type == STT_FUNC && symbol.other & entryPointFlag)
      entries.push_back(&symbol);
  std::ranges::sort(entries, {}, &ElfSymbol::section);
  for (const ElfSymbol *symbol : entries) {
    CubinKernel &kernel = result.kernels.emplace_back();
    kernel.info.name = kernel.info.symbol = symbol->name;
    CORAL_TRY(readCode(*symbol, kernel));
    CORAL_TRY(readResources(symbol - file.symbols.data(), kernel));
  }
  CORAL_TRY(readBank(dataBankName, result.constantData));
  CORAL_TRY(readVariables(file.findSection(dataBankName), 0, result));
  CORAL_TRY(readGlobals(result));
  CORAL_TRY(applyNote(result));
  return result;
}

} // namespace

std::vector<uint8_t> Cubin::getAddressBank(uint64_t globalDataAddress) const {
  ByteWriter out;
  for (uint64_t offset : addressSlots)
    out.write(globalDataAddress + offset);
  return std::move(out.bytes);
}

bool isCubin(Bytes bytes) {
  return ElfFile::hasMagic(bytes) &&
         ByteReader(bytes).read<Elf64_Ehdr>().e_machine == cubin::machine;
}

Result<Cubin> readCubin(Bytes bytes) {
  Result<ElfFile> file = ElfFile::parse(bytes);
  CORAL_TRY(file);
  if (file->machine != cubin::machine)
    return inputFailure("not a cubin: the ELF file is for another machine");
  if (file->type != ET_EXEC)
    return inputFailure("the cubin is not linked; compile it without -rdc");
  unsigned sm = file->flags >> (file->abiVersion < abiVersion ? 0 : 8) & 0xff;
  const isa::Chip *chip = isa::findChip(sm);
  if (!chip)
    return inputFailure("cubins for sm_" + std::to_string(sm) +
                        " are not supported");
  return Reader(*file, *chip).read();
}

static unsigned readSourceSM(const ElfFile &file) {
  if (file.abiVersion < abiVersion)
    return file.flags >> 16 & 0xff;
  const ElfSection *note = file.findSection(".note.nv.cuinfo");
  if (!note)
    note = file.findSection(".note.nv.cuver");
  ByteReader reader(note ? note->data : Bytes());
  // It follows the note's owner and the version of its contents.
  reader.take(alignTo(reader.read<Elf64_Nhdr>().n_namesz, 4) + 2);
  return reader.read<uint16_t>();
}

Result<LaunchRules> readLaunchRules(Bytes bytes) {
  Result<ElfFile> file = ElfFile::parse(bytes);
  CORAL_TRY(file);
  LaunchRules rules{readSourceSM(*file)};
  for (const ElfSection &section : file->sections) {
    if (!section.name.starts_with(infoPrefix))
      continue;
    auto attributes = readAttributes(&section);
    CORAL_TRY(attributes);
    LaunchRule &rule =
        rules.kernels[std::string(section.name.substr(infoPrefix.size()))];
    for (const Attribute &attribute : *attributes) {
      if (attribute.tag == Tag::MaxThreads)
        rule.maxThreads =
            uint64_t(attribute.word(0)) * attribute.word(1) * attribute.word(2);
      rule.needsCluster |= attribute.tag == Tag::ClusterSize ||
                           attribute.tag == Tag::ExplicitCluster;
    }
  }
  return rules;
}

} // namespace coral::binary
