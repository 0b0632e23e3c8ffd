//===- Parser.cpp - Reads instructions as nvdisasm writes them ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The text does not say which row it belongs to, so the parser tries each row
// of the mnemonic, and takes the first that reads all of the text and encodes.

#include "Spelling.h"
#include "Table.h"
#include "coral/ISA/Half.h"
#include "coral/ISA/Syntax.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace coral::isa {
namespace {

/// The text that is left. A failed `take` consumes nothing but spaces.
class Cursor {
public:
  explicit Cursor(std::string_view text) : rest(text) {}

  bool atEnd() {
    skipSpaces();
    return rest.empty();
  }

  bool take(std::string_view token) {
    skipSpaces();
    return rest.starts_with(token) && (rest.remove_prefix(token.size()), true);
  }

  /// Takes up to the first of the delimiters.
  std::string_view takeUntil(std::string_view delimiters) {
    skipSpaces();
    std::string_view token = rest.substr(0, rest.find_first_of(delimiters));
    rest.remove_prefix(token.size());
    return token;
  }

  /// A decimal or hexadecimal number that fits 32 bits, signed or not.
  std::optional<uint32_t> takeInteger() {
    Cursor next = *this;
    bool isNegative = next.take("-");
    int base = next.take("0x") ? 16 : 10;
    uint32_t value = 0;
    if (!next.advance(
            std::from_chars(next.rest.begin(), next.rest.end(), value, base)))
      return std::nullopt;
    *this = next;
    return isNegative ? -value : value;
  }

  std::optional<uint64_t> takeWideHex() {
    uint64_t value = 0;
    if (!take("0x") ||
        !advance(std::from_chars(rest.begin(), rest.end(), value, 16)))
      return std::nullopt;
    return value;
  }

  std::optional<double> takeDecimal() {
    double value = 0;
    skipSpaces();
    if (!advance(std::from_chars(rest.begin(), rest.end(), value)))
      return std::nullopt;
    return value;
  }

private:
  void skipSpaces() {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  }
  bool advance(std::from_chars_result result) {
    if (result.ec != std::errc())
      return false;
    rest.remove_prefix(result.ptr - rest.data());
    return true;
  }

  std::string_view rest;
};

std::optional<Operand> takeRegister(Cursor &cursor) {
  struct File {
    std::string_view prefix, constant;
    OperandKind kind;
    uint32_t limit;
  };
  static constexpr File files[] = {
      {"R", "Z", OperandKind::Reg, zeroRegister},
      {"UR", "Z", OperandKind::UReg, zeroRegister},
      {"P", "T", OperandKind::Pred, truePredicate},
      {"UP", "T", OperandKind::UPred, truePredicate},
      {"B", "", OperandKind::Barrier, numConvergenceBarriers}};
  for (const File &file : files) {
    Cursor next = cursor;
    if (!next.take(file.prefix))
      continue;
    std::optional<uint32_t> number = file.limit;
    if (file.constant.empty() || !next.take(file.constant))
      if (number = next.takeInteger(); !number || *number >= file.limit)
        continue;
    cursor = next;
    return Operand::of(file.kind, *number);
  }
  return std::nullopt;
}

std::optional<uint32_t> takeFloat(Cursor &cursor, Style style) {
  // Raw bits can say what nvdisasm cannot, such as the payload of a NaN.
  if (Cursor(cursor).take("0x"))
    return cursor.takeInteger();
  uint32_t signBit = style == Style::F16 ? 0x8000 : 0x80000000;
  uint32_t infinity = style == Style::F16   ? 0x7c00
                      : style == Style::F32 ? 0x7f800000
                                            : 0x7ff00000;
  uint32_t quietBit = (infinity & -infinity) >> 1;
  uint32_t sign = cursor.take("-") ? signBit : 0;
  cursor.take("+");
  if (cursor.take("INF"))
    return sign | infinity;
  if (cursor.take("QNAN"))
    return sign | infinity | quietBit;
  if (cursor.take("SNAN"))
    return sign | infinity | quietBit >> 1;

  std::optional<double> value = cursor.takeDecimal();
  if (!value)
    return std::nullopt;
  if (style == Style::F16)
    return sign | doubleToHalf(*value);
  if (style == Style::F32)
    return sign | std::bit_cast<uint32_t>(float(*value));
  auto bits = std::bit_cast<uint64_t>(*value);
  return uint32_t(bits) ? std::nullopt
                        : std::optional<uint32_t>(sign | bits >> 32);
}

std::optional<uint32_t> takeScoreboards(Cursor &cursor) {
  uint32_t set = 0;
  do {
    std::optional<uint32_t> index = cursor.takeInteger();
    if (!index || *index >= numScoreboards)
      return std::nullopt;
    set |= 1 << *index;
  } while (cursor.take(","));
  return set;
}

std::optional<uint32_t> takeImmediate(Cursor &cursor, Style style) {
  switch (style) {
  case Style::F16:
  case Style::F32:
  case Style::F64:
    return takeFloat(cursor, style);
  case Style::F16Pair: {
    std::optional<uint32_t> high = takeFloat(cursor, Style::F16), low;
    if (high && cursor.take(",") && (low = takeFloat(cursor, Style::F16)) &&
        (*high | *low) <= 0xffff)
      return *high << 16 | *low;
    return std::nullopt;
  }
  case Style::Scoreboard:
    return cursor.take("SB") ? cursor.takeInteger() : std::nullopt;
  case Style::ScoreboardSet: {
    std::optional<uint32_t> set;
    if (cursor.take("{") && (set = takeScoreboards(cursor)) && cursor.take("}"))
      return set;
    return std::nullopt;
  }
  default:
    return cursor.takeInteger();
  }
}

/// Reads c[bank][index+offset]; `index` is null where none is allowed.
std::optional<Operand> takeConstant(Cursor &cursor, Operand *index) {
  std::optional<uint32_t> bank, offset = 0;
  if (!cursor.take("c[") || !(bank = cursor.takeInteger()) || *bank > 255 ||
      !cursor.take("]") || !cursor.take("["))
    return std::nullopt;
  std::optional<Operand> reg = index ? takeRegister(cursor) : std::nullopt;
  if (reg)
    *index = *reg;
  if (!reg || cursor.take("+"))
    offset = cursor.takeInteger();
  if (!offset || int32_t(*offset) < -0x8000 || int32_t(*offset) > 0xffff ||
      !cursor.take("]"))
    return std::nullopt;
  return Operand::cbank(*bank, *offset & 0xffff);
}

void takeSwizzle(Cursor &cursor, Operand &operand) {
  for (unsigned i = 1; i < std::size(swizzleSuffixes); ++i)
    if (cursor.take(swizzleSuffixes[i]))
      operand.swizzle = Swizzle(i);
}

/// A register, a predicate or a constant, with its flags.
std::optional<Operand> takeDecorated(Cursor &cursor, bool inverts) {
  bool isNot = cursor.take("!"), neg = cursor.take(inverts ? "~" : "-");
  bool abs = cursor.take("|");
  std::optional<Operand> operand = takeRegister(cursor);
  if (!operand)
    operand = takeConstant(cursor, nullptr);
  if (!operand || (operand->isPredicate() ? neg : isNot))
    return std::nullopt;
  takeSwizzle(cursor, *operand);
  if (abs && !cursor.take("|"))
    return std::nullopt;
  operand->neg = neg || isNot;
  operand->abs = abs;
  operand->reuse = cursor.take(".reuse");
  takeSwizzle(cursor, *operand);
  return operand;
}

/// Reads an instruction as one row would have printed it.
class RowParser {
public:
  RowParser(const Row &row, std::string_view operands,
            const LabelResolver &labels)
      : row(row), cursor(operands), labels(labels), result{row.opcode} {
    for (const OperandSpec &spec : row.operands)
      result.operands.append(getDefault(spec.kind));
  }

  bool parseSuffixes(std::string_view suffixes);
  bool parseOperands();
  const Instruction &getResult() const { return result; }

private:
  static Operand getDefault(OperandKind kind) {
    Operand operand = Operand::of(kind, 0);
    if (operand.isRegister())
      operand.value = zeroRegister;
    else if (operand.isPredicate())
      operand.value = truePredicate;
    return operand;
  }

  /// These advance `index` to the last operand that they read.
  bool parseGroup(unsigned &index);
  bool parseAddress(unsigned &index);
  bool parseTerm(unsigned base, unsigned offset);
  std::optional<Operand> parseSingle(const OperandSpec &spec);

  const Row &row;
  Cursor cursor;
  const LabelResolver &labels;
  Instruction result;
};

bool RowParser::parseSuffixes(std::string_view suffixes) {
  auto take = [&](std::string_view text) {
    size_t end = text.size() + 1;
    if (text.empty() || suffixes.size() < end ||
        suffixes.substr(1, text.size()) != text ||
        (suffixes.size() > end && suffixes[end] != '.'))
      return false;
    suffixes.remove_prefix(end);
    return true;
  };
  // The aliases follow from the operands.
  if (row.opcode == Opcode::IMAD)
    (void)(take("MOV") || take("SHL") || take("IADD"));
  for (const Field &field : row.fields) {
    auto choice = std::ranges::find_if(field.choices, [&](const Choice &one) {
      return one.bits != field.fallback && take(one.getText());
    });
    if (choice != field.choices.end())
      result.modifiers.add(choice->mod);
    else if (!field.text.empty() && !take(field.text))
      return false;
  }
  return suffixes.empty();
}

bool RowParser::parseTerm(unsigned base, unsigned offset) {
  if (std::optional<uint32_t> value = cursor.takeInteger()) {
    // An address that is only an offset prints as unsigned.
    unsigned unused = 32 - row.operands[offset].size;
    if (result.operands[base].isZero() && *value <= ~0U >> unused)
      value = int32_t(*value << unused) >> unused;
    result.operands[offset].value = *value;
    return true;
  }
  std::optional<Operand> reg = takeRegister(cursor);
  if (!reg)
    return false;
  takeSwizzle(cursor, *reg);
  result.operands[reg->kind == OperandKind::UReg ? base + 1 : base] = *reg;
  if (cursor.take(".U32"))
    result.modifiers.add(Mod::Base32);
  else
    cursor.take(".64");
  return true;
}

bool RowParser::parseAddress(unsigned &index) {
  unsigned base = index;
  while (row.operands[index].place != Place::Offset)
    ++index;
  if (cursor.take("desc[")) {
    result.modifiers.add(Mod::Descriptor);
    if (!parseTerm(base, index) || !cursor.take("]"))
      return false;
  }
  if (!cursor.take("["))
    return false;
  do {
    if (!parseTerm(base, index))
      return false;
  } while (cursor.take("+"));
  return cursor.take("]");
}

std::optional<Operand> RowParser::parseSingle(const OperandSpec &spec) {
  std::optional<uint32_t> value;
  OperandKind kind = spec.kind;
  if (kind == OperandKind::Special) {
    if (std::optional<SpecialReg> reg = findSpecialReg(cursor.takeUntil(", ")))
      value = uint32_t(*reg);
  } else if (kind == OperandKind::Target) {
    if (!cursor.take("`("))
      value = cursor.takeInteger();
    else if (auto label = cursor.takeUntil(")"); labels && cursor.take(")"))
      value = labels(label);
  } else {
    Cursor start = cursor;
    if (std::optional<Operand> operand = takeDecorated(cursor, spec.inverts))
      return operand;
    cursor = start;
    kind = OperandKind::Imm;
    value = takeImmediate(cursor, getStyle(spec, result.modifiers));
  }
  return value ? std::optional(Operand::of(kind, *value)) : std::nullopt;
}

bool RowParser::parseGroup(unsigned &index) {
  const OperandSpec &spec = row.operands[index];
  if (!spec.prefix.empty() && !(cursor.take(spec.prefix) && cursor.take(",")))
    return false;
  if (spec.style == Style::Base)
    return parseAddress(index);
  Operand &slot = result.operands[index];
  if (spec.style == Style::LowWord) {
    std::optional<uint64_t> value = cursor.takeWideHex();
    slot.value = value.value_or(0);
    result.operands[++index].value = value.value_or(0) >> 32;
    return value.has_value();
  }
  std::optional<Operand> operand =
      spec.style == Style::Indexed
          ? takeConstant(cursor, &result.operands[++index])
          : parseSingle(spec);
  if (!operand || (spec.isOptional && operand->kind != spec.kind))
    return false;
  slot = *operand;
  return spec.postfix.empty() ||
         (cursor.take(",") && cursor.take(spec.postfix));
}

bool RowParser::parseOperands() {
  bool isFirst = true;
  for (unsigned position = 0; position < row.operands.size(); ++position) {
    unsigned first = getPrintedOperand(row, position), last = first;
    const OperandSpec &spec = row.operands[first];
    Cursor start = cursor;
    if ((isFirst || spec.isAttached || cursor.take(",")) && parseGroup(last))
      isFirst = false;
    else if (spec.isOptional)
      cursor = start;
    else
      return false;
    position += last - first;
  }
  return cursor.atEnd();
}

bool parseControlField(Cursor &cursor, Control &control) {
  auto takeNumber = [&](uint8_t &field, uint32_t limit) {
    std::optional<uint32_t> value = cursor.takeInteger();
    field = value.value_or(0);
    return value && *value < limit;
  };
  if (cursor.take("stall="))
    return takeNumber(control.stall, 16);
  if (cursor.take("write="))
    return takeNumber(control.writeScoreboard, numScoreboards);
  if (cursor.take("read="))
    return takeNumber(control.readScoreboard, numScoreboards);
  if (cursor.take("wait="))
    return (control.waitMask = takeScoreboards(cursor).value_or(0));
  control.yield = true;
  return cursor.take("yield");
}

Result<Control> parseControl(Cursor cursor) {
  Control control;
  bool isValid = true;
  if (cursor.take("{"))
    while (isValid && !cursor.take("}"))
      isValid = parseControlField(cursor, control);
  if (!isValid || !cursor.atEnd())
    return inputFailure("expected control fields such as "
                        "'{stall=2 yield write=0 read=1 wait=2,3}'");
  return control;
}

} // namespace

Result<Instruction> parseInstruction(const Chip &chip, std::string_view text,
                                     const LabelResolver &labels) {
  Cursor cursor(text);
  std::optional<Operand> guard = Operand::pt();
  if (cursor.take("@"))
    guard = takeDecorated(cursor, /*inverts=*/false);
  if (!guard || !guard->isPredicate())
    return inputFailure("expected a predicate after '@'");
  std::string name(cursor.takeUntil(" \t;"));
  std::string_view operands = cursor.takeUntil(";");
  cursor.take(";");
  std::optional<Operand> descriptor;
  if (cursor.take("desc[") &&
      !((descriptor = takeRegister(cursor)) && cursor.take("]")))
    return inputFailure("expected a descriptor such as 'desc[UR4]'");
  Result<Control> control = parseControl(cursor);
  CORAL_TRY(control);

  std::string_view mnemonic = std::string_view(name).substr(0, name.find('.'));
  bool isKnown = false;
  for (const Row &row : getRows(chip)) {
    if (row.mnemonic != mnemonic)
      continue;
    RowParser parser(row, operands, labels);
    if (!parser.parseSuffixes(std::string_view(name).substr(mnemonic.size())))
      continue;
    isKnown = true;
    if (!parser.parseOperands())
      continue;
    Instruction result = parser.getResult();
    if (descriptor.has_value() != row.hidesDescriptor)
      continue;
    if (descriptor) {
      result.modifiers.add(Mod::Descriptor);
      result.operands[row.properties.numResults + 1] = *descriptor;
    }
    result.guard = *guard;
    result.control = *control;
    if (isEncodable(chip, result.opcode, result.modifiers, result.operands))
      return result;
  }
  if (!isKnown)
    return inputFailure("unknown instruction '" + name + "'");
  return inputFailure("no form of '" + name + "' takes the operands '" +
                      std::string(operands) + "'");
}

} // namespace coral::isa
