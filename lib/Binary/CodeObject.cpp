//===- CodeObject.cpp - A validating reader of AMD code objects -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The format is that of LLVM's AMDGPUUsage document.

#include "coral/Binary/CodeObject.h"
#include "ByteStream.h"
#include "coral/Binary/Note.h"

#include <algorithm>
#include <elf.h>

namespace coral::binary {
namespace {

constexpr uint8_t hsaABI = 64;
/// The ELF ABI versions of code object versions 5 and 6.
constexpr uint8_t firstABIVersion = 3, lastABIVersion = 4;
constexpr uint32_t relativeRelocation = 13;

constexpr uint64_t largestImage = 1 << 30;
/// An instruction prefetch faults on an unmapped page.
constexpr uint64_t prefetchBytes = 1024;
constexpr uint64_t entryAlignment = 256;
/// No chip has more.
constexpr uint32_t mostLDSBytes = 160 << 10, mostScratchBytes = 2 << 20;

Failure malformed(const std::string &cause) {
  return inputFailure("malformed code object: " + cause);
}

Result<const AMDChip *> identifyChip(const ElfFile &file) {
  if (file.machine != EM_AMDGPU || file.osABI != hsaABI || file.type != ET_DYN)
    return inputFailure("not a linked AMD code object");
  if (file.abiVersion < firstABIVersion || file.abiVersion > lastABIVersion)
    return inputFailure("the code object has version " +
                        std::to_string(file.abiVersion + 2) +
                        ", but this release reads 5 and 6");
  auto chip =
      std::ranges::find(AMDChip::all(), uint8_t(file.flags), &AMDChip::machine);
  if (chip == AMDChip::all().end())
    return inputFailure("the code object is for a chip that this release does "
                        "not know");
  return &*chip;
}

/// The driver passes these words to the hardware as they are.
bool hasSoundRegisters(const KernelDescriptor &descriptor) {
  constexpr uint32_t privileged = 1 << 20, usesScratch = 1,
                     trapHandler = 1 << 6, ldsField = 0x1ff << 15,
                     mostUserSGPRs = 16;
  constexpr uint32_t sgprsOfProperty[] = {4, 2, 2, 2, 2, 2, 1};
  uint32_t needed = 0, declared = descriptor.rsrc2 >> 1 & 31;
  for (unsigned bit = 0; bit < std::size(sgprsOfProperty); ++bit)
    needed += (descriptor.properties >> bit & 1) * sgprsOfProperty[bit];
  return needed <= declared && declared <= mostUserSGPRs &&
         !(descriptor.rsrc1 & privileged) &&
         !(descriptor.rsrc2 & (trapHandler | ldsField)) &&
         (descriptor.scratchBytes == 0 || descriptor.rsrc2 & usesScratch);
}

class Reader {
public:
  Reader(Bytes bytes, const ElfFile &file) : bytes(bytes), file(file) {}

  Result<CodeObject> read() {
    Result<const AMDChip *> chip = identifyChip(file);
    CORAL_TRY(chip);
    object.chip = *chip;
    Result<std::optional<Note>> note = readNote(file);
    CORAL_TRY(note);
    if (!*note)
      return inputFailure("the code object has no Coral note; build it with "
                          "'coral compile'");
    if ((*note)->target != object.chip->name)
      return malformed("its header and its note name different targets");
    CORAL_TRY(loadSegments());
    CORAL_TRY(readRelocations());
    for (KernelInfo &info : (*note)->kernels)
      CORAL_TRY(readKernel(std::move(info)));
    CORAL_TRY(readVariables());
    object.image.resize(object.image.size() + prefetchBytes);
    return std::move(object);
  }

private:
  Status loadSegments() {
    auto header = ByteReader(bytes).read<Elf64_Ehdr>();
    std::optional<Bytes> table =
        slice(bytes, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    if (!table || header.e_phentsize != sizeof(Elf64_Phdr))
      return malformed("the segment table is missing or cut off");
    for (ByteReader reader(*table); !reader.atEnd();)
      if (auto segment = reader.read<Elf64_Phdr>(); segment.p_type == PT_LOAD)
        CORAL_TRY(loadSegment(segment));
    return {};
  }

  Status loadSegment(const Elf64_Phdr &segment) {
    std::optional<Bytes> data =
        slice(bytes, segment.p_offset, segment.p_filesz);
    if (!data || segment.p_filesz > segment.p_memsz)
      return malformed("a segment runs past the end of the file");
    if (segment.p_vaddr < object.image.size())
      return malformed("its segments overlap or are out of order");
    if (segment.p_vaddr > largestImage ||
        segment.p_memsz > largestImage - segment.p_vaddr)
      return malformed("its segments take more than 1 GiB");
    object.image.resize(segment.p_vaddr + segment.p_memsz);
    std::ranges::copy(*data, object.image.data() + segment.p_vaddr);
    if (segment.p_flags & PF_X)
      codeSegments.push_back(segment);
    return {};
  }

  Status readRelocations() {
    for (const ElfSection &table : file.sections) {
      if (table.type != SHT_RELA || !(table.flags & SHF_ALLOC))
        continue;
      for (ByteReader reader(table.data); !reader.atEnd();) {
        auto entry = reader.read<Elf64_Rela>();
        if (reader.failed() || entry.r_info != relativeRelocation ||
            !slice(object.image, entry.r_offset, sizeof entry.r_addend))
          return malformed("it has a bad relocation, or needs a symbol from "
                           "another file");
        std::memcpy(&object.image[entry.r_offset], &entry.r_addend,
                    sizeof entry.r_addend);
        object.addressSlots.push_back(entry.r_offset);
      }
    }
    return {};
  }

  Status readVariables() {
    for (const ElfSymbol &symbol : file.symbols) {
      if (symbol.type != STT_OBJECT || symbol.binding != STB_GLOBAL ||
          symbol.section == SHN_UNDEF || symbol.name.ends_with(".kd") ||
          symbol.name.ends_with(CodeObjectKernel::limitSuffix))
        continue;
      if (!slice(object.image, symbol.value, symbol.size))
        return malformed("a variable lies outside its segments");
      object.variables.push_back(
          {std::string(symbol.name), symbol.value, symbol.size});
    }
    return {};
  }

  /// The address and the value of a symbol.
  template <typename T>
  std::optional<std::pair<uint64_t, T>> find(const std::string &name) const {
    auto symbol = std::ranges::find(file.symbols, name, &ElfSymbol::name);
    if (symbol == file.symbols.end() || symbol->section == SHN_UNDEF)
      return std::nullopt;
    std::optional<Bytes> raw = slice(object.image, symbol->value, sizeof(T));
    if (!raw)
      return std::nullopt;
    return std::pair(symbol->value, ByteReader(*raw).read<T>());
  }

  Status readKernel(KernelInfo info) {
    auto found = find<KernelDescriptor>(info.symbol + ".kd");
    auto limit = find<uint32_t>(info.symbol +
                                std::string(CodeObjectKernel::limitSuffix));
    if (!found || !limit)
      return malformed("kernel '" + info.name + "' has no descriptor");
    auto [address, descriptor] = *found;
    CodeObjectKernel kernel{std::move(info), descriptor,
                            address + descriptor.entryOffset, limit->second};
    if (const char *problem = findProblem(kernel))
      return malformed("kernel '" + kernel.info.name + "' " + problem);
    object.kernels.push_back(std::move(kernel));
    return {};
  }

  const char *findProblem(const CodeObjectKernel &kernel) const {
    using enum KernelDescriptor::Property;
    constexpr uint16_t provided = PrivateSegmentBuffer | DispatchPointer |
                                  KernargPointer | FlatScratchInit |
                                  PrivateSegmentSize | Wave32;
    const KernelDescriptor &descriptor = kernel.descriptor;
    if (kernel.entry % entryAlignment || !isCode(kernel.entry))
      return "does not start at aligned code";
    if (descriptor.properties & ~provided || descriptor.kernargPreload)
      return "needs an HSA queue, preloaded arguments or a dynamic stack";
    if (!hasSoundRegisters(descriptor))
      return "has register settings that do not match its needs";
    if (kernel.mostInvocations == 0 || kernel.mostInvocations > 1024)
      return "has a workgroup size that no chip has";
    if (descriptor.has(Wave32) && object.chip->generation < 10)
      return "has waves of 32 lanes, which its chip lacks";
    if (descriptor.ldsBytes > mostLDSBytes ||
        descriptor.scratchBytes > mostScratchBytes)
      return "asks for more memory than a chip has";
    uint64_t paramBytes = kernel.info.paramBytes;
    if (descriptor.kernargBytes < paramBytes ||
        descriptor.kernargBytes >
            alignTo(paramBytes, HiddenArguments::alignment) +
                HiddenArguments::mostBytes)
      return "has other arguments than the note lists";
    return nullptr;
  }

  bool isCode(uint64_t address) const {
    return std::ranges::any_of(codeSegments, [&](const Elf64_Phdr &segment) {
      return address - segment.p_vaddr < segment.p_filesz;
    });
  }

  Bytes bytes;
  const ElfFile &file;
  CodeObject object;
  std::vector<Elf64_Phdr> codeSegments;
};

} // namespace

std::vector<uint8_t>
CodeObjectKernel::getKernargs(Bytes params, std::array<uint32_t, 3> groups,
                              std::array<uint32_t, 3> block,
                              uint32_t dynamicSharedBytes) const {
  ByteWriter out;
  out.append(params);
  out.align(HiddenArguments::alignment);
  auto [x, y, z] = block;
  out.write(HiddenArguments{
      groups, {uint16_t(x), uint16_t(y), uint16_t(z)}, {}, dynamicSharedBytes});
  out.bytes.resize(descriptor.kernargBytes);
  return std::move(out.bytes);
}

std::vector<uint8_t> CodeObject::getImageAt(uint64_t address) const {
  ByteWriter out{image};
  for (uint64_t slot : addressSlots)
    out.patch(slot, ByteReader(Bytes(image).subspan(slot)).read<uint64_t>() +
                        address);
  return std::move(out.bytes);
}

bool isCodeObject(Bytes bytes) {
  return ElfFile::hasMagic(bytes) &&
         ByteReader(bytes).read<Elf64_Ehdr>().e_machine == EM_AMDGPU;
}

Result<CodeObject> readCodeObject(Bytes bytes) {
  Result<ElfFile> file = ElfFile::parse(bytes);
  CORAL_TRY(file);
  return Reader(bytes, *file).read();
}

} // namespace coral::binary
