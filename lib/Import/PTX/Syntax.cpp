//===- Syntax.cpp - PTX as it is written ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Import/PTX/Syntax.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace coral::ptx {

std::optional<Space> findSpace(StringRef name) {
  return StringSwitch<std::optional<Space>>(name)
      .Case("reg", Space::Reg)
      .Case("global", Space::Global)
      .Cases({"shared", "shared::cta"}, Space::Shared)
      .Case("const", Space::Const)
      .Case("local", Space::Local)
      .Cases({"param", "param::entry", "param::func"}, Space::Param)
      .Default(std::nullopt);
}

std::optional<DataType> DataType::find(StringRef name) {
  // clang-format off
  static constexpr DataType types[] = {
      {"b32", Bits, 32}, {"b64", Bits, 64}, {"b16", Bits, 16}, {"b8", Bits, 8},
      {"u32", Unsigned, 32}, {"u64", Unsigned, 64}, {"u16", Unsigned, 16},
      {"s32", Signed, 32}, {"s64", Signed, 64}, {"s16", Signed, 16},
      {"u8", Unsigned, 8}, {"u4", Unsigned, 4}, {"u2", Unsigned, 2},
      {"s8", Signed, 8}, {"s4", Signed, 4}, {"s2", Signed, 2},
      {"u16x2", Unsigned, 32, 2}, {"s16x2", Signed, 32, 2},
      {"b128", Bits, 128}, {"pred", Pred, 1},
      {"f32", Float, 32, 1, 8, 23}, {"f32x2", Float, 64, 2, 8, 23},
      {"f64", Float, 64, 1, 11, 52}, {"tf32", Float, 32, 1, 8, 10},
      {"f16", Float, 16, 1, 5, 10}, {"f16x2", Float, 32, 2, 5, 10},
      {"bf16", Float, 16, 1, 8, 7}, {"bf16x2", Float, 32, 2, 8, 7},
      {"e4m3x2", Float, 16, 2, 4, 3}, {"e5m2x2", Float, 16, 2, 5, 2},
      {"e2m3x2", Float, 16, 2, 2, 3}, {"e3m2x2", Float, 16, 2, 3, 2},
      {"e2m1x2", Float, 8, 2, 2, 1},
  };
  // clang-format on
  for (const DataType &type : types)
    if (type.name == name)
      return type;
  return std::nullopt;
}

std::string Instr::getName() const {
  std::string name = opcode.str();
  for (StringRef modifier : modifiers)
    name += "." + modifier.str();
  return name;
}

uint64_t Variable::getBytes() const {
  uint64_t bytes = divideCeil(getElementBits(), 8);
  for (uint64_t dimension : dimensions)
    bytes = SaturatingMultiply(bytes, dimension);
  return bytes;
}

} // namespace coral::ptx
