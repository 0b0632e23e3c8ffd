//===- TableBuilder.cpp - Builds and indexes the table --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TableBuilder.h"

#include <algorithm>
#include <atomic>
#include <mutex>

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

Field withDefault(Field field, std::string_view suffix) {
  field.text = suffix;
  return field;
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

RowRef RowRef::only(bool condition) {
  row.exists &= condition;
  return *this;
}

RowRef RowRef::named(std::string_view mnemonic) {
  row.mnemonic = mnemonic;
  return *this;
}

RowRef RowRef::hidingDescriptor(bool hides) {
  row.hidesDescriptor = hides;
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

static std::string_view getMnemonic(std::string_view name) {
  return name.substr(0, name.find('_'));
}

RowRef Builder::add(Opcode opcode, std::string_view name, Pipe pipe,
                    unsigned code) {
  // A further row of an opcode goes right after those that it has.
  auto last =
      std::ranges::find(rows.rbegin(), rows.rend(), opcode, &Row::opcode);
  auto place = last == rows.rend() ? rows.end() : last.base();
  return RowRef(*rows.insert(place, Row{opcode, {name, pipe}, code}))
      .named(getMnemonic(name));
}

RowRef Builder::addTwin(Opcode opcode, std::string_view name, unsigned code) {
  setTwin(opcode);
  return addUniform(opcode, name, code);
}

RowRef Builder::addUniform(Opcode opcode, std::string_view name,
                           unsigned code) {
  Row twin = rows.back();
  twin.uniformTwin.reset();
  twin.mnemonic = getMnemonic(name);
  twin.opcode = opcode;
  twin.properties.name = name;
  twin.properties.pipe = Pipe::Uniform;
  twin.properties.isUniform = true;
  twin.bits = (twin.bits & ~Bits(0xfff)) | code;
  if (twin.forms)
    twin.bits |= bitsAt(uniformBit);
  // An unused C holds RZ, whose field is two bits wider than a narrow URZ's.
  if (chip.uniformRegisters <= lowMask(ureg(0).size) &&
      extract(twin.bits, 64, 8) == zeroRegister)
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

static bool needsUniformRegisters(const Row &row) {
  return std::ranges::any_of(row.operands, [](const OperandSpec &spec) {
    return spec.place != Place::Absent &&
           (spec.kind == OperandKind::UReg || spec.kind == OperandKind::UPred);
  });
}

std::vector<Row> Builder::finish() {
  for (Row &row : rows) {
    if (!chip.hasConstantOperands)
      RowRef(row).without({RegConst, ConstReg});
    if (!chip.uniformRegisters)
      RowRef(row).without({RegUReg, URegReg}).only(!needsUniformRegisters(row));
    if (chip.uniformRegisters <= lowMask(row.uniformRegisterBits))
      continue;
    row.uniformRegisterBits = 8;
    for (OperandSpec &spec : row.operands)
      if (spec.kind == OperandKind::UReg && spec.size)
        spec.size = row.uniformRegisterBits;
  }
  return std::move(rows);
}

} // namespace table

namespace {
struct Index {
  explicit Index(const Chip &chip) {
    for (Row &row : buildRows(chip))
      (row.exists ? existing : missing).push_back(std::move(row));
    for (const Row &row : existing) {
      std::span<const Row> &span = byOpcode[unsigned(row.opcode)];
      span = {span.empty() ? &row : span.data(), span.size() + 1};
      byKey[extract(row.bits, 0, keyBits)].push_back(&row);
    }
    for (const std::vector<Row> *rows : {&existing, &missing})
      for (const Row &row : *rows)
        if (const Row *&model = models[unsigned(row.opcode)]; !model)
          model = &row;
  }

  std::vector<Row> existing, missing;
  std::array<std::span<const Row>, numOpcodes> byOpcode;
  std::array<std::vector<const Row *>, 1 << keyBits> byKey;
  std::array<const Row *, numOpcodes> models{};
};
} // namespace

/// A run seldom needs more than one chip's table.
static const Index &getIndex(const Chip &chip) {
  constexpr size_t mostSm = 128;
  static std::array<std::atomic<const Index *>, mostSm> indices;
  std::atomic<const Index *> &slot = indices[chip.sm];
  if (const Index *index = slot.load(std::memory_order_acquire))
    return *index;
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  if (!slot)
    slot = new Index(chip);
  return *slot;
}

std::span<const Row> getRows(const Chip &chip) {
  return getIndex(chip).existing;
}

std::span<const Row> getRows(const Chip &chip, Opcode opcode) {
  return getIndex(chip).byOpcode[unsigned(opcode)];
}

std::span<const Row *const> getRowsWithKey(const Chip &chip, unsigned key) {
  return getIndex(chip).byKey[key];
}

const Row &getModelRow(Opcode opcode) {
  static const Index &index = getIndex(getDefaultChip());
  return *index.models[unsigned(opcode)];
}

} // namespace coral::isa
