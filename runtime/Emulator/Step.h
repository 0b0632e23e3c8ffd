//===- Step.h - The execution of one instruction by one group -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_EMULATOR_STEP_H
#define CORAL_RUNTIME_EMULATOR_STEP_H

#include "State.h"

namespace coral::emu {

/// Gives a handler its operands, by their positions in Opcode.h. Sources come
/// as copies, so a handler reads them all and may then write any result.
class Step {
public:
  Step(Block &block, Warp &warp, Group &group, const Op &op, Mask lanes)
      : block(block), warp(warp), group(group), op(op), lanes(lanes) {}

  Block &block;
  Warp &warp;
  Group &group;
  const Op &op;
  /// Those whose guard holds; all of them for a uniform instruction.
  Mask lanes;

  bool has(Mod mod) const { return op.instruction.modifiers.has(mod); }
  bool hasAny(isa::Modifiers mods) const {
    return op.instruction.modifiers.hasAny(mods);
  }
  const Operand &operand(unsigned index) const {
    return op.instruction.operands[index];
  }
  unsigned numOperands() const { return op.instruction.operands.size(); }

  /// One word of a source, without its flags.
  Lanes read(unsigned index, unsigned part = 0);
  /// A source of one or two words. An immediate is the high word.
  PerLane<uint64_t> readWide(unsigned index);
  /// A predicate source, with its negation.
  Mask test(unsigned index) const { return test(warp, operand(index)); }
  static Mask test(const Warp &warp, const Operand &predicate);

  /// Writes one word of a result in `lanes`, or in all lanes if it is uniform.
  void write(unsigned index, const Lanes &values, unsigned part = 0);
  void writeWide(unsigned index, const PerLane<uint64_t> &values);
  void writePredicate(unsigned index, Mask values);

  /// The values of a function in `lanes`.
  template <typename T = uint32_t>
  PerLane<T> collect(auto function) const {
    PerLane<T> values{};
    forEachLane(lanes, [&](unsigned lane) { values[lane] = function(lane); });
    return values;
  }
  /// The lanes among `lanes` in which a function is true.
  Mask where(auto function) const {
    Mask result = 0;
    forEachLane(lanes, [&](unsigned lane) {
      result |= Mask(bool(function(lane))) << lane;
    });
    return result;
  }
  /// Writes the first result.
  void compute(auto function) { write(0, collect(function)); }
  void computeWide(auto function) { writeWide(0, collect<uint64_t>(function)); }

  /// Combines a comparison with the predicate source, by AND, OR or XOR.
  Mask combine(Mask comparison, unsigned index) const;
  /// Writes the results u and v of a comparison whose p is operand 4.
  void writeComparison(Mask comparison);

  /// Reports a hazard, and gives null, if the bytes are not in the bank.
  const uint8_t *findConstant(unsigned bank, uint32_t offset, unsigned size);

private:
  Lanes &getRegister(const Operand &reg, unsigned part);
};

/// Which orders of two values a comparison accepts.
struct Comparison {
  bool less, equal, greater, unordered;

  explicit Comparison(const Step &step);

  template <typename T>
  bool operator()(T a, T b) const {
    return a < b ? less : a == b ? equal : a > b ? greater : unordered;
  }
};

/// The first bit of the part of a register that a swizzle selects.
unsigned getBitOffset(isa::Swizzle swizzle);

struct HandlerRow {
  Opcode opcode;
  Handler handler;
};

/// A row serves its opcode and that opcode's uniform twin.
Handler findHandler(std::span<const HandlerRow> rows, Opcode opcode);

// Each gives null for an opcode that is not its own.
Handler findIntegerHandler(Opcode opcode);
Handler findWideIntegerHandler(Opcode opcode);
Handler findFloatHandler(Opcode opcode);
Handler findConversionHandler(Opcode opcode);
Handler findLaneHandler(Opcode opcode);
Handler findMemoryHandler(Opcode opcode);

} // namespace coral::emu

#endif // CORAL_RUNTIME_EMULATOR_STEP_H
