//===- Resources.cpp - What a compiled kernel uses ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM leaves the figures in the code object's standard metadata note.

#include "Passes.h"

#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace coral::amdgpu {

/// The MessagePack document in the file's first note, or nothing.
static StringRef findMetadata(const binary::ElfFile &file) {
  constexpr size_t headerBytes = 12, nameBytes = sizeof("AMDGPU\0");
  for (const binary::ElfSection &section : file.sections) {
    StringRef data(reinterpret_cast<const char *>(section.data.data()),
                   section.data.size());
    if (section.name == ".note" && data.size() > headerBytes)
      return data.substr(headerBytes + nameBytes,
                         support::endian::read32le(data.data() + 4));
  }
  return {};
}

Status readResources(binary::Bytes codeObject,
                     MutableArrayRef<binary::KernelInfo> kernels) {
  Result<binary::ElfFile> file = binary::ElfFile::parse(codeObject);
  CORAL_TRY(file);
  msgpack::Document document;
  if (!document.readFromBlob(findMetadata(*file), /*Multi=*/false) ||
      !document.getRoot().isMap())
    return inputFailure("LLVM wrote a code object without metadata");
  for (msgpack::DocNode &node :
       document.getRoot().getMap()["amdhsa.kernels"].getArray(true)) {
    msgpack::MapDocNode &fields = node.getMap();
    auto *kernel = find_if(kernels, [&](const binary::KernelInfo &info) {
      return info.symbol == fields[".name"].getString();
    });
    if (kernel == kernels.end())
      continue;
    if (fields[".uses_dynamic_stack"].getBool())
      return inputFailure("in '" + kernel->name +
                          "': the AMD targets do not support a stack whose "
                          "size is not known when compiling");
    kernel->registers = fields[".vgpr_count"].getUInt();
    kernel->sharedBytes = fields[".group_segment_fixed_size"].getUInt();
    kernel->stackBytes = fields[".private_segment_fixed_size"].getUInt();
    // That counts spills, of which some share a slot.
    kernel->spillBytes = std::min<uint64_t>(
        4 * fields[".vgpr_spill_count"].getUInt(), kernel->stackBytes);
  }
  return {};
}

} // namespace coral::amdgpu
