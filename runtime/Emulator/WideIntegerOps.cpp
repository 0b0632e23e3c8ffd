//===- WideIntegerOps.cpp - sm_120's instructions on 64-bit integers ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Step.h"

namespace coral::emu {
namespace {

PerLane<uint64_t> readInteger(Step &step, unsigned index) {
  const Operand &source = step.operand(index);
  if (source.kind != OperandKind::Imm)
    return step.readWide(index);
  PerLane<uint64_t> values;
  values.fill(int32_t(source.value));
  return values;
}

void move(Step &step) { step.writeWide(0, step.readWide(1)); }

void moveImmediate(Step &step) {
  step.write(0, step.read(1));
  step.write(0, step.read(2), 1);
}

void select(Step &step) {
  PerLane<uint64_t> a = readInteger(step, 1), b = readInteger(step, 2);
  Mask p = step.test(3);
  step.computeWide([&](unsigned i) { return contains(p, i) ? a[i] : b[i]; });
}

/// Adds all sources, and gives as many carries as there are predicate results.
void add(Step &step) {
  unsigned numResults = step.op.properties->numResults;
  PerLane<unsigned __int128> sums{};
  for (unsigned index = numResults; index < step.numOperands(); ++index) {
    PerLane<uint64_t> values = readInteger(step, index);
    bool negates = step.operand(index).neg;
    for (unsigned i = 0; i < warpSize; ++i)
      sums[i] = sums[i] + (negates ? ~values[i] : values[i]) + negates;
  }
  step.computeWide([&](unsigned i) { return sums[i]; });
  for (unsigned carry = 1; carry < numResults; ++carry)
    step.writePredicate(
        carry, step.where([&](unsigned i) { return sums[i] >> 64 >= carry; }));
}

/// Added to both sides, it makes an unsigned comparison serve.
uint64_t getBias(const Step &step) {
  return uint64_t(step.has(Mod::S64)) << 63;
}

void compare(Step &step) {
  PerLane<uint64_t> a = readInteger(step, 2), b = readInteger(step, 3);
  Comparison accepts(step);
  uint64_t bias = getBias(step);
  step.writeComparison(step.where(
      [&](unsigned i) { return accepts(a[i] + bias, b[i] + bias); }));
}

void extreme(Step &step) {
  PerLane<uint64_t> a = readInteger(step, 1), b = readInteger(step, 2);
  Mask least = step.test(3);
  uint64_t bias = getBias(step);
  step.computeWide([&](unsigned i) {
    return (a[i] + bias < b[i] + bias) == contains(least, i) ? a[i] : b[i];
  });
}

} // namespace

Handler findWideIntegerHandler(Opcode opcode) {
  using enum Opcode;
  static constexpr HandlerRow rows[] = {
      {MOV_64, move},
      {UMOV_64, move},
      {MOV_64_IMM, moveImmediate},
      {UMOV_64_IMM, moveImmediate},
      {SEL_64, select},
      {USEL_64, select},
      {IADD_64, add},
      {UIADD3_64, add},
      {ISETP_64, compare},
      {UISETP_64, compare},
      {IMNMX_64, extreme},
  };
  return findHandler(rows, opcode);
}

} // namespace coral::emu
