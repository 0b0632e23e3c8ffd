//===- Assembler.cpp - Reads the text of a cubin --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Binary/Assembly.h"
#include "coral/ISA/Chip.h"
#include "coral/ISA/Encoding.h"
#include "coral/ISA/Syntax.h"

#include <charconv>
#include <map>

namespace coral::binary {
namespace {

constexpr std::string_view spaces = " \t\r";

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

/// Removes the text up to a delimiter from `rest`, and returns it.
std::string_view split(std::string_view &rest, std::string_view delimiters) {
  std::string_view head = rest.substr(0, rest.find_first_of(delimiters));
  rest.remove_prefix(std::min(head.size() + 1, rest.size()));
  return head;
}

std::string_view takeWord(std::string_view &rest) {
  rest = trim(rest);
  return split(rest, spaces);
}

/// Drops a leading /* */ comment and a trailing // comment.
std::string_view stripComments(std::string_view line) {
  line = trim(line.substr(0, line.find("//")));
  if (size_t end = line.find("*/"); line.starts_with("/*") && end != line.npos)
    line.remove_prefix(end + 2);
  return trim(line);
}

template <typename T>
bool parseNumber(std::string_view word, T &value, int base) {
  auto [end, error] = std::from_chars(word.begin(), word.end(), value, base);
  return error == std::errc() && end == word.end();
}

Status parseNumbers(std::string_view rest, auto &...values) {
  auto parse = [&](auto &value) {
    std::string_view word = takeWord(rest);
    return word.starts_with("0x") ? parseNumber(word.substr(2), value, 16)
                                  : parseNumber(word, value, 10);
  };
  if ((parse(values) && ...) && trim(rest).empty())
    return {};
  return inputFailure(sizeof...(values) == 1
                          ? "expected a number"
                          : "expected " + std::to_string(sizeof...(values)) +
                                " numbers");
}

Status parseData(std::string_view rest, std::vector<uint8_t> &data) {
  for (rest = trim(rest); !rest.empty(); rest = trim(rest.substr(2)))
    if (rest.size() < 2 ||
        !parseNumber(rest.substr(0, 2), data.emplace_back(), 16))
      return inputFailure("expected pairs of hexadecimal digits");
  return {};
}

class Assembler {
public:
  explicit Assembler(std::string_view fileName) : fileName(fileName) {}

  Result<Cubin> run(std::string_view text);

private:
  struct Line {
    unsigned number;
    std::string_view text;
  };

  Status locate(unsigned line, const Status &status) const;
  Status addLine(Line line);
  Status addKernelLine(Line line, CubinKernel &kernel);
  Status addLabel(std::string_view name, CubinKernel &kernel);
  Status addInstruction(std::string_view text, CubinKernel &kernel) const;
  /// Assembles the instructions, now that their labels are known.
  Status finishKernel();

  std::string_view fileName;
  Cubin cubin;
  std::vector<Line> instructions;
  std::map<std::string_view, uint32_t> labels;
};

Status Assembler::locate(unsigned line, const Status &status) const {
  if (status)
    return {};
  return inputFailure(std::string(fileName) + ":" + std::to_string(line) +
                      ":1: error: " + status.failure().message);
}

Status Assembler::addLabel(std::string_view name, CubinKernel &kernel) {
  uint32_t address = instructions.size() * isa::instructionBytes;
  if (!labels.emplace(name, address).second)
    return inputFailure("label '" + std::string(name) + "' is defined twice");
  if (address && !name.starts_with(".L"))
    kernel.subroutines.push_back({std::string(name), address});
  return {};
}

Status Assembler::addKernelLine(Line line, CubinKernel &kernel) {
  KernelInfo &info = kernel.info;
  std::string_view rest = line.text, word = takeWord(rest);
  if (word.ends_with(':') && rest.empty())
    return addLabel(word.substr(0, word.size() - 1), kernel);
  if (word == ".registers")
    return parseNumbers(rest, info.registers);
  if (auto &[x, y, z] = info.workgroupSize; word == ".block")
    return parseNumbers(rest, x, y, z);
  if (word == ".shared")
    return parseNumbers(rest, info.sharedBytes);
  if (word == ".stack")
    return parseNumbers(rest, info.stackBytes);
  if (word == ".barriers")
    return parseNumbers(rest, kernel.barriers);
  if (word == ".private")
    return parseData(rest, kernel.privateConstants);
  if (word == ".param") {
    uint16_t offset = 0, bytes = 0;
    CORAL_TRY(parseNumbers(rest, offset, bytes));
    info.params.push_back(
        {ParamKind::Value, 0, uint32_t(info.params.size()), offset, bytes});
    info.paramBytes = std::max<uint32_t>(info.paramBytes, offset + bytes);
    return {};
  }
  if (word.starts_with('.') && word != ".raw")
    return inputFailure("unknown directive '" + std::string(word) + "'");
  instructions.push_back(line);
  return {};
}

Status Assembler::addLine(Line line) {
  std::string_view rest = line.text, word = takeWord(rest);
  if (word == ".target") {
    const isa::Chip *chip = isa::findChip(trim(rest));
    if (!chip)
      return inputFailure("unknown target '" + std::string(trim(rest)) + "'");
    if (chip->sm != cubin.sm && !cubin.kernels.empty())
      return inputFailure("'.target' must come before the first kernel");
    cubin.sm = chip->sm;
    return {};
  }
  if (word == ".constant")
    return parseData(rest, cubin.constantData);
  if (word == ".global")
    return parseData(rest, cubin.globalData);
  if (word == ".address")
    return parseNumbers(rest, cubin.addressSlots.emplace_back());
  if (word == ".kernel") {
    CubinKernel &kernel = cubin.kernels.emplace_back();
    kernel.info.name = kernel.info.symbol = trim(rest);
    return addLabel(trim(rest), kernel);
  }
  if (cubin.kernels.empty())
    return inputFailure("expected '.kernel NAME' first");
  return addKernelLine(line, cubin.kernels.back());
}

Status Assembler::addInstruction(std::string_view text,
                                 CubinKernel &kernel) const {
  if (std::string_view rest = text; takeWord(rest) == ".raw") {
    isa::Word word;
    CORAL_TRY(parseNumbers(rest, word.low, word.high));
    word.appendTo(kernel.code);
    return {};
  }
  const isa::Chip &chip = *isa::findChip(cubin.sm);
  std::string missing;
  Result<isa::Instruction> instruction =
      isa::parseInstruction(chip, text, [&](std::string_view label) {
        auto found = labels.find(label);
        if (found != labels.end())
          return found->second;
        missing = label;
        return uint32_t(0);
      });
  if (!missing.empty())
    return inputFailure("label '" + missing + "' is not defined");
  CORAL_TRY(instruction);
  Result<isa::Word> word = isa::encode(chip, *instruction, kernel.code.size());
  CORAL_TRY(word);
  word->appendTo(kernel.code);
  return {};
}

Status Assembler::finishKernel() {
  for (Line line : instructions)
    CORAL_TRY(
        locate(line.number, addInstruction(line.text, cubin.kernels.back())));
  instructions.clear();
  labels.clear();
  return {};
}

Result<Cubin> Assembler::run(std::string_view text) {
  for (unsigned number = 1; !text.empty(); ++number) {
    std::string_view line = stripComments(split(text, "\n"));
    if (line.starts_with(".kernel"))
      CORAL_TRY(finishKernel());
    if (!line.empty())
      CORAL_TRY(locate(number, addLine({number, line})));
  }
  CORAL_TRY(finishKernel());
  return std::move(cubin);
}

} // namespace

Result<Cubin> assemble(std::string_view text, std::string_view fileName) {
  return Assembler(fileName).run(text);
}

} // namespace coral::binary
