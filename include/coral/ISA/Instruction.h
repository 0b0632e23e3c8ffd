//===- Instruction.h - One SASS instruction, decoded ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_INSTRUCTION_H
#define CORAL_ISA_INSTRUCTION_H

#include "coral/ISA/Modifiers.h"
#include "coral/ISA/Opcode.h"

#include <cassert>
#include <span>

namespace coral::isa {

enum class OperandKind : uint8_t {
  Reg,
  UReg,
  Pred,
  UPred,
  Imm,     ///< Raw bits; the high word of an f64. An offset is signed.
  CBank,   ///< A byte offset in a constant bank.
  Special, ///< A SpecialReg.
  Barrier, ///< A convergence barrier, B0 to B15.
  Target,  ///< A byte offset from the start of the kernel.
};

/// The numbers of RZ and URZ, and of PT and UPT, on every chip.
constexpr uint32_t zeroRegister = 255;
constexpr uint32_t truePredicate = 7;

constexpr unsigned instructionBytes = 16;
constexpr unsigned warpSize = 32;
constexpr unsigned numScoreboards = 6;
constexpr unsigned numConvergenceBarriers = 16;

enum class SpecialReg : uint8_t {
  LaneId = 0x00,
  VirtId = 0x03,
  TidX = 0x21,
  TidY = 0x22,
  TidZ = 0x23,
  CtaIdX = 0x25,
  CtaIdY = 0x26,
  CtaIdZ = 0x27,
  SharedWindowHi = 0x2f,
  EqMask = 0x38,
  LtMask = 0x39,
  LeMask = 0x3a,
  GtMask = 0x3b,
  GeMask = 0x3c,
  VirtualSmId = 0x43,
  ClockLo = 0x50,
  ClockHi = 0x51,
  GlobalTimerLo = 0x52,
  GlobalTimerHi = 0x53,
  CgaCtaId = 0x88,
  Zero = 0xff,
};

/// The part of a register that an instruction reads. None is both halves in
/// their places for an f16 pair, and the low bits for a narrow scalar. F32
/// converts the register to both halves, and X4 to X16 scale a shared address.
enum class Swizzle : uint8_t {
  None,
  H0_H0,
  H1_H1,
  H1,
  B1,
  B2,
  B3,
  F32,
  X4,
  X8,
  X16
};

struct Operand {
  OperandKind kind = OperandKind::Reg;
  /// Arithmetic negation, or logical for a predicate. It applies after `abs`.
  bool neg : 1 = false;
  bool abs : 1 = false;
  /// Keep the register in its slot's reuse cache.
  bool reuse : 1 = false;
  Swizzle swizzle = Swizzle::None;
  uint8_t bank = 0;
  /// A register's number (the first of a tuple), an offset, or bits.
  uint32_t value = zeroRegister;

  static constexpr Operand of(OperandKind kind, uint32_t value) {
    return {.kind = kind, .value = value};
  }
  static constexpr Operand reg(uint32_t n) { return of(OperandKind::Reg, n); }
  static constexpr Operand ureg(uint32_t n) { return of(OperandKind::UReg, n); }
  static constexpr Operand pred(uint32_t n) { return of(OperandKind::Pred, n); }
  static constexpr Operand upred(uint32_t n) {
    return of(OperandKind::UPred, n);
  }
  static constexpr Operand rz() { return reg(zeroRegister); }
  static constexpr Operand urz() { return ureg(zeroRegister); }
  static constexpr Operand pt() { return pred(truePredicate); }
  static constexpr Operand upt() { return upred(truePredicate); }
  static constexpr Operand imm(uint32_t bits) {
    return of(OperandKind::Imm, bits);
  }
  static constexpr Operand cbank(uint8_t bank, uint32_t offset) {
    return {.kind = OperandKind::CBank, .bank = bank, .value = offset};
  }
  static constexpr Operand special(SpecialReg which) {
    return of(OperandKind::Special, static_cast<uint32_t>(which));
  }
  static constexpr Operand barrier(uint32_t n) {
    return of(OperandKind::Barrier, n);
  }
  static constexpr Operand target(uint32_t offset) {
    return of(OperandKind::Target, offset);
  }

  constexpr Operand negated() const {
    Operand result = *this;
    result.neg = !neg;
    return result;
  }

  constexpr bool isRegister() const {
    return kind == OperandKind::Reg || kind == OperandKind::UReg;
  }
  constexpr bool isPredicate() const {
    return kind == OperandKind::Pred || kind == OperandKind::UPred;
  }
  /// RZ or URZ.
  constexpr bool isZero() const {
    return isRegister() && value == zeroRegister;
  }
  /// PT or UPT, not negated.
  constexpr bool isTrue() const {
    return isPredicate() && value == truePredicate && !neg;
  }
  /// A register or predicate that holds state.
  constexpr bool isAllocated() const {
    return isRegister() ? value != zeroRegister
                        : isPredicate() && value != truePredicate;
  }

  constexpr bool operator==(const Operand &) const = default;
};

/// The scheduling fields of an instruction; docs/sass.md explains them.
struct Control {
  static constexpr uint8_t noScoreboard = 7;

  /// Cycles until the warp's next issue: 1 to 11, or with `yield` 0 to 15.
  uint8_t stall = 1;
  bool yield = false;
  uint8_t writeScoreboard = noScoreboard;
  uint8_t readScoreboard = noScoreboard;
  /// The scoreboards that must be zero before this instruction issues.
  uint8_t waitMask = 0;

  constexpr bool operator==(const Control &) const = default;
};

/// The operands of an instruction, stored in place.
class OperandList {
public:
  static constexpr unsigned capacity = 8;

  OperandList() = default;
  OperandList(std::initializer_list<Operand> operands) {
    for (Operand operand : operands)
      append(operand);
  }

  void append(Operand operand) {
    assert(count < capacity);
    storage[count++] = operand;
  }
  size_t size() const { return count; }
  Operand &operator[](size_t index) { return storage[index]; }
  const Operand &operator[](size_t index) const { return storage[index]; }
  Operand *begin() { return storage.data(); }
  Operand *end() { return begin() + count; }
  const Operand *begin() const { return storage.data(); }
  const Operand *end() const { return begin() + count; }

  bool operator==(const OperandList &) const = default;

private:
  std::array<Operand, capacity> storage{};
  uint8_t count = 0;
};

struct Instruction {
  Opcode opcode = Opcode::NOP;
  Modifiers modifiers;
  /// PT stands for UPT where the guard is uniform.
  Operand guard = Operand::pt();
  /// In the order that Opcode.h gives.
  OperandList operands;
  Control control;

  bool operator==(const Instruction &) const = default;
};

} // namespace coral::isa

#endif // CORAL_ISA_INSTRUCTION_H
