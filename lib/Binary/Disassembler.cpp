//===- Disassembler.cpp - Prints a cubin ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Binary/Assembly.h"
#include "coral/ISA/Encoding.h"
#include "coral/ISA/Syntax.h"

#include <cinttypes>
#include <cstdio>
#include <map>

namespace coral::binary {
namespace {

std::string hex(uint64_t value, int digits) {
  char buffer[24];
  std::snprintf(buffer, sizeof buffer, "%0*" PRIx64, digits, value);
  return buffer;
}

class Disassembler {
public:
  Disassembler(const isa::Chip &chip, DisassemblyOptions options)
      : chip(chip), options(options) {}

  std::string print(const Cubin &cubin);

private:
  void printDirective(std::string_view name, auto... values);
  void printData(std::string_view name, Bytes bytes);
  void printHeader(const CubinKernel &kernel);
  void printCode(const CubinKernel &kernel);

  const isa::Chip &chip;
  DisassemblyOptions options;
  std::string text;
  /// nvdisasm numbers labels through the whole file, as they are first used.
  unsigned nextLabel = 0;
};

void Disassembler::printDirective(std::string_view name, auto... values) {
  text += name;
  ((text += " " + std::to_string(values)), ...);
  text += '\n';
}

void Disassembler::printData(std::string_view name, Bytes bytes) {
  constexpr size_t bytesPerLine = 32;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i % bytesPerLine == 0)
      text += name;
    text += (i % 4 ? "" : " ") + hex(bytes[i], 2);
    if ((i + 1) % bytesPerLine == 0 || i + 1 == bytes.size())
      text += '\n';
  }
}

void Disassembler::printHeader(const CubinKernel &kernel) {
  const KernelInfo &info = kernel.info;
  text += "\n.kernel " + info.symbol + "\n";
  printDirective(".registers", info.registers);
  if (auto [x, y, z] = info.workgroupSize; x)
    printDirective(".block", x, y, z);
  if (info.sharedBytes)
    printDirective(".shared", info.sharedBytes);
  if (info.stackBytes)
    printDirective(".stack", info.stackBytes);
  if (kernel.barriers)
    printDirective(".barriers", kernel.barriers);
  for (const Param &param : info.params)
    printDirective(".param", param.offset, param.bytes);
  printData(".private", kernel.privateConstants);
}

void Disassembler::printCode(const CubinKernel &kernel) {
  constexpr size_t controlColumn = 60;
  std::map<uint32_t, std::string> labels = {{0, kernel.info.symbol}};
  for (const Subroutine &subroutine : kernel.subroutines)
    labels[subroutine.address] = subroutine.name;

  std::vector<std::optional<isa::Instruction>> code;
  for (size_t at = 0; at + isa::instructionBytes <= kernel.code.size();
       at += isa::instructionBytes) {
    code.push_back(isa::decode(chip, isa::Word::load(kernel.code, at), at));
    if (!code.back())
      continue;
    for (const isa::Operand &operand : code.back()->operands)
      if (operand.kind == isa::OperandKind::Target &&
          operand.value < kernel.code.size() && !labels.contains(operand.value))
        labels[operand.value] = ".L_x_" + std::to_string(nextLabel++);
  }
  isa::LabelNamer getLabel = [&](uint32_t address) {
    auto found = labels.find(address);
    return found == labels.end() ? "" : found->second;
  };

  for (size_t i = 0; i < code.size(); ++i) {
    uint32_t address = i * isa::instructionBytes;
    if (std::string label = getLabel(address); address && !label.empty())
      text += label + ":\n";
    std::string line = "  /*" + hex(address, 4) + "*/ ";
    if (!code[i]) {
      isa::Word word = isa::Word::load(kernel.code, address);
      line += ".raw 0x" + hex(word.low, 16) + " 0x" + hex(word.high, 16);
    } else {
      line += isa::print(chip, *code[i], getLabel) + " ;";
      if (options.control) {
        line.resize(std::max(line.size() + 1, controlColumn), ' ');
        line += isa::printHidden(chip, *code[i]);
      }
    }
    text += line + '\n';
  }
}

std::string Disassembler::print(const Cubin &cubin) {
  text = ".target sm_" + std::to_string(cubin.sm) + "\n";
  printData(".constant", cubin.constantData);
  printData(".global", cubin.globalData);
  for (uint64_t offset : cubin.addressSlots)
    printDirective(".address", offset);
  for (const CubinKernel &kernel : cubin.kernels) {
    printHeader(kernel);
    printCode(kernel);
  }
  return std::move(text);
}

} // namespace

std::string disassemble(const Cubin &cubin, DisassemblyOptions options) {
  return Disassembler(*isa::findChip(cubin.sm), options).print(cubin);
}

} // namespace coral::binary
