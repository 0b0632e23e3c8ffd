//===- Table.h - The shape of the instruction table -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A row describes one layout of one opcode: its bits, its suffixes in the order
// in which they print, and where each operand lies. The encoder, the decoder,
// the printer, the parser and the compiler's queries all read these rows.

#ifndef CORAL_LIB_ISA_TABLE_H
#define CORAL_LIB_ISA_TABLE_H

#include "coral/ISA/Chip.h"

#include <vector>

namespace coral::isa {

using Bits = unsigned __int128;

constexpr Bits bitsAt(unsigned position, uint64_t value = 1) {
  return Bits(value) << position;
}
constexpr uint64_t lowMask(unsigned width) {
  return (uint64_t(1) << width) - 1;
}
constexpr uint64_t extract(Bits word, unsigned position, unsigned width) {
  return uint64_t(word >> position) & lowMask(width);
}

struct Choice {
  Mod mod;
  Bits bits = 0;
  /// Replaces the modifier's usual spelling.
  std::string_view text;

  std::string_view getText() const {
    return text.empty() ? getSpelling(mod) : text;
  }
};

/// One place among a mnemonic's suffixes: a choice of modifiers, or fixed text.
struct Field {
  std::vector<Choice> choices;
  /// The bits when no choice is made. A choice with these bits is not printed.
  std::optional<Bits> fallback;
  /// Printed when no choice is.
  std::string_view text;
  /// The union of the choices.
  Modifiers mods;
  Bits mask = 0;
};

/// Where an operand lies in the word.
enum class Place : uint8_t {
  Plain, ///< At `position`.
  B,     ///< The two sources whose kinds choose the form in bits 9 to 11.
  C,
  Absent,     ///< Must be RZ or URZ, and takes no bits.
  Offset,     ///< A signed number at `position`.
  Branch,     ///< A distance: at `position`, or without a size in two parts.
  Reversed,   ///< The complement of the number, at `position`.
  SplitTable, ///< Three bits at `position`, and five a byte further on.
};

/// How the number of words in an operand follows from the modifiers.
enum class Width : uint8_t {
  One,
  Two,
  ByType,
  BySourceType,
  ByAddressMode,
  PairUnlessB32
};

/// How an immediate, or a group of operands, is written.
enum class Style : uint8_t {
  Unsigned,
  Signed,
  F32,
  F64,
  F16,
  F16Pair,
  BySourceType,
  ByFunction, ///< MUFU's source.
  Base,       ///< Starts an address, which runs to the next Place::Offset.
  Indexed,    ///< A constant, whose index register follows.
  LowWord,    ///< The high word of a 64-bit number follows.
  Scoreboard,
  ScoreboardSet,
};

enum class Swizzles : uint8_t { None, Pair, PairOrF32, Narrow, Byte, Scale };

struct OperandSpec {
  OperandKind kind = OperandKind::Reg;
  Place place = Place::Plain;
  uint8_t position = 0;
  uint8_t size = 0;
  /// Bit positions, or zero. Those of B and C hold while the operand is at
  /// `position`.
  uint8_t negBit = 0;
  uint8_t absBit = 0;
  uint8_t swizzleBit = 0;
  /// B takes the flags of C along with its place. This serves if C has none.
  uint8_t displacedNegBit = 0;
  Swizzles swizzles = Swizzles::None;
  Width width = Width::One;
  Style style = Style::Unsigned;
  /// Negation prints as '~'.
  bool inverts = false;
  /// Not printed while it is RZ or PT.
  bool isOptional = false;
  /// Follows the previous operand without a comma.
  bool isAttached = false;
  /// Text that is printed as an operand of its own before this one, and after
  /// it.
  std::string_view prefix;
  std::string_view postfix;
  std::optional<uint8_t> reuseSlot;
};

/// The kinds of B and C, numbered as bits 9 to 11 hold them.
enum Form : uint8_t {
  RegReg = 1,
  RegImm,
  RegConst,
  ImmReg,
  ConstReg,
  URegReg,
  RegUReg,
};

constexpr unsigned formPosition = 9;
constexpr unsigned constantOffsetPosition = 38;
/// Set where a uniform register is an operand.
constexpr unsigned uniformBit = 91;
/// Bits that identify an operation before its form is known.
constexpr unsigned keyBits = 9;

using Constraint = bool (*)(Modifiers, std::span<const Operand>);

struct Row {
  Opcode opcode;
  Properties properties;
  Bits bits = 0;
  std::vector<Field> fields;
  std::vector<OperandSpec> operands;
  /// A set of Forms; empty if the row has neither B nor C.
  uint8_t forms = 0;
  /// The second result prints before the first.
  bool printsPredicateFirst = false;
  /// What the fields and operands alone do not rule out.
  Constraint constraint = nullptr;
  std::vector<std::pair<uint8_t, uint8_t>> commutable;
  std::optional<Opcode> uniformTwin;

  std::string_view mnemonic;
  /// A row that the chip lacks still gives its opcode's properties.
  bool exists = true;
  /// nvdisasm does not print the memory descriptor.
  bool hidesDescriptor = false;
  uint8_t uniformRegisterBits = 6;
};

/// One chip's rows. Those of an opcode are adjacent, and the first that fits an
/// instruction encodes it.
std::vector<Row> buildRows(const Chip &chip);

/// The rows that exist.
std::span<const Row> getRows(const Chip &chip);
std::span<const Row> getRows(const Chip &chip, Opcode opcode);
std::span<const Row *const> getRowsWithKey(const Chip &chip, unsigned key);

/// The rows of an opcode agree, on all chips, on all that does not concern bits
/// or spelling.
const Row &getModelRow(Opcode opcode);

/// The first row that fits, whatever the numbers of the registers.
const Row *findRow(const Chip &chip, Opcode opcode, Modifiers modifiers,
                   std::span<const Operand> operands);

unsigned getWidth(const OperandSpec &spec, Modifiers modifiers);

/// The swizzle that each value of the two-bit field stands for.
std::span<const Swizzle> getSwizzles(const OperandSpec &spec, Modifiers mods);

/// Resolves the styles that depend on modifiers.
Style getStyle(const OperandSpec &spec, Modifiers modifiers);

/// The operand that is printed at a position.
inline unsigned getPrintedOperand(const Row &row, unsigned position) {
  return row.printsPredicateFirst && position < 2 ? 1 - position : position;
}

} // namespace coral::isa

#endif // CORAL_LIB_ISA_TABLE_H
