//===- MachineIR.cpp - The SSA form of SASS -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IR/MachineIR.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace coral;
using namespace coral::sass;

Operand Operand::getWord(unsigned index) const {
  switch (kind) {
  case Kind::Values:
    return of(words[index]);
  case Kind::Imm:
    return imm(words[index]);
  case Kind::CBank:
    return cbank(bank, words[0] + 4 * index);
  default:
    return withoutModifiers();
  }
}

Operand Operand::operator!() const {
  if (isImm())
    return imm(isZero());
  Operand result = *this;
  result.neg = !neg;
  return result;
}

Operand Operand::operator-() const {
  // Zero keeps the flag: adding -RZ sets the carry, as a subtraction must.
  if (isImm() && !isZero())
    return imm(uint32_t(-words[0]));
  Operand result = *this;
  result.neg = !neg;
  return result;
}

Inst Inst::makePseudo(Pseudo pseudo, ArrayRef<Operand> results,
                      ArrayRef<Operand> sources) {
  Inst inst;
  inst.pseudo = pseudo;
  inst.numResults = results.size();
  inst.operands.append(results.begin(), results.end());
  inst.operands.append(sources.begin(), sources.end());
  return inst;
}

unsigned Inst::getWidth(unsigned operand) const {
  return isMachine() ? isa::getWidth(opcode, modifiers, operand)
                     : std::max<unsigned>(1, operands[operand].size);
}

bool Inst::hasSideEffects() const {
  if (isMachine())
    return getProperties().hasSideEffects() || (ordered && is(Opcode::CS2R));
  return pseudo != Pseudo::Phi && pseudo != Pseudo::Copy;
}

bool Inst::isPure() const {
  if (!isMachine() || hasSideEffects() || getProperties().isConvergent)
    return false;
  return !getProperties().reads ||
         getProperties().space == isa::MemorySpace::Constant ||
         modifiers.has(Mod::CONSTANT);
}

bool Inst::isConstantMove() const {
  if (isGuarded())
    return false;
  return (is(Opcode::MOV) && operands[1].isConstant()) ||
         (is(Opcode::CS2R) &&
          operands[1] == Operand::special(isa::SpecialReg::Zero));
}

unsigned Inst::getAddressOperand() const {
  if (!isMachine())
    return noIndex;
  switch (opcode) {
  case Opcode::LDG:
  case Opcode::LDG_OR_ZERO:
  case Opcode::STG:
  case Opcode::LDS:
  case Opcode::STS:
  case Opcode::LDL:
  case Opcode::STL:
  case Opcode::ATOMG:
  case Opcode::REDG:
  case Opcode::ATOMS:
  case Opcode::ATOMS_POPC_INC:
    return numResults;
  default:
    return noIndex;
  }
}

unsigned Block::getNumPhis() const {
  return llvm::find_if_not(insts, std::mem_fn(&Inst::isPhi)) - insts.begin();
}

bool Block::endsWithCall() const {
  // Results are a few words, so the call is near the end.
  constexpr size_t reach = 64;
  return llvm::any_of(ArrayRef(insts).take_back(reach),
                      std::mem_fn(&Inst::isPartingCall));
}

unsigned Block::getPredIndex(BlockId pred) const {
  return llvm::find(preds, pred) - preds.begin();
}

Operand Function::createTuple(RegClass regClass, unsigned size) {
  Operand tuple{Operand::Kind::Values, uint8_t(size)};
  for (Value &value : tuple.values())
    value = createValue(regClass);
  return tuple;
}

uint32_t Function::allocateStack(uint32_t bytes, uint32_t alignment) {
  uint32_t offset = llvm::alignTo(frameBytes, alignment);
  frameBytes = offset + bytes;
  return offset;
}

bool Function::needsStackPointer() const {
  // A call may have to save registers, which is known only after allocation.
  return frameBytes || !isKernel ||
         llvm::any_of(blocks, [](const Block &block) {
           return llvm::any_of(block.insts, [](const Inst &inst) {
             return inst.pseudo == Pseudo::Call;
           });
         });
}

void Function::removeEmptyBlocks() {
  std::vector<BlockId> newIds;
  BlockId next = 0;
  for (const Block &block : blocks)
    newIds.push_back(block.insts.empty() ? noIndex : next++);
  llvm::erase_if(blocks,
                 [](const Block &block) { return block.insts.empty(); });
  for (Block &block : blocks)
    for (BlockId &id :
         llvm::concat<BlockId>(block.preds, block.succs, block.joins))
      id = newIds[id];
}

DefUse::DefUse(Function &function)
    : defs(function.getNumValues()), blocks(function.getNumValues(), noIndex),
      uses(function.getNumValues()) {
  for (BlockId id = 0; id < function.blocks.size(); ++id)
    for (Inst &inst : function.blocks[id].insts) {
      forEachDef(inst, [&](Value value) {
        defs[value] = &inst;
        blocks[value] = id;
      });
      forEachUse(inst, [&](Value value) { ++uses[value]; });
    }
}

void DefUse::release(const Inst &inst) {
  forEachUse(inst, [&](Value value) { --uses[value]; });
}

void DefUse::replace(Inst &inst, Inst replacement) {
  release(inst);
  replacement.source = inst.source;
  inst = std::move(replacement);
  forEachUse(inst, [&](Value value) { ++uses[value]; });
}
