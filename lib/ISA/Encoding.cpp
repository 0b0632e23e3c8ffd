//===- Encoding.cpp - Instructions to bits and back -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/ISA/Encoding.h"
#include "Table.h"
#include "coral/ISA/Chip.h"
#include "coral/ISA/Syntax.h"

#include <algorithm>
#include <cstring>

namespace coral::isa {
namespace {

using Operands = std::span<const Operand>;

constexpr OperandSpec guardSpec{
    .kind = OperandKind::Pred, .position = 12, .size = 3, .negBit = 15};

// The control fields.
constexpr unsigned stallPosition = 105, stayBit = 109;
constexpr unsigned writeScoreboardPosition = 110, readScoreboardPosition = 113;
constexpr unsigned waitPosition = 116, reusePosition = 122;

constexpr unsigned constantBankPosition = 54;

int64_t signExtend(uint64_t value, unsigned width) {
  return int64_t(value << (64 - width)) >> (64 - width);
}

/// The kind of B or C in a form, or nothing if it is a plain register.
std::optional<OperandKind> getSpecialKind(Place place, unsigned form) {
  bool isB = place == Place::B;
  if (form == (isB ? ImmReg : RegImm))
    return OperandKind::Imm;
  if (form == (isB ? ConstReg : RegConst))
    return OperandKind::CBank;
  if (form == (isB ? URegReg : RegUReg))
    return OperandKind::UReg;
  return std::nullopt;
}

bool isFlexible(const OperandSpec &spec) {
  return spec.place == Place::B || spec.place == Place::C;
}

/// Zero for a row without forms, and nothing if the row lacks this form.
std::optional<unsigned> getForm(const Row &row, Operands operands) {
  if (!row.forms)
    return 0;
  unsigned result = RegReg;
  for (unsigned i = 0; i < operands.size(); ++i) {
    const OperandSpec &spec = row.operands[i];
    if (!isFlexible(spec) || operands[i].kind == spec.kind)
      continue;
    for (unsigned form = RegImm; form <= RegUReg; ++form)
      if (getSpecialKind(spec.place, form) == operands[i].kind)
        result = form;
  }
  return row.forms >> result & 1 ? std::optional(result) : std::nullopt;
}

/// Moves a spec's flags to the bits that another one has for them.
void moveFlags(OperandSpec &spec, uint8_t neg, uint8_t abs, uint8_t swizzle) {
  spec.negBit = spec.negBit ? neg : 0;
  spec.absBit = spec.absBit ? abs : 0;
  spec.swizzleBit = spec.swizzleBit ? swizzle : 0;
}

/// Where an operand lies in one form. Whichever of B and C is not a register
/// takes bits 32 to 63, and B then takes the place of C.
OperandSpec locate(const Row &row, unsigned index, unsigned form) {
  OperandSpec spec = row.operands[index];
  if (!isFlexible(spec))
    return spec;
  if (std::optional<OperandKind> kind = getSpecialKind(spec.place, form)) {
    spec.kind = *kind;
    spec.position = *kind == OperandKind::CBank ? constantOffsetPosition : 32;
    spec.reuseSlot.reset();
    if (*kind == OperandKind::Imm) {
      spec.size = 32;
      moveFlags(spec, 0, 0, 0);
    } else {
      spec.size = row.uniformRegisterBits;
      moveFlags(spec, 63, 62, 60);
    }
  } else if (getSpecialKind(Place::C, form)) {
    const OperandSpec &c = row.operands[index + 1];
    spec.position = c.position;
    moveFlags(spec, c.negBit ? c.negBit : spec.displacedNegBit, c.absBit,
              c.swizzleBit);
  }
  return spec;
}

/// Builds a word from one row. Each step returns false if its part does not
/// fit.
class Encoder {
public:
  /// Without an address, the encoder only tests whether the row could fit once
  /// registers are allocated and code is laid out.
  Encoder(const Row &row, Modifiers modifiers, std::optional<uint32_t> address)
      : row(row), modifiers(modifiers), address(address), word(row.bits) {}

  bool addBody(Operands operands);
  bool addGuard(Operand guard);
  bool addControl(const Control &control);
  Bits getWord() const { return word; }

private:
  bool add(unsigned position, unsigned size, uint64_t value) {
    word |= bitsAt(position, value);
    return value <= lowMask(size);
  }
  bool addSigned(unsigned position, unsigned size, int64_t value) {
    word |= bitsAt(position, value & lowMask(size));
    return signExtend(value, size) == value;
  }
  bool addFlag(unsigned bit, bool isSet) {
    return !isSet || (bit && add(bit, 1, 1));
  }

  bool addModifiers();
  bool addOperand(const OperandSpec &spec, const Operand &operand);
  bool addValue(const OperandSpec &spec, const Operand &operand);
  bool addConstant(const OperandSpec &spec, const Operand &operand);
  bool addDistance(const OperandSpec &spec, const Operand &operand);

  const Row &row;
  Modifiers modifiers;
  std::optional<uint32_t> address;
  Bits word;
};

bool Encoder::addModifiers() {
  Modifiers left = modifiers;
  for (const Field &field : row.fields) {
    if (!left.hasAny(field.mods)) {
      if (!field.fallback)
        return false;
      word |= *field.fallback;
      continue;
    }
    auto choice = std::ranges::find_if(
        field.choices, [&](const Choice &one) { return left.has(one.mod); });
    word |= choice->bits;
    left.remove(choice->mod);
  }
  return left.empty();
}

bool Encoder::addConstant(const OperandSpec &spec, const Operand &operand) {
  // An index may make up for a misaligned offset.
  if (spec.style != Style::Indexed &&
      operand.value % (4 * getWidth(spec, modifiers)))
    return false;
  return add(spec.position, 16, operand.value) &&
         add(constantBankPosition, 5, operand.bank) &&
         operand.bank < numConstantBanks;
}

bool Encoder::addDistance(const OperandSpec &spec, const Operand &operand) {
  if (!address)
    return true;
  int64_t bytes = int32_t(operand.value);
  if (operand.kind == OperandKind::Target)
    bytes -= int64_t(*address) + instructionBytes;
  if (bytes % instructionBytes)
    return false;
  int64_t words = bytes / 4;
  if (spec.size)
    return addSigned(spec.position, spec.size, words);
  return add(16, 8, words & 255) && addSigned(34, 48, words >> 8);
}

bool Encoder::addValue(const OperandSpec &spec, const Operand &operand) {
  if (spec.place == Place::Absent)
    return operand.isZero();
  if (spec.place == Place::Offset)
    return addSigned(spec.position, spec.size, int32_t(operand.value));
  if (spec.place == Place::Reversed)
    return add(spec.position, spec.size, operand.value ^ lowMask(spec.size));
  if (spec.place == Place::SplitTable)
    return add(spec.position, 3, operand.value & 7) &&
           add(spec.position + 8, 5, operand.value >> 3);
  if (spec.place == Place::Branch || operand.kind == OperandKind::Target)
    return addDistance(spec, operand);
  if (operand.kind == OperandKind::CBank)
    return addConstant(spec, operand);
  if (operand.kind == OperandKind::Imm)
    return add(spec.position, spec.size, operand.value) &&
           (getStyle(spec, modifiers) != Style::F16 || operand.value <= 0xffff);
  if (!address)
    return true;
  if (operand.isZero())
    return add(spec.position, spec.size, lowMask(spec.size));
  return add(spec.position, spec.size, operand.value) &&
         !(operand.isRegister() && operand.value == lowMask(spec.size));
}

bool Encoder::addOperand(const OperandSpec &spec, const Operand &operand) {
  if (operand.kind != spec.kind)
    return false;
  if (operand.swizzle != Swizzle::None) {
    std::span<const Swizzle> swizzles = getSwizzles(spec, modifiers);
    auto found = std::ranges::find(swizzles, operand.swizzle);
    if (found == swizzles.end())
      return false;
    add(spec.swizzleBit, 2, found - swizzles.begin());
  }
  return addValue(spec, operand) && addFlag(spec.negBit, operand.neg) &&
         addFlag(spec.absBit, operand.abs) &&
         addFlag(spec.reuseSlot ? reusePosition + *spec.reuseSlot : 0,
                 operand.reuse);
}

bool Encoder::addBody(Operands operands) {
  if (operands.size() != row.operands.size())
    return false;
  std::optional<unsigned> form = getForm(row, operands);
  if (!form || !addModifiers())
    return false;
  add(formPosition, 3, *form);
  addFlag(uniformBit, *form == URegReg || *form == RegUReg);
  for (unsigned i = 0; i < operands.size(); ++i)
    if (!addOperand(locate(row, i, *form), operands[i]))
      return false;
  return !row.constraint || row.constraint(modifiers, operands);
}

bool Encoder::addGuard(Operand guard) {
  OperandSpec spec = guardSpec;
  if (guard.value == truePredicate && guard.isPredicate())
    spec.kind = guard.kind;
  else if (row.properties.isUniform)
    spec.kind = OperandKind::UPred;
  return addOperand(spec, guard);
}

bool Encoder::addControl(const Control &control) {
  return add(stallPosition, 4, control.stall) &&
         addFlag(stayBit, !control.yield) &&
         add(writeScoreboardPosition, 3, control.writeScoreboard) &&
         add(readScoreboardPosition, 3, control.readScoreboard) &&
         add(waitPosition, numScoreboards, control.waitMask);
}

std::optional<Bits> encodeWith(const Row &row, const Instruction &instruction,
                               uint32_t address) {
  Encoder encoder(row, instruction.modifiers, address);
  if (encoder.addBody(instruction.operands) &&
      encoder.addGuard(instruction.guard) &&
      encoder.addControl(instruction.control))
    return encoder.getWord();
  return std::nullopt;
}

uint32_t decodeValue(const OperandSpec &spec, Bits word, uint32_t address) {
  uint64_t field = extract(word, spec.position, spec.size);
  uint32_t origin =
      spec.kind == OperandKind::Target ? address + instructionBytes : 0;
  switch (spec.place) {
  case Place::Absent:
    return zeroRegister;
  case Place::Offset:
    return signExtend(field, spec.size);
  case Place::Reversed:
    return field ^ lowMask(spec.size);
  case Place::SplitTable:
    return (field & 7) | extract(word, spec.position + 8, 5) << 3;
  case Place::Branch:
    if (spec.size)
      return origin + 4 * field;
    return origin + 4 * (extract(word, 16, 8) | extract(word, 34, 48) << 8);
  default:
    break;
  }
  if (spec.kind == OperandKind::Target)
    return origin + 4 * field;
  if (spec.kind == OperandKind::CBank)
    return extract(word, spec.position, 16);
  if (spec.kind == OperandKind::UReg && field == lowMask(spec.size))
    return zeroRegister;
  return field;
}

Operand decodeOperand(const OperandSpec &spec, Modifiers modifiers, Bits word,
                      uint32_t address) {
  Operand operand = Operand::of(spec.kind, decodeValue(spec, word, address));
  if (spec.kind == OperandKind::CBank)
    operand.bank = extract(word, constantBankPosition, 5);
  operand.neg = spec.negBit && extract(word, spec.negBit, 1);
  operand.abs = spec.absBit && extract(word, spec.absBit, 1);
  operand.reuse =
      spec.reuseSlot && extract(word, reusePosition + *spec.reuseSlot, 1);
  std::span<const Swizzle> swizzles = getSwizzles(spec, modifiers);
  operand.swizzle =
      swizzles[extract(word, spec.swizzleBit, 2) % swizzles.size()];
  return operand;
}

Modifiers decodeModifiers(const Row &row, Bits word) {
  Modifiers modifiers;
  for (const Field &field : row.fields)
    for (const Choice &choice : field.choices)
      if ((word & field.mask) == choice.bits && choice.bits != field.fallback)
        modifiers.add(choice.mod);
  return modifiers;
}

Control decodeControl(Bits word) {
  return {uint8_t(extract(word, stallPosition, 4)), !extract(word, stayBit, 1),
          uint8_t(extract(word, writeScoreboardPosition, 3)),
          uint8_t(extract(word, readScoreboardPosition, 3)),
          uint8_t(extract(word, waitPosition, numScoreboards))};
}

/// Reads the word as if it belonged to the row.
Instruction decodeWith(const Row &row, Bits word, uint32_t address) {
  Instruction result{row.opcode, decodeModifiers(row, word)};
  result.guard = decodeOperand(guardSpec, {}, word, address);
  if (row.properties.isUniform && !result.guard.isTrue())
    result.guard.kind = OperandKind::UPred;
  unsigned form = extract(word, formPosition, 3);
  for (unsigned i = 0; i < row.operands.size(); ++i)
    result.operands.append(
        decodeOperand(locate(row, i, form), result.modifiers, word, address));
  result.control = decodeControl(word);
  return result;
}

} // namespace

const Row *findRow(const Chip &chip, Opcode opcode, Modifiers modifiers,
                   Operands operands) {
  for (const Row &row : getRows(chip, opcode))
    if (Encoder(row, modifiers, std::nullopt).addBody(operands))
      return &row;
  return nullptr;
}

Word Word::load(std::span<const uint8_t> code, size_t offset) {
  Word word;
  std::memcpy(&word, code.data() + offset, instructionBytes);
  return word;
}

void Word::appendTo(std::vector<uint8_t> &code) const {
  const auto *bytes = reinterpret_cast<const uint8_t *>(this);
  code.insert(code.end(), bytes, bytes + instructionBytes);
}

Result<Word> encode(const Chip &chip, const Instruction &instruction,
                    uint32_t address) {
  for (const Row &row : getRows(chip, instruction.opcode))
    if (std::optional<Bits> word = encodeWith(row, instruction, address))
      return Word{uint64_t(*word), uint64_t(*word >> 64)};
  return inputFailure(std::string(chip.name) + " has no encoding for '" +
                      print(chip, instruction) + "' " +
                      print(instruction.control));
}

Result<std::vector<uint8_t>> encode(const Chip &chip,
                                    std::span<const Instruction> code) {
  std::vector<uint8_t> bytes;
  bytes.reserve(code.size() * instructionBytes);
  for (const Instruction &instruction : code) {
    Result<Word> word = encode(chip, instruction, bytes.size());
    CORAL_TRY(word);
    word->appendTo(bytes);
  }
  return bytes;
}

std::optional<Instruction> decode(const Chip &chip, Word word,
                                  uint32_t address) {
  Bits bits = bitsAt(64, word.high) | word.low;
  unsigned form = extract(bits, formPosition, 3);
  for (const Row *row : getRowsWithKey(chip, extract(bits, 0, keyBits))) {
    if ((bits & row->bits) != row->bits ||
        (row->forms && !(row->forms >> form & 1)))
      continue;
    // Encoding it again proves that the row accounts for every bit.
    Instruction instruction = decodeWith(*row, bits, address);
    if (encodeWith(*row, instruction, address) == bits)
      return instruction;
  }
  return std::nullopt;
}

} // namespace coral::isa
