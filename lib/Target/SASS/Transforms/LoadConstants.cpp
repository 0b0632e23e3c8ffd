//===- LoadConstants.cpp - Constants for chips without such operands ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From sm_100 on, only LDC and LDCU read a constant bank. The earlier passes
// treat a constant as an operand all the same, since it takes no register until
// it is needed. Here each one is loaded shortly before its use: into a uniform
// register where the warp is together, and else into an ordinary one.

#include "IR/Builder.h"
#include "IR/Liveness.h"
#include "Transforms/Passes.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace coral;
using namespace coral::sass;

namespace {

/// A word's bank and offset.
using Address = uint32_t;

Address getAddress(const Operand &constant) {
  return constant.bank << 16 | constant.words[0];
}

bool isConstantOperand(const Inst &inst, unsigned index) {
  return inst.isMachine() && inst.operands[index].isCBank() &&
         isa::getPlainKind(inst.opcode, index) == isa::OperandKind::Reg;
}

bool isPlainMove(const Inst &inst) {
  return inst.is(Opcode::MOV) && !inst.isGuarded();
}

class ConstantLoader : Builder {
public:
  /// `spareUniforms` is zero if the block may write none.
  ConstantLoader(Function &function, Block &block, unsigned spareUniforms)
      : Builder(function, block.insts), code(block.insts),
        isUniform(spareUniforms >= 8),
        capacity(isUniform ? std::min(spareUniforms / 2, 16U) : 2) {}

  void run();

private:
  struct Loaded {
    Address address;
    Operand registers;
  };

  Operand load(const Operand &constant, unsigned width);
  void addMove(const Inst &move);

  std::vector<Inst> &code;
  bool isUniform;
  /// How many words stay loaded.
  unsigned capacity;
  /// The words that the block reads, other than by moves.
  llvm::DenseSet<Address> wanted;
  /// The most recently used is last.
  SmallVector<Loaded> loaded;
};

} // namespace

Operand ConstantLoader::load(const Operand &constant, unsigned width) {
  Address address = getAddress(constant);
  Loaded *found = llvm::find_if(loaded, [&](const Loaded &entry) {
    return entry.address <= address &&
           address + 4 * width <= entry.address + 4 * entry.registers.size;
  });
  if (found != loaded.end()) {
    std::rotate(found, found + 1, loaded.end());
  } else {
    // One load also serves the neighbours, if all of them are wanted.
    unsigned size = isUniform ? 4 : width;
    auto getStart = [&] { return address & ~(4 * size - 1); };
    while (size > width && !llvm::all_of(llvm::seq(size), [&](unsigned word) {
             return wanted.contains(getStart() + 4 * word);
           }))
      size /= 2;
    loaded.push_back(
        {getStart(),
         compute(isUniform ? Opcode::ULDC : Opcode::LDC, getSizeModifier(size),
                 {Operand::cbank(constant.bank, getStart() & 0xffff),
                  Operand::zero()})});
    unsigned words = 0;
    for (const Loaded &entry : loaded)
      words += entry.registers.size;
    for (; words > capacity; loaded.erase(loaded.begin()))
      words -= loaded.front().registers.size;
  }
  const Loaded &entry = loaded.back();
  return Operand::of(
      entry.registers.values().slice((address - entry.address) / 4, width));
}

/// The two moves of a pair become one load.
void ConstantLoader::addMove(const Inst &move) {
  const Operand &constant = move.operands[1];
  if (Inst *last = code.empty() ? nullptr : &code.back();
      last && last->is(Opcode::LDC) && !last->isGuarded() &&
      last->modifiers.empty() && last->operands[0].isValues() &&
      last->operands[2].isZero() &&
      (getAddress(last->operands[1]) ^ getAddress(constant)) == 4) {
    std::array pair = {last->operands[0].getValue(),
                       move.operands[0].getValue()};
    if (constant.words[0] % 8 == 0) {
      std::swap(pair[0], pair[1]);
      last->operands[1] = constant;
    }
    last->operands[0] = Operand::of(pair);
    last->modifiers = getSizeModifier(2);
    return;
  }
  append(
      makeInst(Opcode::LDC, {}, {constant, Operand::zero()}, move.operands[0]));
}

void ConstantLoader::run() {
  for (const Inst &inst : code)
    for (auto [index, operand] : llvm::enumerate(inst.operands))
      if (isConstantOperand(inst, index) && !isPlainMove(inst))
        for (unsigned word = 0; word < inst.getWidth(index); ++word)
          wanted.insert(getAddress(operand) + 4 * word);

  for (Inst &inst : std::exchange(code, {})) {
    source = inst.source;
    if (isPlainMove(inst) && inst.operands[1].isCBank()) {
      addMove(inst);
      continue;
    }
    for (auto [index, operand] : llvm::enumerate(inst.operands))
      if (isConstantOperand(inst, index))
        operand = load(operand, inst.getWidth(index)).withModifiersOf(operand);
    if (inst.pseudo == Pseudo::Call)
      loaded.clear();
    append(std::move(inst));
  }
}

void sass::loadConstants(Function &function) {
  if (function.chip->hasConstantOperands)
    return;
  int spare = reducesUnderDivergence(function)
                  ? 0
                  : int(function.chip->uniformRegisters) -
                        getMaxPressure(function)[RegClass::UReg];
  for (Block &block : function.blocks)
    ConstantLoader(function, block, block.convergent ? std::max(spare, 0) : 0)
        .run();
}
