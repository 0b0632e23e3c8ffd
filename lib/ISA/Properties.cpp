//===- Properties.cpp - What a compiler asks about an opcode --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/ISA/Properties.h"
#include "Table.h"

namespace coral::isa {

namespace {
struct ModNames {
  std::string_view name;
  std::string_view spelling;
};
} // namespace

static constexpr ModNames modNames[] = {
#define CORAL_MOD_AS(name, text) {#name, text},
#include "coral/ISA/Modifiers.def"
};
static_assert(std::size(modNames) == numMods);

std::string_view getName(Mod mod) { return modNames[unsigned(mod)].name; }

std::string_view getSpelling(Mod mod) {
  return modNames[unsigned(mod)].spelling;
}

std::optional<Mod> findMod(std::string_view name) {
  for (unsigned i = 0; i < numMods; ++i)
    if (modNames[i].name == name)
      return Mod(i);
  return std::nullopt;
}

const Properties &getProperties(Opcode opcode) {
  return getModelRow(opcode).properties;
}

std::optional<Opcode> findOpcode(std::string_view name) {
  for (unsigned i = 0; i < numOpcodes; ++i)
    if (getName(Opcode(i)) == name)
      return Opcode(i);
  return std::nullopt;
}

unsigned getWidth(const OperandSpec &spec, Modifiers modifiers) {
  using enum Mod;
  switch (spec.width) {
  case Width::One:
    return 1;
  case Width::Two:
    return 2;
  case Width::ByType:
    if (modifiers.has(B128))
      return 4;
    return modifiers.hasAny({B64, U64, S64, F64}) ? 2 : 1;
  case Width::BySourceType:
    return modifiers.hasAny({SrcU64, SrcS64, SrcF64}) ? 2 : 1;
  case Width::ByAddressMode:
    return modifiers.has(Base32) ? 1 : 2;
  case Width::PairUnlessB32:
    return modifiers.has(B32) ? 1 : 2;
  }
  return 1;
}

Style getStyle(const OperandSpec &spec, Modifiers modifiers) {
  using enum Mod;
  if (spec.style == Style::ByFunction)
    return modifiers.hasAny({RCP64H, RSQ64H}) ? Style::F64 : Style::F32;
  if (spec.style == Style::Signed && modifiers.has(SrcU32))
    return Style::Unsigned;
  if (spec.style != Style::BySourceType)
    return spec.style;
  if (modifiers.has(SrcF16))
    return Style::F16;
  return modifiers.has(SrcF64) ? Style::F64 : Style::F32;
}

std::span<const Swizzle> getSwizzles(const OperandSpec &spec, Modifiers mods) {
  using enum Swizzle;
  static constexpr Swizzle pair[] = {None, None, H0_H0, H1_H1},
                           halves[] = {None, H1}, bytes[] = {None, B1, B2, B3},
                           pairOrF32[] = {None, F32, H0_H0, H1_H1},
                           scales[] = {None, X4, X8, X16};
  if (spec.swizzleBit && spec.swizzles == Swizzles::PairOrF32)
    return pairOrF32;
  if (spec.swizzles == Swizzles::Scale)
    return scales;
  if (spec.swizzleBit && spec.swizzles == Swizzles::Pair)
    return pair;
  if (spec.swizzleBit && (spec.swizzles == Swizzles::Byte ||
                          mods.hasAny({Mod::SrcU8, Mod::SrcS8})))
    return bytes;
  if (spec.swizzleBit && (spec.style == Style::F16 ||
                          mods.hasAny({Mod::SrcU16, Mod::SrcS16, Mod::SrcF16})))
    return halves;
  return std::span(bytes).first(1);
}

unsigned getWidth(Opcode opcode, Modifiers modifiers, unsigned operand) {
  return getWidth(getModelRow(opcode).operands[operand], modifiers);
}

OperandKind getPlainKind(Opcode opcode, unsigned operand) {
  return getModelRow(opcode).operands[operand].kind;
}

bool Chip::has(Opcode opcode) const { return !getRows(*this, opcode).empty(); }

bool isEncodable(const Chip &chip, Opcode opcode, Modifiers modifiers,
                 std::span<const Operand> operands) {
  return findRow(chip, opcode, modifiers, operands);
}

std::span<const std::pair<uint8_t, uint8_t>> getCommutablePairs(Opcode opcode) {
  return getModelRow(opcode).commutable;
}

std::optional<Opcode> getUniformTwin(Opcode opcode) {
  return getModelRow(opcode).uniformTwin;
}

std::optional<unsigned> getReuseSlot(Opcode opcode,
                                     std::span<const Operand> operands,
                                     unsigned operand) {
  if (operands[operand].kind != OperandKind::Reg)
    return std::nullopt;
  return getModelRow(opcode).operands[operand].reuseSlot;
}

} // namespace coral::isa
