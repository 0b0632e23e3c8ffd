//===- Disassemble.cpp - A code object as text ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"
#include "coral/Binary/CodeObject.h"
#include "coral/Target/AMDGPU/AMDGPUTarget.h"

#include "llvm-c/Disassembler.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace coral {

static void printInstructions(raw_ostream &os, LLVMDisasmContextRef context,
                              MutableArrayRef<uint8_t> code, uint64_t address) {
  constexpr size_t wordBytes = 4;
  while (code.size() >= wordBytes) {
    char text[256];
    size_t size = LLVMDisasmInstruction(context, code.data(), code.size(),
                                        address, text, sizeof text);
    std::string line =
        size ? StringRef(text).trim().str()
             : formatv(".long {0:x8}", support::endian::read32le(code.data()));
    os << formatv("  {0,-64} // {1:x-6}\n", line, address);
    size = std::max(size, wordBytes);
    code = code.drop_front(size);
    address += size;
  }
}

Result<std::string> disassembleCodeObject(binary::Bytes bytes) {
  Result<binary::CodeObject> object = binary::readCodeObject(bytes);
  CORAL_TRY(object);
  Result<binary::ElfFile> file = binary::ElfFile::parse(bytes);
  CORAL_TRY(file);
  amdgpu::initializeLLVMTarget();
  LLVMInitializeAMDGPUDisassembler();
  std::string chip(object->chip->name);
  bool isWave32 = any_of(object->kernels, [](auto &kernel) {
    return kernel.descriptor.waveSize() == 32;
  });
  LLVMDisasmContextRef context = LLVMCreateDisasmCPUFeatures(
      "amdgcn-amd-amdhsa", chip.c_str(),
      isWave32 ? "+wavefrontsize32" : "+wavefrontsize64", nullptr, 0, nullptr,
      nullptr);
  if (!context)
    return inputFailure("LLVM cannot disassemble code for " + chip);
  scope_exit dispose([&] { LLVMDisasmDispose(context); });

  std::map<uint64_t, const binary::ElfSymbol *> functions;
  for (const binary::ElfSymbol &symbol : file->symbols)
    if (symbol.type == ELF::STT_FUNC && symbol.value <= object->image.size() &&
        symbol.size <= object->image.size() - symbol.value)
      functions.emplace(symbol.value, &symbol);

  std::string text;
  raw_string_ostream os(text);
  os << "// " << chip << ", waves of " << (isWave32 ? 32 : 64) << " lanes\n";
  for (auto [address, symbol] : functions) {
    os << '\n';
    for (const binary::CodeObjectKernel &kernel : object->kernels)
      if (kernel.entry == address)
        os << formatv("// {0} VGPRs, {1} bytes of LDS, {2} of scratch\n",
                      kernel.info.registers, kernel.descriptor.ldsBytes,
                      kernel.descriptor.scratchBytes);
    os << symbol->name << ":\n";
    printInstructions(
        os, context,
        MutableArrayRef(object->image).slice(address, symbol->size), address);
  }
  return text;
}

} // namespace coral
