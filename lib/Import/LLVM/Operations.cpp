//===- Operations.cpp - Operations that no GPU has ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Aggregates in memory, bf16, atomics on less than a word, and integers of more
// than 64 bits where a host would call its run-time library.

#include "Passes.h"

#include "llvm/Transforms/Utils/IntegerDivision.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace coral::nvvm {

/// Splits a load or a store of an aggregate by one level.
static Value *splitAggregate(IRBuilderBase &b, Instruction &inst) {
  Type *type = getLoadStoreType(&inst);
  const DataLayout &layout = inst.getDataLayout();
  auto *record = dyn_cast<StructType>(type);
  Value *whole = PoisonValue::get(type);
  for (unsigned index = 0;
       Type *element = ExtractValueInst::getIndexedType(type, index); ++index) {
    uint64_t offset =
        record ? layout.getStructLayout(record)->getElementOffset(index)
               : index * layout.getTypeAllocSize(element);
    Value *address = b.CreateInBoundsPtrAdd(getLoadStorePointerOperand(&inst),
                                            b.getInt64(offset));
    Align align = commonAlignment(getLoadStoreAlignment(&inst), offset);
    if (isa<StoreInst>(inst))
      b.CreateAlignedStore(b.CreateExtractValue(inst.getOperand(0), index),
                           address, align, inst.isVolatile());
    else
      whole = b.CreateInsertValue(
          whole,
          b.CreateAlignedLoad(element, address, align, inst.isVolatile()),
          index);
  }
  return whole;
}

//===----------------------------------------------------------------------===//
// bf16
//===----------------------------------------------------------------------===//

static bool isBFloat(const Value *value) {
  return value->getType()->getScalarType()->isBFloatTy();
}

static Value *widenBFloat(IRBuilderBase &b, Value *x) {
  auto like = [&](Type *scalar) {
    return x->getType()->getWithNewType(scalar);
  };
  Value *bits = b.CreateZExt(b.CreateBitCast(x, like(b.getInt16Ty())),
                             like(b.getInt32Ty()));
  return b.CreateBitCast(b.CreateShl(bits, 16), like(b.getFloatTy()));
}

static Value *roundToBFloat(IRBuilderBase &b, Value *x) {
  auto like = [&](Type *scalar) {
    return x->getType()->getWithNewType(scalar);
  };
  Type *word = like(b.getInt32Ty());
  Value *single = b.CreateFPTrunc(x, like(b.getFloatTy()));
  Value *bits = b.CreateBitCast(single, word);
  if (single != x) {
    // Rounded to odd, an f32 can be rounded again without harm.
    Value *back = b.CreateFPExt(single, x->getType());
    Value *grew = b.CreateFCmpOGT(b.CreateUnaryIntrinsic(Intrinsic::fabs, back),
                                  b.CreateUnaryIntrinsic(Intrinsic::fabs, x));
    bits = b.CreateSub(bits, b.CreateZExt(grew, word));
    bits = b.CreateOr(bits, b.CreateZExt(b.CreateFCmpONE(back, x), word));
  }
  Constant *almostHalf = ConstantInt::get(word, 0x7fff);
  Value *bias = b.CreateAdd(b.CreateAnd(b.CreateLShr(bits, 16), 1), almostHalf);
  Value *code = b.CreateLShr(b.CreateAdd(bits, bias), 16);
  code = b.CreateSelect(b.CreateFCmpUNO(x, x), almostHalf, code);
  return b.CreateBitCast(b.CreateTrunc(code, like(b.getInt16Ty())),
                         like(b.getBFloatTy()));
}

/// An f32 has more than twice the digits, so one operation rounds correctly.
/// Integers and the fused operation go through f64.
static Value *expandBFloat(IRBuilderBase &b, Instruction &inst) {
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  bool isOperation = isa<BinaryOperator, UnaryOperator, FCmpInst>(inst) ||
                     (isa<CastInst>(inst) && !isa<BitCastInst>(inst)) ||
                     (call && !call->mayReadOrWriteMemory() &&
                      !call->getCalledFunction()->isTargetIntrinsic());
  if (!isOperation ||
      !(isBFloat(&inst) || any_of(inst.operand_values(), isBFloat)))
    return nullptr;
  Type *scalar =
      isa<SIToFPInst, UIToFPInst>(inst) || (call && call->arg_size() == 3)
          ? b.getDoubleTy()
          : b.getFloatTy();
  auto x =
      map_to_vector(call ? call->args() : inst.operands(), [&](Value *value) {
        return isBFloat(value)
                   ? b.CreateFPExt(widenBFloat(b, value),
                                   value->getType()->getWithNewType(scalar))
                   : value;
      });
  Type *type =
      isBFloat(&inst) ? inst.getType()->getWithNewType(scalar) : inst.getType();
  Value *wide =
      call ? b.CreateIntrinsic(type, call->getIntrinsicID(), x)
      : isa<FPTruncInst>(inst) ? x[0]
      : isa<CastInst>(inst)
          ? b.CreateCast(cast<CastInst>(inst).getOpcode(), x[0], type)
      : isa<FCmpInst>(inst)
          ? b.CreateFCmp(cast<FCmpInst>(inst).getPredicate(), x[0], x[1])
          : b.CreateNAryOp(inst.getOpcode(), x);
  return isBFloat(&inst) ? roundToBFloat(b, wide) : wide;
}

//===----------------------------------------------------------------------===//
// Wide integers
//===----------------------------------------------------------------------===//

static bool isWide(const Value *value) {
  return value->getType()->isIntegerTy() &&
         value->getType()->getIntegerBitWidth() > 64;
}

static Value *negateIf(IRBuilderBase &b, Value *condition, Value *x) {
  return b.CreateSelect(
      condition, x->getType()->isIntegerTy() ? b.CreateNeg(x) : b.CreateFNeg(x),
      x);
}

/// Converts the leading 64 bits, with a last one that stands for all the rest.
static Value *convertFromWide(IRBuilderBase &b, Value *x, Type *type) {
  Type *wide = x->getType();
  Value *excess = b.CreateBinaryIntrinsic(
      Intrinsic::usub_sat, b.getInt64(wide->getIntegerBitWidth() - 64),
      b.CreateTrunc(b.CreateBinaryIntrinsic(Intrinsic::ctlz, x, b.getFalse()),
                    b.getInt64Ty()));
  Value *count = b.CreateZExt(excess, wide), *leading = b.CreateLShr(x, count);
  Value *isInexact = b.CreateICmpNE(b.CreateShl(leading, count), x);
  Value *rounded =
      b.CreateUIToFP(b.CreateOr(b.CreateTrunc(leading, b.getInt64Ty()),
                                b.CreateZExt(isInexact, b.getInt64Ty())),
                     type);
  Value *exponent = b.CreateBinaryIntrinsic(
      Intrinsic::umin, b.CreateAdd(excess, b.getInt64(1023)), b.getInt64(2047));
  Value *scale = b.CreateBitCast(b.CreateShl(exponent, 52), b.getDoubleTy());
  return b.CreateFPTrunc(
      b.CreateFMul(b.CreateFPExt(rounded, b.getDoubleTy()), scale), type);
}

static Value *convertToWide(IRBuilderBase &b, Value *x, Type *type) {
  x = b.CreateFPExt(x, b.getDoubleTy());
  Value *bits = b.CreateBitCast(x, b.getInt64Ty());
  Value *magnitude = b.CreateUnaryIntrinsic(Intrinsic::fabs, x);
  Value *digits = b.CreateOr(b.CreateAnd(bits, maxUIntN(52)), 1ULL << 52);
  Value *count =
      b.CreateSub(b.CreateAnd(b.CreateLShr(bits, 52), 2047), b.getInt64(1075));
  Value *large =
      b.CreateShl(b.CreateZExt(digits, type), b.CreateZExt(count, type));
  Value *small = b.CreateZExt(b.CreateFPToUI(magnitude, b.getInt64Ty()), type);
  Value *whole = b.CreateSelect(b.CreateIsNeg(count), small, large);
  return negateIf(b, b.CreateIsNeg(bits), whole);
}

static Value *expandWideConversion(IRBuilderBase &b, Instruction &inst) {
  if (isa<FPToSIInst, FPToUIInst>(inst) && isWide(&inst))
    return convertToWide(b, inst.getOperand(0), inst.getType());
  if (!isa<SIToFPInst, UIToFPInst>(inst) || !isWide(inst.getOperand(0)))
    return nullptr;
  Value *x = inst.getOperand(0);
  Value *isNegative = isa<SIToFPInst>(inst) ? b.CreateIsNeg(x) : b.getFalse();
  return negateIf(
      b, isNegative,
      convertFromWide(b, negateIf(b, isNegative, x), inst.getType()));
}

//===----------------------------------------------------------------------===//
// Narrow atomics
//===----------------------------------------------------------------------===//

/// Exchanges the word around the operand, until none of it changed meanwhile.
template <typename Atomic>
static void widenAtomic(Atomic &atomic, AtomicOrdering ordering) {
  IRBuilder<> b(&atomic);
  auto *exchange =
      dyn_cast<AtomicCmpXchgInst>(static_cast<Instruction *>(&atomic));
  Value *pointer = atomic.getPointerOperand(), *operand = atomic.getOperand(1);
  unsigned bits = operand->getType()->getPrimitiveSizeInBits();
  Value *offset = b.CreateAnd(b.CreatePtrToInt(pointer, b.getInt64Ty()), 3);
  Value *address = b.CreatePtrAdd(pointer, b.CreateNeg(offset));
  Value *shift = b.CreateShl(b.CreateTrunc(offset, b.getInt32Ty()), 3);
  LoadInst *first = b.CreateLoad(b.getInt32Ty(), address);
  first->setAtomic(AtomicOrdering::Monotonic, atomic.getSyncScopeID());

  BasicBlock *before = atomic.getParent(),
             *loop = before->splitBasicBlock(&atomic);
  BasicBlock *after = loop->splitBasicBlock(&atomic);
  loop->getTerminator()->eraseFromParent();
  b.SetInsertPoint(loop);
  PHINode *seen = b.CreatePHI(b.getInt32Ty(), 2);
  Value *oldBits = b.CreateTrunc(b.CreateLShr(seen, shift), b.getIntNTy(bits));
  Value *old = b.CreateBitCast(oldBits, operand->getType()), *result = old,
        *next;
  if constexpr (std::is_same_v<Atomic, AtomicRMWInst>) {
    next = buildAtomicRMWValue(atomic.getOperation(), b, old, operand);
  } else {
    Value *matches = b.CreateICmpEQ(old, operand);
    next = b.CreateSelect(matches, exchange->getNewValOperand(), old);
    result = b.CreateInsertValue(
        b.CreateInsertValue(PoisonValue::get(atomic.getType()), old, 0),
        matches, 1);
  }
  Value *change =
      b.CreateXor(b.CreateBitCast(next, oldBits->getType()), oldBits);
  Value *attempt = b.CreateAtomicCmpXchg(
      address, seen,
      b.CreateXor(seen,
                  b.CreateShl(b.CreateZExt(change, b.getInt32Ty()), shift)),
      Align(4), ordering, AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  seen->addIncoming(first, before);
  seen->addIncoming(b.CreateExtractValue(attempt, 0), loop);
  b.CreateCondBr(b.CreateExtractValue(attempt, 1), after, loop);
  atomic.replaceAllUsesWith(result);
  atomic.eraseFromParent();
}

static void expandToLoop(Instruction &inst) {
  if (inst.isIntDivRem() && isWide(&inst)) {
    bool isDivision = inst.getOpcode() == Instruction::UDiv ||
                      inst.getOpcode() == Instruction::SDiv;
    (isDivision ? expandDivision
                : expandRemainder)(cast<BinaryOperator>(&inst));
    return;
  }
  if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(inst) ||
      inst.getDataLayout().getTypeSizeInBits(inst.getOperand(1)->getType()) >=
          32)
    return;
  if (auto *update = dyn_cast<AtomicRMWInst>(&inst))
    return widenAtomic(*update, update->getOrdering());
  auto &exchange = cast<AtomicCmpXchgInst>(inst);
  widenAtomic(exchange, exchange.getMergedOrdering());
}

void expandOperations(Function &function) {
  for (Instruction *inst :
       to_vector(make_pointer_range(instructions(function))))
    expandToLoop(*inst);
  rewriteInstructions(function,
                      [](IRBuilderBase &b, Instruction &inst) -> Value * {
                        // No back end shares a frame's bytes between variables.
                        if (isa<LifetimeIntrinsic>(inst))
                          return &inst;
                        if (isa<LoadInst, StoreInst>(inst))
                          return getLoadStoreType(&inst)->isAggregateType()
                                     ? splitAggregate(b, inst)
                                     : nullptr;
                        if (Value *expanded = expandBFloat(b, inst))
                          return expanded;
                        return expandWideConversion(b, inst);
                      });
}

} // namespace coral::nvvm
