//===- LineTable.cpp - DWARF line information for a cubin -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One DWARF 2 line program, with a sequence for each kernel.

#include "LineTable.h"
#include "ByteStream.h"

namespace coral::binary {
namespace {

enum Operation : uint8_t {
  Extended,
  Copy,
  AdvancePC,
  AdvanceLine,
  SetFile,
  NumOperations = 10,
};
enum ExtendedOperation : uint8_t { EndSequence = 1, SetAddress };

/// Signed LEB128, which for a positive value is valid as unsigned too.
void writeNumber(ByteWriter &out, int64_t value) {
  for (; value < -64 || value >= 64; value >>= 7)
    out.write(uint8_t(value | 0x80));
  out.write(uint8_t(value & 0x7f));
}

void writeOperation(ByteWriter &out, Operation operation, int64_t operand) {
  out.write(operation);
  writeNumber(out, operand);
}

void writeHeader(ByteWriter &out, const std::vector<std::string> &files) {
  constexpr uint16_t version = 2;
  constexpr uint8_t instructionUnit = 1, isStatement = 1, lineRange = 14;
  constexpr int8_t lineBase = -5;
  constexpr std::array<uint8_t, NumOperations - 1> operandCounts = {
      0, 1, 1, 1, 1, 0, 0, 0, 1};
  out.write(uint32_t(0), version, uint32_t(0));
  size_t start = out.size();
  out.write(instructionUnit, isStatement, lineBase, lineRange, NumOperations,
            operandCounts);
  // No directories; and no directory, time or size for any file.
  out.writeString("");
  for (const std::string &file : files) {
    out.writeString(file.empty() ? "?" : file);
    out.write(std::array<uint8_t, 3>{});
  }
  out.writeString("");
  out.patch(start - sizeof(uint32_t), uint32_t(out.size() - start));
}

/// Returns the offset of the kernel's address.
uint64_t writeSequence(ByteWriter &out, const CubinKernel &kernel) {
  out.write(Extended, uint8_t(1 + sizeof(uint64_t)), SetAddress);
  uint64_t addressOffset = out.size();
  out.write(uint64_t(0));
  LineRow state{.line = 1};
  for (const LineRow &row : kernel.lines) {
    if (row.file != state.file)
      writeOperation(out, SetFile, row.file + 1);
    writeOperation(out, AdvancePC, row.address - state.address);
    writeOperation(out, AdvanceLine, int64_t(row.line) - state.line);
    out.write(Copy);
    state = row;
  }
  writeOperation(out, AdvancePC, kernel.code.size() - state.address);
  out.write(Extended, uint8_t(1), EndSequence);
  return addressOffset;
}

} // namespace

LineTable buildLineTable(const Cubin &cubin) {
  ByteWriter out;
  writeHeader(out, cubin.sourceFiles);
  std::vector<std::optional<uint64_t>> offsets;
  for (const CubinKernel &kernel : cubin.kernels)
    offsets.push_back(kernel.lines.empty()
                          ? std::nullopt
                          : std::optional(writeSequence(out, kernel)));
  out.patch(0, uint32_t(out.size() - sizeof(uint32_t)));
  return {std::move(out.bytes), std::move(offsets)};
}

} // namespace coral::binary
