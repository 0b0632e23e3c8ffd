//===- Printer.cpp - Instructions as nvdisasm writes them -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spelling.h"
#include "Table.h"
#include "coral/ISA/Half.h"
#include "coral/ISA/Syntax.h"

#include <bit>
#include <cinttypes>
#include <cmath>
#include <cstdio>

namespace coral::isa {
namespace {

std::string printHex(uint64_t value) {
  char buffer[24];
  std::snprintf(buffer, sizeof buffer, "0x%" PRIx64, value);
  return buffer;
}

std::string printSigned(int32_t value) {
  return value < 0 ? "-" + printHex(-uint32_t(value)) : printHex(value);
}

/// The values without digits end with a space.
std::string printFloat(double value, bool isQuiet) {
  std::string sign = std::signbit(value) ? "-" : "+";
  if (std::isnan(value))
    return sign + (isQuiet ? "QNAN " : "SNAN ");
  if (std::isinf(value))
    return sign + "INF ";
  if (value == 0 && std::signbit(value))
    return "-0.0 ";
  char buffer[48];
  std::snprintf(buffer, sizeof buffer,
                std::fabs(value) >= 1e9 ? "%.20e" : "%.20g", value);
  return buffer;
}

std::string printList(uint32_t set, bool isDescending) {
  std::string text;
  for (unsigned i = 0; i < numScoreboards; ++i) {
    unsigned index = isDescending ? numScoreboards - 1 - i : i;
    if (set >> index & 1)
      text += (text.empty() ? "" : ",") + std::to_string(index);
  }
  return text;
}

std::string printImmediate(uint32_t bits, Style style) {
  switch (style) {
  case Style::Signed:
    return printSigned(bits);
  case Style::F32:
    return printFloat(std::bit_cast<float>(bits), bits >> 22 & 1);
  case Style::F64:
    return printFloat(std::bit_cast<double>(uint64_t(bits) << 32),
                      bits >> 19 & 1);
  case Style::F16:
    return printFloat(halfToDouble(bits), bits >> 9 & 1);
  case Style::F16Pair:
    return printImmediate(bits >> 16, Style::F16) + ", " +
           printImmediate(bits & 0xffff, Style::F16);
  case Style::Scoreboard:
    return "SB" + std::to_string(bits);
  case Style::ScoreboardSet:
    return "{" + printList(bits, /*isDescending=*/true) + "}";
  default:
    return printHex(bits);
  }
}

std::string printBare(const Operand &operand) {
  std::string number = std::to_string(operand.value);
  switch (operand.kind) {
  case OperandKind::Reg:
    return operand.isZero() ? "RZ" : "R" + number;
  case OperandKind::UReg:
    return operand.isZero() ? "URZ" : "UR" + number;
  case OperandKind::Pred:
    return operand.isAllocated() ? "P" + number : "PT";
  case OperandKind::UPred:
    return operand.isAllocated() ? "UP" + number : "UPT";
  case OperandKind::CBank:
    return "c[" + printHex(operand.bank) + "][" +
           printSigned(int16_t(operand.value)) + "]";
  case OperandKind::Special: {
    std::string_view name = getName(SpecialReg(operand.value));
    return name.empty() ? "SR" + number : std::string(name);
  }
  case OperandKind::Barrier:
    return "B" + number;
  case OperandKind::Imm:
  case OperandKind::Target:
    break;
  }
  return printHex(operand.value);
}

std::string printDecorated(const Operand &operand, const OperandSpec &spec,
                           Modifiers modifiers) {
  std::string text = printBare(operand);
  std::string swizzle(getSuffix(operand.swizzle));
  // Two of nvdisasm's quirks: a constant that could take a swizzle has a space
  // in it, and the bars enclose the swizzle unless it is a vector register's
  // pair.
  if (operand.kind == OperandKind::CBank &&
      getSwizzles(spec, modifiers).size() > 1)
    text.insert(text.rfind('['), " ");
  if (operand.kind != OperandKind::Reg || spec.swizzles == Swizzles::Narrow)
    text += std::exchange(swizzle, "");
  if (operand.abs)
    text = "|" + text + "|";
  if (operand.neg)
    text.insert(0, operand.isPredicate() ? "!" : spec.inverts ? "~" : "-");
  return text + (operand.reuse ? ".reuse" : "") + swizzle;
}

/// nvdisasm names the multiplications that only move, add or shift.
std::string_view getAlias(const Instruction &instruction) {
  if (instruction.opcode != Opcode::IMAD)
    return "";
  const Operand &a = instruction.operands[1], &b = instruction.operands[2],
                &c = instruction.operands[3];
  if (b.kind == OperandKind::UReg || c.kind == OperandKind::UReg)
    return "";
  bool isConstant = b.kind == OperandKind::Imm;
  if (a.isZero() || b.isZero() || (isConstant && b.value == 0))
    return ".MOV";
  if (isConstant && b.value == 1)
    return c.isZero() ? ".MOV" : ".IADD";
  if (isConstant && c.isZero() && std::has_single_bit(b.value) &&
      b.value != 0x10000 && b.value != 0x80000000)
    return ".SHL";
  return "";
}

class Printer {
public:
  Printer(const Row &row, const Instruction &instruction,
          const LabelNamer &labels)
      : row(row), instruction(instruction), labels(labels) {}

  std::string printMnemonic() const;
  std::string printOperands() const;

private:
  bool isOmitted(unsigned index) const;
  /// These advance `index` to the last operand that they print.
  std::string printGroup(unsigned &index) const;
  std::string printAddress(unsigned &index) const;
  std::string printIndexed(unsigned &index) const;

  const Row &row;
  const Instruction &instruction;
  const LabelNamer &labels;
};

std::string Printer::printMnemonic() const {
  std::string text(row.mnemonic);
  text += getAlias(instruction);
  for (const Field &field : row.fields) {
    std::string_view suffix = field.text;
    for (const Choice &choice : field.choices)
      if (instruction.modifiers.has(choice.mod) &&
          choice.bits != field.fallback)
        suffix = choice.getText();
    if (!suffix.empty())
      text.append(".").append(suffix);
  }
  return text;
}

bool Printer::isOmitted(unsigned index) const {
  const Operand &operand = instruction.operands[index];
  return row.operands[index].isOptional &&
         (operand.isTrue() || operand.isZero() ||
          (operand.kind == OperandKind::Imm && operand.value == 0));
}

std::string Printer::printAddress(unsigned &index) const {
  const Operand &base = instruction.operands[index++];
  bool isWide = row.operands[index - 1].width == Width::ByAddressMode;
  std::string uniform;
  if (row.operands[index].place != Place::Offset) {
    if (row.operands[index].place != Place::Absent)
      uniform = printBare(instruction.operands[index]);
    ++index;
  }
  uint32_t offset = instruction.operands[index].value;

  std::string descriptor, sum;
  auto add = [&](const std::string &term) {
    sum += (sum.empty() ? "" : "+") + term;
  };
  bool isDescriptor = instruction.modifiers.has(Mod::Descriptor);
  if (isWide && !uniform.empty() &&
      (!base.isZero() || isDescriptor ||
       instruction.modifiers.has(Mod::Base32)))
    add(printBare(base) +
        (instruction.modifiers.has(Mod::Base32) ? ".U32" : ".64"));
  else if (!base.isZero() || (uniform.empty() && !offset))
    add(printBare(base).append(getSuffix(base.swizzle)));
  if (isDescriptor)
    descriptor = row.hidesDescriptor ? "" : "desc[" + uniform + "]";
  else if (!uniform.empty())
    add(uniform);
  // An offset alone is an unsigned address.
  if (offset)
    add(sum.empty() ? printHex(offset & lowMask(row.operands[index].size))
                    : printSigned(offset));
  return descriptor + "[" + sum + "]";
}

std::string Printer::printIndexed(unsigned &index) const {
  const Operand &constant = instruction.operands[index++];
  const Operand &reg = instruction.operands[index];
  // LDCU's offset has one more bit, so it is never negative.
  if (reg.isZero() && constant.value &&
      row.operands[index - 1].position < constantOffsetPosition)
    return "c[" + printHex(constant.bank) + "][" + printHex(constant.value) +
           "]";
  if (reg.isZero() &&
      (constant.value || row.operands[index].place == Place::Absent))
    return printBare(constant);
  return "c[" + printHex(constant.bank) + "][" + printBare(reg) +
         (constant.value ? "+" + printSigned(int16_t(constant.value)) : "") +
         "]";
}

std::string Printer::printGroup(unsigned &index) const {
  const OperandSpec &spec = row.operands[index];
  const Operand &operand = instruction.operands[index];
  if (spec.style == Style::Base)
    return printAddress(index);
  if (spec.style == Style::Indexed)
    return printIndexed(index);
  if (spec.style == Style::LowWord)
    return printHex(uint64_t(instruction.operands[++index].value) << 32 |
                    operand.value);
  if (operand.kind == OperandKind::Imm)
    return printImmediate(operand.value, getStyle(spec, instruction.modifiers));
  if (operand.kind == OperandKind::Target && labels)
    if (std::string label = labels(operand.value); !label.empty())
      return "`(" + label + ")";
  return printDecorated(operand, spec, instruction.modifiers);
}

std::string Printer::printOperands() const {
  std::string text;
  for (unsigned position = 0; position < row.operands.size(); ++position) {
    unsigned first = getPrintedOperand(row, position), last = first;
    const OperandSpec &spec = row.operands[first];
    if (isOmitted(first))
      continue;
    text += text.empty() || spec.isAttached ? " " : ", ";
    if (!spec.prefix.empty())
      text.append(spec.prefix).append(", ");
    text += printGroup(last);
    if (!spec.postfix.empty())
      text.append(", ").append(spec.postfix);
    position += last - first;
  }
  while (text.ends_with(' '))
    text.pop_back();
  return text;
}

std::string printParts(const Instruction &instruction) {
  std::string text(getName(instruction.opcode));
  for (unsigned i = 0; i < numMods; ++i)
    if (instruction.modifiers.has(Mod(i)))
      text.append(".").append(getName(Mod(i)));
  const char *separator = " ";
  for (const Operand &operand : instruction.operands)
    text += std::exchange(separator, ", ") + print(operand);
  return text;
}

} // namespace

std::string print(const Operand &operand) {
  return printDecorated(operand, {}, {});
}

std::string print(const Chip &chip, const Instruction &instruction,
                  const LabelNamer &labels) {
  std::string guard =
      instruction.guard.isTrue() ? "" : "@" + print(instruction.guard) + " ";
  const Row *row = findRow(chip, instruction.opcode, instruction.modifiers,
                           instruction.operands);
  if (!row)
    return guard + printParts(instruction);
  Printer printer(*row, instruction, labels);
  return guard + printer.printMnemonic() + printer.printOperands();
}

std::string printHidden(const Chip &chip, const Instruction &instruction) {
  std::string text = print(instruction.control);
  if (!instruction.modifiers.has(Mod::Descriptor))
    return text;
  const Row *row = findRow(chip, instruction.opcode, instruction.modifiers,
                           instruction.operands);
  if (!row || !row->hidesDescriptor)
    return text;
  return "desc[" + print(instruction.operands[row->properties.numResults + 1]) +
         "] " + text;
}

std::string print(const Control &control) {
  std::string text = "{stall=" + std::to_string(control.stall);
  if (control.yield)
    text += " yield";
  if (control.writeScoreboard != Control::noScoreboard)
    text += " write=" + std::to_string(control.writeScoreboard);
  if (control.readScoreboard != Control::noScoreboard)
    text += " read=" + std::to_string(control.readScoreboard);
  if (control.waitMask)
    text += " wait=" + printList(control.waitMask, /*isDescending=*/false);
  return text + "}";
}

} // namespace coral::isa
