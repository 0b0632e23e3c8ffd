//===- TableBuilder.h - The vocabulary of the instruction table -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_ISA_TABLEBUILDER_H
#define CORAL_LIB_ISA_TABLEBUILDER_H

#include "Table.h"

namespace coral::isa::table {

/// An OperandSpec under construction.
struct Spec : OperandSpec {
  constexpr Spec(OperandKind kind, unsigned position, unsigned size,
                 Place place = Place::Plain)
      : OperandSpec{kind, place, uint8_t(position), uint8_t(size)} {}

  template <typename T, typename U>
  constexpr Spec with(T OperandSpec::*member, U value) const {
    Spec copy = *this;
    copy.*member = T(value);
    return copy;
  }

  constexpr Spec at(unsigned bit) const { return with(&Spec::position, bit); }
  constexpr Spec neg(unsigned bit) const { return with(&Spec::negBit, bit); }
  constexpr Spec abs(unsigned bit) const { return with(&Spec::absBit, bit); }
  constexpr Spec inverting() const { return with(&Spec::inverts, true); }
  constexpr Spec sized(Width rule) const { return with(&Spec::width, rule); }
  constexpr Spec pair() const { return sized(Width::Two); }
  constexpr Spec as(Style how) const { return with(&Spec::style, how); }
  constexpr Spec optional(bool is = true) const {
    return with(&Spec::isOptional, is);
  }
  constexpr Spec attached() const { return with(&Spec::isAttached, true); }
  constexpr Spec reused(uint8_t slot) const {
    return with(&Spec::reuseSlot, slot);
  }
  constexpr Spec after(std::string_view text) const {
    return with(&Spec::prefix, text);
  }
  constexpr Spec before(std::string_view text) const {
    return with(&Spec::postfix, text);
  }
  constexpr Spec swizzled(Swizzles set, unsigned bit) const {
    return with(&Spec::swizzles, set).with(&Spec::swizzleBit, bit);
  }
};

constexpr Spec reg(unsigned bit) { return {OperandKind::Reg, bit, 8}; }
constexpr Spec ureg(unsigned bit) { return {OperandKind::UReg, bit, 6}; }
constexpr Spec pred(unsigned bit) { return {OperandKind::Pred, bit, 3}; }
constexpr Spec upred(unsigned bit) { return {OperandKind::UPred, bit, 3}; }
constexpr Spec imm(unsigned bit, unsigned size) {
  return {OperandKind::Imm, bit, size};
}
constexpr Spec offset(unsigned bit, unsigned size) {
  return {OperandKind::Imm, bit, size, Place::Offset};
}

/// A modifier and its number in a field. By default they count up.
struct Option {
  constexpr Option(Mod mod) : mod(mod) {}
  constexpr Option(Mod mod, unsigned value, std::string_view text = {})
      : mod(mod), value(value), text(text) {}

  Mod mod;
  std::optional<unsigned> value;
  std::string_view text;
};

/// Exactly one of the modifiers.
Field oneOf(unsigned position, std::initializer_list<Option> options);
/// At most one of the modifiers; without one the field holds `fallback`.
Field atMostOne(unsigned position, unsigned fallback,
                std::initializer_list<Option> options);
inline Field flag(Mod mod, unsigned position) {
  return atMostOne(position, 0, {{mod, 1}});
}
/// A modifier that selects the row and has no bits of its own.
inline Field required(Mod mod) { return oneOf(0, {mod}); }
/// A modifier that may be given, and changes nothing.
inline Field implied(Mod mod) { return atMostOne(0, 0, {mod}); }
/// A suffix that is always printed, and the bits that it stands for.
Field text(std::string_view suffix, Bits bits = 0);

/// A field that prints `suffix` when no choice is made.
Field withDefault(Field field, std::string_view suffix);

using Specs = std::initializer_list<Spec>;

/// A Row under construction.
class RowRef {
public:
  explicit RowRef(Row &row) : row(row) {}

  /// Both append, so a row may be put together from parts.
  RowRef results(Specs specs);
  RowRef sources(Specs specs);
  RowRef suffixes(std::initializer_list<Field> fields);

  RowRef fixed(Bits bits);
  /// By default a row takes every form for which it has the operands.
  RowRef without(std::initializer_list<Form> forms);
  RowRef when(Constraint constraint);
  RowRef commutes(std::initializer_list<std::pair<uint8_t, uint8_t>> pairs);
  RowRef predicateFirst();
  /// The row exists only if the condition holds.
  RowRef only(bool condition);
  RowRef named(std::string_view mnemonic);
  RowRef hidingDescriptor(bool hides);
  RowRef is(bool Properties::*property);
  RowRef reads(MemorySpace space);
  RowRef writes(MemorySpace space);
  RowRef updates(MemorySpace space) { return reads(space).writes(space); }

private:
  Row &row;
};

class Builder {
public:
  explicit Builder(const Chip &chip) : sm(chip.sm), chip(chip) {
    rows.reserve(320);
  }

  const unsigned sm;

  /// `code` is the low bits of the word, without the form if the row has one.
  RowRef add(Opcode opcode, std::string_view name, Pipe pipe, unsigned code);
  /// Derives the uniform twin of the last row.
  RowRef addTwin(Opcode opcode, std::string_view name, unsigned code);
  /// The same, but getUniformTwin does not tell of it.
  RowRef addUniform(Opcode opcode, std::string_view name, unsigned code);
  /// Names a twin of the last row that has a row of its own.
  void setTwin(Opcode opcode) { rows.back().uniformTwin = opcode; }

  /// Fits all rows to the chip's uniform registers and constant operands.
  std::vector<Row> finish();

private:
  const Chip &chip;
  std::vector<Row> rows;
};

} // namespace coral::isa::table

#endif // CORAL_LIB_ISA_TABLEBUILDER_H
