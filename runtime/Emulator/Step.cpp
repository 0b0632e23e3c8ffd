//===- Step.cpp - The execution of one instruction by one group -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Step.h"

#include <cstring>

namespace coral::emu {

Lanes &Step::getRegister(const Operand &reg, unsigned part) {
  return (reg.kind == OperandKind::Reg
              ? warp.registers
              : warp.uniformRegisters)[reg.value + part];
}

const uint8_t *Step::findConstant(unsigned bank, uint32_t offset,
                                  unsigned size) {
  binary::Bytes bytes = block.launch.banks[bank];
  if (offset % size == 0 && uint64_t(offset) + size <= bytes.size())
    return &bytes[offset];
  block.report(offset % size ? "misaligned address" : "bad address",
               std::to_string(size) + " bytes at " + toHex(offset) +
                   " in constant bank " + std::to_string(bank) +
                   ", whose size is " + toHex(bytes.size()));
  return nullptr;
}

Lanes Step::read(unsigned index, unsigned part) {
  const Operand &source = operand(index);
  if (source.isAllocated())
    return getRegister(source, part);
  uint32_t value = 0;
  if (source.kind == OperandKind::Imm && part + 1 == op.widths[index])
    value = source.value;
  else if (source.kind == OperandKind::CBank)
    if (auto *bytes = findConstant(source.bank, source.value + 4 * part, 4))
      std::memcpy(&value, bytes, sizeof value);
  Lanes values;
  values.fill(value);
  return values;
}

PerLane<uint64_t> Step::readWide(unsigned index) {
  Lanes low = read(index),
        high = op.widths[index] > 1 ? read(index, 1) : Lanes();
  PerLane<uint64_t> values;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    values[lane] = uint64_t(high[lane]) << 32 | low[lane];
  return values;
}

Mask Step::test(const Warp &warp, const Operand &predicate) {
  Mask values = predicate.kind == OperandKind::Pred
                    ? warp.predicates[predicate.value]
                    : warp.uniformPredicates[predicate.value];
  return predicate.neg ? ~values : values;
}

void Step::write(unsigned index, const Lanes &values, unsigned part) {
  const Operand &result = operand(index);
  if (result.isZero())
    return;
  Lanes &target = getRegister(result, part);
  if (result.kind == OperandKind::UReg)
    target.fill(values[std::countr_zero(lanes)]);
  else if (lanes == allLanes)
    target = values;
  else
    forEachLane(lanes, [&](unsigned lane) { target[lane] = values[lane]; });
}

void Step::writeWide(unsigned index, const PerLane<uint64_t> &values) {
  for (unsigned part = 0; part < op.widths[index]; ++part) {
    Lanes words;
    for (unsigned lane = 0; lane < warpSize; ++lane)
      words[lane] = values[lane] >> 32 * part;
    write(index, words, part);
  }
}

void Step::writePredicate(unsigned index, Mask values) {
  const Operand &result = operand(index);
  if (!result.isAllocated())
    return;
  if (result.kind == OperandKind::UPred) {
    warp.uniformPredicates[result.value] = values & lanes ? allLanes : 0;
    return;
  }
  Mask &target = warp.predicates[result.value];
  target = (target & ~lanes) | (values & lanes);
}

Mask Step::combine(Mask comparison, unsigned index) const {
  Mask other = test(index);
  if (has(Mod::AND))
    return comparison & other;
  return has(Mod::OR) ? comparison | other : comparison ^ other;
}

void Step::writeComparison(Mask comparison) {
  Mask first = combine(comparison, 4), second = combine(~comparison, 4);
  writePredicate(0, first);
  writePredicate(1, second);
}

unsigned getBitOffset(isa::Swizzle swizzle) {
  switch (swizzle) {
  case isa::Swizzle::B1:
    return 8;
  case isa::Swizzle::H1_H1:
  case isa::Swizzle::H1:
  case isa::Swizzle::B2:
    return 16;
  case isa::Swizzle::B3:
    return 24;
  default:
    return 0;
  }
}

Handler findHandler(std::span<const HandlerRow> rows, Opcode opcode) {
  bool isUniform = isa::getProperties(opcode).isUniform;
  for (const HandlerRow &row : rows)
    if (row.opcode == opcode ||
        (isUniform && isa::getUniformTwin(row.opcode) == opcode))
      return row.handler;
  return nullptr;
}

Comparison::Comparison(const Step &step) {
  using enum Mod;
  static constexpr isa::Modifiers withLess{LT, LE, NE, NUM, LTU, LEU, NEU, T},
      withEqual{EQ, LE, GE, NUM, EQU, LEU, GEU, T},
      withGreater{GT, NE, GE, NUM, GTU, NEU, GEU, T},
      withUnordered{NaN, LTU, EQU, LEU, GTU, NEU, GEU, T};
  less = step.hasAny(withLess);
  equal = step.hasAny(withEqual);
  greater = step.hasAny(withGreater);
  unordered = step.hasAny(withUnordered);
}

} // namespace coral::emu
