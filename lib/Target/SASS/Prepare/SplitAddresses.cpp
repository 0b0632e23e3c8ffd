//===- SplitAddresses.cpp - Addresses as a shared base plus a constant ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every memory instruction adds a constant to its address for free. Pulling the
// constants out of the indices lets `a[i]` and `a[i + 1]` share one base, which
// also shows mergeAccesses that they are neighbours.

#include "Prepare/Prepare.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace coral;

namespace {

/// How a value reaches the width of the address.
enum class Extension : uint8_t { None, Zero, Sign };

struct Term {
  Value *index;
  Extension extension;
  uint64_t scale;
};

/// base + constant + the sum of the terms, modulo 2^bits.
class LinearAddress {
public:
  LinearAddress(Value *pointer, const DataLayout &layout);
  Value *build(IRBuilderBase &builder, const LoopInfo &loops);

private:
  static constexpr unsigned deepest = 8;

  void add(Term term, unsigned depth);
  bool distributes(const BinaryOperator &operation, Extension extension) const;

  unsigned bits;
  Value *base;
  uint64_t constant = 0;
  SmallVector<Term, 4> terms;
};

} // namespace

LinearAddress::LinearAddress(Value *pointer, const DataLayout &layout)
    : bits(layout.getIndexTypeSizeInBits(pointer->getType())), base(pointer) {
  SmallMapVector<Value *, APInt, 4> indices;
  APInt offset(bits, 0);
  for (; auto *step = dyn_cast<GEPOperator>(base);
       base = step->getPointerOperand())
    step->collectOffset(layout, bits, indices, offset);
  constant = offset.getSExtValue();
  for (auto &[index, scale] : reverse(indices)) {
    bool isNarrow = index->getType()->getIntegerBitWidth() < bits;
    add({index, isNarrow ? Extension::Sign : Extension::None,
         uint64_t(scale.getSExtValue())},
        0);
  }
}

/// Whether extending the result is the same as extending the operands.
bool LinearAddress::distributes(const BinaryOperator &operation,
                                Extension extension) const {
  if (auto *disjoint = dyn_cast<PossiblyDisjointInst>(&operation))
    return disjoint->isDisjoint();
  if (!isa<OverflowingBinaryOperator>(operation))
    return false;
  if (extension == Extension::None)
    return true;
  return extension == Extension::Zero ? operation.hasNoUnsignedWrap()
                                      : operation.hasNoSignedWrap();
}

void LinearAddress::add(Term term, unsigned depth) {
  auto valueOf = [&](const APInt &number) {
    return (term.extension == Extension::Sign ? number.sextOrTrunc(64)
                                              : number.zextOrTrunc(64))
        .getZExtValue();
  };
  auto addOperand = [&](Value *operand, uint64_t factor) {
    add({operand, term.extension, term.scale * factor}, depth + 1);
  };
  const APInt *number;
  if (match(term.index, m_APInt(number))) {
    constant += term.scale * valueOf(*number);
    return;
  }

  Value *narrow;
  bool isZExt = match(term.index, m_ZExt(m_Value(narrow)));
  if (isZExt || (term.extension != Extension::Zero &&
                 match(term.index, m_SExt(m_Value(narrow))))) {
    Extension extension = narrow->getType()->getIntegerBitWidth() >= bits
                              ? Extension::None
                          : isZExt ? Extension::Zero
                                   : Extension::Sign;
    return add({narrow, extension, term.scale}, depth);
  }

  auto *operation = dyn_cast<BinaryOperator>(term.index);
  if (operation && depth < deepest && distributes(*operation, term.extension)) {
    Value *left = operation->getOperand(0), *right = operation->getOperand(1);
    bool byConstant = match(right, m_APInt(number));
    unsigned opcode = operation->getOpcode();
    // A term of a 64-bit address costs more than the addition that it saves.
    bool isSum = opcode == Instruction::Add || opcode == Instruction::Or;
    if (isSum && (byConstant || (bits == 32 && depth < 3))) {
      addOperand(left, 1);
      return addOperand(right, 1);
    }
    if (byConstant && opcode == Instruction::Mul)
      return addOperand(left, valueOf(*number));
    if (byConstant && opcode == Instruction::Shl && number->ult(31))
      return addOperand(left, uint64_t(1) << number->getZExtValue());
  }

  for (Term &other : terms)
    if (other.index == term.index && other.extension == term.extension) {
      other.scale += term.scale;
      return;
    }
  terms.push_back(term);
}

Value *LinearAddress::build(IRBuilderBase &builder, const LoopInfo &loops) {
  std::ranges::stable_sort(terms, {}, [&](const Term &term) {
    auto *inst = dyn_cast<Instruction>(term.index);
    return inst ? loops.getLoopDepth(inst->getParent()) : 0;
  });
  auto *type = builder.getIntNTy(bits);
  Value *address = base;
  Value *sum = nullptr;
  for (auto [index, extension, scale] : terms) {
    index = builder.CreateIntCast(index, type, extension == Extension::Sign);
    // One IMAD.WIDE scales an index and adds it to a 64-bit address.
    if (bits == 64 && isUInt<31>(scale)) {
      address = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale),
                                  address, index);
      continue;
    }
    Value *term =
        builder.CreateMul(index, builder.getInt(APInt(64, scale).trunc(bits)));
    sum = sum ? builder.CreateAdd(sum, term) : term;
  }
  // A 32-bit base is mostly a constant. Added last, it ends up in the offset.
  if (sum)
    address = builder.CreatePtrAdd(address, sum);
  APInt offset = APInt(64, constant).trunc(bits);
  return offset.isZero()
             ? address
             : builder.CreatePtrAdd(address, builder.getInt(offset));
}

void sass::splitAddresses(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  auto split = [&](Value *pointer, Instruction *before) {
    IRBuilder<> builder(before);
    return LinearAddress(pointer, function.getDataLayout())
        .build(builder, loops);
  };
  for (Instruction &inst : instructions(function)) {
    if (Use *pointer = findPointer(inst);
        pointer && isa<GetElementPtrInst>(pointer->get()))
      pointer->set(split(*pointer, &inst));
    // An unrolled loop moves its pointer in one step, not in one for each copy.
    if (isa<PHINode>(inst) && inst.getType()->isPointerTy() &&
        loops.isLoopHeader(inst.getParent()))
      for (Value *next : inst.operand_values())
        if (auto *step = dyn_cast<GetElementPtrInst>(next);
            step && getUnderlyingObject(step, 0) == &inst)
          step->replaceAllUsesWith(split(step, step));
  }
}
