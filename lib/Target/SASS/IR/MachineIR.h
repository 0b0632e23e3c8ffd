//===- MachineIR.h - The SSA form of SASS ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every value is one 32-bit word or one predicate. An operand that the hardware
// wants in consecutive registers is a tuple of values, so the halves of an f64
// are folded, shared and removed on their own, and only the register allocator
// has to bring them together.

#ifndef CORAL_LIB_TARGET_SASS_IR_MACHINEIR_H
#define CORAL_LIB_TARGET_SASS_IR_MACHINEIR_H

#include "coral/ISA/Chip.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <string>
#include <vector>

namespace coral::sass {

using isa::Mod;
using isa::Modifiers;
using isa::Opcode;
using llvm::ArrayRef;
using llvm::MutableArrayRef;
using llvm::SmallVector;

enum class RegClass : uint8_t { Reg, UReg, Pred, UPred };
constexpr unsigned numRegClasses = 4;

inline isa::OperandKind getOperandKind(RegClass regClass) {
  return static_cast<isa::OperandKind>(regClass);
}
inline bool isPredicate(RegClass regClass) {
  return regClass == RegClass::Pred || regClass == RegClass::UPred;
}

/// Indices into Function::classes and Function::blocks.
using Value = uint32_t;
using BlockId = uint32_t;
constexpr uint32_t noIndex = ~0U;

/// The register that holds the stack pointer, in code that has a stack.
constexpr unsigned stackRegister = 1;
/// The local memory that the hardware gives one thread, less the driver's part.
constexpr uint32_t mostStackBytes = 511 * 1024;

struct Operand {
  enum class Kind : uint8_t {
    None, ///< A result that nobody wants, or a source that may be anything.
    Values,
    Imm, ///< Up to 64 bits. As a predicate, 0 or 1.
    CBank,
    Special,
    StackPointer,
  };

  Kind kind = Kind::None;
  /// The number of values.
  uint8_t size = 0;
  bool neg = false;
  bool abs = false;
  isa::Swizzle swizzle = isa::Swizzle::None;
  uint8_t bank = 0;
  /// Values, bits, a byte offset or a SpecialReg.
  std::array<uint32_t, 4> words{};

  static Operand of(ArrayRef<Value> values) {
    Operand result{Kind::Values, uint8_t(values.size())};
    std::ranges::copy(values, result.words.begin());
    return result;
  }
  static Operand imm(uint64_t bits) {
    return {.kind = Kind::Imm, .words = {uint32_t(bits), uint32_t(bits >> 32)}};
  }
  static Operand zero() { return imm(0); }
  static Operand always() { return imm(1); }
  static Operand never() { return imm(0); }
  static Operand cbank(uint8_t bank, uint32_t offset) {
    return {.kind = Kind::CBank, .bank = bank, .words = {offset}};
  }
  static Operand special(isa::SpecialReg which) {
    return {.kind = Kind::Special, .words = {uint32_t(which)}};
  }
  static Operand stackPointer() { return {Kind::StackPointer}; }

  bool isNone() const { return kind == Kind::None; }
  bool isValues() const { return kind == Kind::Values; }
  bool isImm() const { return kind == Kind::Imm; }
  bool isCBank() const { return kind == Kind::CBank; }
  bool isConstant() const { return isImm() || isCBank(); }
  bool isImm(uint64_t bits) const { return isImm() && getBits() == bits; }
  bool isZero() const { return isImm(0); }
  bool hasModifiers() const {
    return neg || abs || swizzle != isa::Swizzle::None;
  }

  uint64_t getBits() const { return uint64_t(words[1]) << 32 | words[0]; }
  Value getValue() const { return words[0]; }
  ArrayRef<Value> values() const { return {words.data(), size}; }
  MutableArrayRef<Value> values() { return {words.data(), size}; }

  /// One word of a tuple, without modifiers.
  Operand getWord(unsigned index) const;
  Operand withoutModifiers() const {
    return {.kind = kind, .size = size, .bank = bank, .words = words};
  }
  /// This operand with the modifiers of another.
  Operand withModifiersOf(const Operand &other) const {
    return {kind, size, other.neg, other.abs, other.swizzle, bank, words};
  }
  /// The opposite predicate.
  Operand operator!() const;
  /// The two's complement of a word.
  Operand operator-() const;

  bool operator==(const Operand &) const = default;
};

/// What an instruction is, if it is not one of the hardware's.
enum class Pseudo : uint8_t {
  None,
  Phi,       ///< d = one source for each predecessor.
  Copy,      ///< Each result takes its source, all at once.
  Arguments, ///< Defines a subroutine's return address and arguments.
  Call,      ///< results = arguments, each one word.
  Fence,     ///< No code; memory accesses do not move across it.
  // Terminators.
  Jump,
  Branch, ///< = p; to the first successor if p.
  Return, ///< = the return address and the results.
  Exit,
};

struct SourceLine {
  uint32_t file = 0;
  /// Zero if unknown.
  uint32_t line = 0;

  bool operator==(const SourceLine &) const = default;
};

struct Inst {
  Pseudo pseudo = Pseudo::None;
  Opcode opcode = Opcode::NOP;
  uint16_t numResults = 0;
  /// An atomic or volatile access, which keeps its place among the others; or
  /// a barrier that the source lets lanes reach apart.
  bool ordered = false;
  Modifiers modifiers;
  /// Results, then sources, in the order that isa::Opcode gives.
  SmallVector<Operand, 6> operands;
  Operand guard = Operand::always();
  /// The first result where the guard is false.
  Operand otherwise;
  /// For an access, the variable that it touches: different nonzero numbers do
  /// not overlap. For a call, the index of the subroutine.
  uint32_t object = 0;
  SourceLine source;

  static Inst makePseudo(Pseudo pseudo, ArrayRef<Operand> results,
                         ArrayRef<Operand> sources);

  bool isMachine() const { return pseudo == Pseudo::None; }
  bool is(Opcode other) const { return isMachine() && opcode == other; }
  bool isPhi() const { return pseudo == Pseudo::Phi; }
  bool isTerminator() const { return pseudo >= Pseudo::Jump; }
  /// A call from which lanes that went in together may return apart.
  bool isPartingCall() const { return pseudo == Pseudo::Call && !ordered; }
  bool isGuarded() const { return !guard.isImm(1); }
  const isa::Properties &getProperties() const {
    return isa::getProperties(opcode);
  }
  unsigned getWidth(unsigned operand) const;

  /// Whether it must stay even if nothing reads its results.
  bool hasSideEffects() const;
  /// Whether its results depend on its operands alone.
  bool isPure() const;
  /// Whether it loads a constant, and so can be repeated anywhere.
  bool isConstantMove() const;
  /// The position of the base of its address, which a uniform base and an
  /// offset follow, or noIndex.
  unsigned getAddressOperand() const;

  MutableArrayRef<Operand> results() { return {operands.data(), numResults}; }
  ArrayRef<Operand> results() const { return {operands.data(), numResults}; }
  MutableArrayRef<Operand> sources() {
    return MutableArrayRef(operands).drop_front(numResults);
  }
  ArrayRef<Operand> sources() const {
    return ArrayRef(operands).drop_front(numResults);
  }
};

/// Visit the operands or the values that an instruction, const or not, reads,
/// and the values that it defines.
template <typename InstT, typename Fn>
void forEachInput(InstT &inst, Fn &&visit) {
  for (auto &source : inst.sources())
    visit(source);
  visit(inst.guard);
  visit(inst.otherwise);
}
template <typename InstT, typename Fn>
void forEachUse(InstT &inst, Fn &&visit) {
  forEachInput(inst, [&](auto &input) {
    for (auto &value : input.values())
      visit(value);
  });
}
template <typename InstT, typename Fn>
void forEachDef(InstT &inst, Fn &&visit) {
  for (auto &result : inst.results())
    for (auto &value : result.values())
      visit(value);
}

struct Block {
  /// Phis first, and one terminator last.
  std::vector<Inst> insts;
  SmallVector<BlockId, 2> preds;
  SmallVector<BlockId, 2> succs;
  /// Lanes that reach the terminator together may leave apart.
  bool divergent = false;
  /// Rarely run; placed out of line.
  bool cold = false;

  // The reconverge pass fills in the rest.

  /// All lanes of the warp that have not exited run it together.
  bool convergent = false;
  /// The convergence barrier that lanes wait for on entry, or noIndex.
  uint32_t barrier = noIndex;
  /// The blocks whose barriers lanes join at the end of this one.
  SmallVector<BlockId, 1> joins;
  /// For each successor, a mask of the barriers that lanes leave on the way.
  std::array<uint32_t, 2> leaves{};

  Inst &getTerminator() { return insts.back(); }
  const Inst &getTerminator() const { return insts.back(); }
  unsigned getNumPhis() const;
  MutableArrayRef<Inst> phis() { return {insts.data(), getNumPhis()}; }
  ArrayRef<Inst> phis() const { return {insts.data(), getNumPhis()}; }
  unsigned getPredIndex(BlockId pred) const;
  bool isBareExit() const {
    return insts.size() == 1 && insts[0].pseudo == Pseudo::Exit;
  }
  /// Only moves of its results follow such a call in its block.
  bool endsWithCall() const;
  void insertBeforeTerminator(ArrayRef<Inst> code) {
    insts.insert(insts.end() - 1, code.begin(), code.end());
  }
};

/// A kernel or a subroutine. Its control flow is reducible and its blocks are
/// in reverse post-order, so an edge that does not go forward closes a loop.
struct Function {
  std::string name;
  bool isKernel = true;
  const isa::Chip *chip = &isa::getDefaultChip();
  std::vector<Block> blocks;
  std::vector<RegClass> classes;
  /// The stack that it and its callees take, upwards from the stack pointer.
  uint32_t frameBytes = 0;
  uint32_t spillBytes = 0;

  Value createValue(RegClass regClass) {
    classes.push_back(regClass);
    return classes.size() - 1;
  }
  Operand createTuple(RegClass regClass, unsigned size);
  size_t getNumValues() const { return classes.size(); }
  /// Returns the offset of new space in the frame.
  uint32_t allocateStack(uint32_t bytes, uint32_t alignment);
  bool needsStackPointer() const;
  /// Drops the blocks that have no instructions left.
  void removeEmptyBlocks();
};

/// The definition of each value and the number of its uses. The pointers hold
/// until a block gains or loses an instruction.
struct DefUse {
  explicit DefUse(Function &function);

  /// The instruction that defines a one-value operand, or null.
  Inst *getDef(const Operand &operand) const {
    return operand.size == 1 ? defs[operand.getValue()] : nullptr;
  }
  /// Replaces an instruction's operands and opcode, and keeps the counts right.
  void replace(Inst &inst, Inst replacement);

  /// Forgets the uses in an instruction that has become dead.
  void release(const Inst &inst);

  std::vector<Inst *> defs;
  std::vector<BlockId> blocks;
  std::vector<uint32_t> uses;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_IR_MACHINEIR_H
