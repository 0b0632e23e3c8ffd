//===- KernelCode.cpp - A kernel's code, out of its ELF file --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelCode.h"

#include "coral/Binary/CodeObject.h"
#include "coral/Binary/Cubin.h"
#include "coral/ISA/Instruction.h"
#include "coral/Target/AMDGPU/AMDGPUTarget.h"

using namespace llvm;

namespace coral::service {

using CodeBySymbol = StringMap<KernelCode>;

static Status readFromCubin(binary::Bytes bytes, CodeBySymbol &codes) {
  Result<binary::Cubin> cubin = binary::readCubin(bytes);
  CORAL_TRY(cubin);
  bool hasData = !cubin->constantData.empty() || !cubin->globalData.empty();
  for (const binary::CubinKernel &kernel : cubin->kernels)
    codes[kernel.info.symbol] = {
        kernel.code, uint32_t(kernel.code.size() / isa::instructionBytes),
        kernel.barriers, hasData || !kernel.privateConstants.empty()};
  return {};
}

static Status readFromCodeObject(binary::Bytes bytes, CodeBySymbol &codes) {
  Result<binary::CodeObject> object = binary::readCodeObject(bytes);
  CORAL_TRY(object);
  Result<binary::ElfFile> file = binary::ElfFile::parse(bytes);
  CORAL_TRY(file);
  // Instructions vary in length, so only the disassembler can count them.
  Result<std::string> listing = disassembleCodeObject(bytes);
  CORAL_TRY(listing);
  for (const binary::CodeObjectKernel &kernel : object->kernels) {
    const std::string &name = kernel.info.symbol;
    auto symbol =
        std::ranges::find(file->symbols, name, &binary::ElfSymbol::name);
    if (symbol == file->symbols.end())
      return inputFailure("kernel '" + name + "' has no symbol");
    StringRef text = StringRef(*listing).split("\n" + name + ":\n").second;
    text = text.split("\n\n").first.rtrim();
    codes[name] = {ArrayRef(object->image)
                       .drop_front(kernel.entry)
                       .take_front(symbol->size)
                       .vec(),
                   uint32_t(text.count('\n') + 1), text.contains("s_barrier"),
                   text.contains("s_getpc")};
  }
  return {};
}

Result<std::vector<KernelCode>> readKernelCode(const Compilation &compilation) {
  CodeBySymbol codes;
  if (binary::isCubin(compilation.bytes))
    CORAL_TRY(readFromCubin(compilation.bytes, codes));
  else if (binary::isCodeObject(compilation.bytes))
    CORAL_TRY(readFromCodeObject(compilation.bytes, codes));
  std::vector<KernelCode> ordered;
  for (const binary::KernelInfo &kernel : compilation.kernels)
    ordered.push_back(std::move(codes[kernel.symbol]));
  return ordered;
}

} // namespace coral::service
