//===- TableBuilder.cpp - Builds and indexes the table --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TableBuilder.h"

#include <algorithm>

namespace coral::isa {
namespace table {

Field oneOf(unsigned position, std::initializer_list<Option> options) {
  Field field;
  field.choices.reserve(options.size());
  unsigned next = 0;
  for (const Option &option : options) {
    unsigned value = option.value.value_or(next);
    next = value + 1;
    field.choices.push_back({option.mod, bitsAt(position, value), option.text});
    field.mods.add(option.mod);
    field.mask |= bitsAt(position, value);
  }
  return field;
}

Field atMostOne(unsigned position, unsigned fallback,
                std::initializer_list<Option> options) {
  Field field = oneOf(position, options);
  field.fallback = bitsAt(position, fallback);
  field.mask |= *field.fallback;
  return field;
}

Field text(std::string_view suffix, Bits bits) {
  return {.fallback = bits, .text = suffix, .mask = bits};
}

static uint8_t setOf(std::initializer_list<Form> forms) {
  uint8_t set = 0;
  for (Form form : forms)
    set |= 1 << form;
  return set;
}

RowRef RowRef::results(Specs specs) {
  row.properties.numResults += specs.size();
  return sources(specs);
}

RowRef RowRef::sources(Specs specs) {
  row.operands.insert(row.operands.end(), specs.begin(), specs.end());
  row.properties.numOperands = row.operands.size();
  for (const Spec &spec : specs) {
    if (spec.place == Place::B)
      row.forms |= setOf({RegReg, ImmReg, ConstReg, URegReg});
    else if (spec.place == Place::C)
      row.forms |= setOf({RegReg, RegImm, RegConst, RegUReg});
  }
  return *this;
}

RowRef RowRef::suffixes(std::initializer_list<Field> fields) {
  row.fields.insert(row.fields.end(), fields.begin(), fields.end());
  return *this;
}

RowRef RowRef::fixed(Bits bits) {
  row.bits |= bits;
  return *this;
}

RowRef RowRef::without(std::initializer_list<Form> forms) {
  row.forms &= ~setOf(forms);
  return *this;
}

RowRef RowRef::when(Constraint constraint) {
  row.constraint = constraint;
  return *this;
}

RowRef
RowRef::commutes(std::initializer_list<std::pair<uint8_t, uint8_t>> pairs) {
  row.commutable = pairs;
  return *this;
}

RowRef RowRef::predicateFirst() {
  row.printsPredicateFirst = true;
  return *this;
}

RowRef RowRef::is(bool Properties::*property) {
  row.properties.*property = true;
  return *this;
}

RowRef RowRef::reads(MemorySpace space) {
  row.properties.space = space;
  return is(&Properties::reads);
}

RowRef RowRef::writes(MemorySpace space) {
  row.properties.space = space;
  return is(&Properties::writes);
}

RowRef Builder::add(Opcode opcode, std::string_view name, Pipe pipe,
                    unsigned code) {
  // A further row of an opcode goes right after those that it has.
  auto last =
      std::ranges::find(rows.rbegin(), rows.rend(), opcode, &Row::opcode);
  auto place = last == rows.rend() ? rows.end() : last.base();
  return RowRef(*rows.insert(place, Row{opcode, {name, pipe}, code}));
}

RowRef Builder::addTwin(Opcode opcode, std::string_view name, unsigned code) {
  Row twin = rows.back();
  setTwin(opcode);
  twin.opcode = opcode;
  twin.properties.name = name;
  twin.properties.pipe = Pipe::Uniform;
  twin.properties.isUniform = true;
  twin.bits = (twin.bits & ~Bits(0xfff)) | code;
  if (twin.forms)
    twin.bits |= bitsAt(uniformBit);
  // An unused C holds RZ, whose field is two bits wider than URZ's.
  if (extract(twin.bits, 64, 8) == zeroRegister)
    twin.bits &= ~bitsAt(70, 3);
  twin.forms &= setOf({RegReg, RegImm, ImmReg});
  for (OperandSpec &spec : twin.operands) {
    spec.reuseSlot.reset();
    if (spec.kind == OperandKind::Pred) {
      spec.kind = OperandKind::UPred;
    } else if (spec.kind == OperandKind::Reg) {
      spec.kind = OperandKind::UReg;
      spec.size = ureg(0).size;
    }
    if (spec.prefix == "PR")
      spec.prefix = "UPR";
  }
  return RowRef(rows.emplace_back(std::move(twin)));
}

} // namespace table

namespace {
struct Index {
  std::vector<Row> rows = buildRows();
  std::array<std::span<const Row>, numOpcodes> byOpcode;
  std::array<std::vector<const Row *>, 1 << keyBits> byKey;

  Index() {
    for (const Row &row : rows) {
      std::span<const Row> &span = byOpcode[unsigned(row.opcode)];
      span = {span.empty() ? &row : span.data(), span.size() + 1};
      byKey[extract(row.bits, 0, keyBits)].push_back(&row);
    }
  }
};
} // namespace

static const Index &getIndex() {
  static const Index index;
  return index;
}

std::span<const Row> getRows() { return getIndex().rows; }

std::span<const Row> getRows(Opcode opcode) {
  return getIndex().byOpcode[unsigned(opcode)];
}

std::span<const Row *const> getRowsWithKey(unsigned key) {
  return getIndex().byKey[key];
}

} // namespace coral::isa
