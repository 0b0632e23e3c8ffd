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

/// The start of the hidden arguments, and all of them that Coral's code reads.
struct HiddenArguments {
  static constexpr uint32_t alignment = 8, mostBytes = 256;

  std::array<uint32_t, 3> groups;
  std::array<uint16_t, 3> block;
  /// Of a last, partial workgroup.
  std::array<uint16_t, 3> remainder;
};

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

  Status readKernel(KernelInfo info) {
    auto symbol =
        std::ranges::find(file.symbols, info.symbol + ".kd", &ElfSymbol::name);
    std::optional<Bytes> raw;
    if (symbol != file.symbols.end() && symbol->section != SHN_UNDEF)
      raw = slice(object.image, symbol->value, sizeof(KernelDescriptor));
    if (!raw)
      return malformed("kernel '" + info.name + "' has no descriptor");
    auto descriptor = ByteReader(*raw).read<KernelDescriptor>();
    CodeObjectKernel kernel{std::move(info), descriptor,
                            symbol->value + descriptor.entryOffset};
    if (const char *problem = findProblem(kernel))
      return malformed("kernel '" + kernel.info.name + "' " + problem);
    object.kernels.push_back(std::move(kernel));
    return {};
  }

  const char *findProblem(const CodeObjectKernel &kernel) const {
    using enum KernelDescriptor::Property;
    constexpr uint16_t provided = PrivateSegmentBuffer | KernargPointer |
                                  FlatScratchInit | PrivateSegmentSize | Wave32;
    const KernelDescriptor &descriptor = kernel.descriptor;
    if (kernel.entry % entryAlignment || !isCode(kernel.entry))
      return "does not start at aligned code";
    if (descriptor.properties & ~provided || descriptor.kernargPreload)
      return "needs an HSA queue, a dynamic stack or preloaded arguments";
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
                              std::array<uint32_t, 3> block) const {
  ByteWriter out;
  out.append(params);
  out.align(HiddenArguments::alignment);
  auto [x, y, z] = block;
  out.write(HiddenArguments{groups, {uint16_t(x), uint16_t(y), uint16_t(z)}});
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
