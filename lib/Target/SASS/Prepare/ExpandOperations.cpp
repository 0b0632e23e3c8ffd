//===- ExpandOperations.cpp - Operations that have no instruction ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Most of these intrinsics never come from a shader: InstCombine and the loop
// passes introduce them.

#include "Prepare/Prepare.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace coral;

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

/// The wrapped result, and whether it differs from the exact one.
static std::pair<Value *, Value *> computeChecked(IRBuilderBase &builder,
                                                  BinaryOpIntrinsic &call) {
  Value *a = call.getLHS(), *b = call.getRHS();
  Value *result = builder.CreateBinOp(call.getBinaryOp(), a, b);
  if (!call.isSigned() && call.getBinaryOp() != Instruction::Mul)
    return {result, call.getBinaryOp() == Instruction::Add
                        ? builder.CreateICmpULT(result, a)
                        : builder.CreateICmpULT(a, b)};
  Type *wide = a->getType()->getExtendedType();
  auto extend = [&](Value *value) {
    return builder.CreateIntCast(value, wide, call.isSigned());
  };
  Value *exact = builder.CreateBinOp(call.getBinaryOp(), extend(a), extend(b));
  return {result, builder.CreateICmpNE(exact, extend(result))};
}

static Value *expandChecked(IRBuilderBase &builder, BinaryOpIntrinsic &call) {
  if (call.getIntrinsicID() == Intrinsic::usub_sat)
    return builder.CreateSub(builder.CreateBinaryIntrinsic(
                                 Intrinsic::umax, call.getLHS(), call.getRHS()),
                             call.getRHS());
  auto [result, overflowed] = computeChecked(builder, call);
  if (isa<WithOverflowInst>(call))
    return builder.CreateInsertValue(
        builder.CreateInsertValue(PoisonValue::get(call.getType()), result, 0),
        overflowed, 1);
  unsigned bits = result->getType()->getIntegerBitWidth();
  // A signed overflow goes the way of the first operand's sign.
  Value *limit =
      call.isSigned()
          ? builder.CreateXor(builder.CreateAShr(call.getLHS(), bits - 1),
                              APInt::getSignedMaxValue(bits))
          : builder.getInt(call.getBinaryOp() == Instruction::Add
                               ? APInt::getAllOnes(bits)
                               : APInt::getZero(bits));
  return builder.CreateSelect(overflowed, limit, result);
}

static Value *expandFunnelShift(IRBuilderBase &builder, IntrinsicInst &call) {
  unsigned bits = call.getType()->getIntegerBitWidth();
  Value *high = call.getArgOperand(0), *low = call.getArgOperand(1);
  Value *count = builder.CreateAnd(call.getArgOperand(2), bits - 1);
  if (auto *constant = dyn_cast<ConstantInt>(call.getArgOperand(2)))
    count = builder.getIntN(bits, constant->getValue().urem(bits));
  else if (!isPowerOf2_32(bits))
    return nullptr;
  // In two steps, so that a count of zero shifts the other half out entirely.
  Value *rest = builder.CreateSub(builder.getIntN(bits, bits - 1), count);
  if (call.getIntrinsicID() == Intrinsic::fshl)
    return builder.CreateOr(
        builder.CreateShl(high, count),
        builder.CreateLShr(builder.CreateLShr(low, 1), rest));
  return builder.CreateOr(builder.CreateShl(builder.CreateShl(high, 1), rest),
                          builder.CreateLShr(low, count));
}

/// Shifts more than 64 bits, by one bit of the count at a time.
static Value *expandWideShift(IRBuilderBase &builder, BinaryOperator &shift) {
  unsigned bits = shift.getType()->getIntegerBitWidth();
  if (bits <= 64 || isa<Constant>(shift.getOperand(1)))
    return nullptr;
  Value *x = shift.getOperand(0);
  Value *count = builder.CreateTrunc(shift.getOperand(1), builder.getInt32Ty());
  for (unsigned step = 1; step < bits; step *= 2)
    x = builder.CreateSelect(
        builder.CreateIsNull(builder.CreateAnd(count, step)), x,
        builder.CreateBinOp(shift.getOpcode(), x, builder.getIntN(bits, step)));
  return x;
}

/// Counts or reverses the bits of a type other than i32 through words.
static Value *expandBitOperation(IRBuilderBase &builder, IntrinsicInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  Type *type = call.getType();
  unsigned bits = type->getIntegerBitWidth(), words = divideCeil(bits, 32);
  Type *wide = builder.getIntNTy(32 * words);
  unsigned padding = 32 * words - bits;
  Value *source = builder.CreateZExt(call.getArgOperand(0), wide);
  if (id == Intrinsic::cttz && padding)
    source = builder.CreateOr(source, APInt::getOneBitSet(32 * words, bits));

  bool reverses = id == Intrinsic::bitreverse || id == Intrinsic::bswap;
  Value *result =
      Constant::getNullValue(reverses ? wide : builder.getInt32Ty());
  for (unsigned step = 0; step < words; ++step) {
    unsigned index = id == Intrinsic::cttz ? words - 1 - step : step;
    Value *word = builder.CreateTrunc(builder.CreateLShr(source, 32ULL * index),
                                      builder.getInt32Ty());
    if (reverses) {
      Value *part =
          builder.CreateZExt(builder.CreateUnaryIntrinsic(id, word), wide);
      result = builder.CreateOr(
          result, builder.CreateShl(part, 32ULL * (words - 1 - index)));
    } else if (id == Intrinsic::ctpop) {
      result =
          builder.CreateAdd(result, builder.CreateUnaryIntrinsic(id, word));
    } else {
      Value *before = builder.CreateSelect(builder.CreateIsNull(word), result,
                                           builder.getInt32(0));
      result = builder.CreateAdd(
          before, builder.CreateBinaryIntrinsic(id, word, builder.getFalse()));
    }
  }
  if (reverses)
    result = builder.CreateLShr(result, padding);
  else if (id == Intrinsic::ctlz)
    result = builder.CreateSub(result, builder.getInt32(padding));
  return builder.CreateZExtOrTrunc(result, type);
}

//===----------------------------------------------------------------------===//
// Floating point
//===----------------------------------------------------------------------===//

static Value *getBits(IRBuilderBase &builder, Value *x) {
  return builder.CreateBitCast(
      x, builder.getIntNTy(x->getType()->getScalarSizeInBits()));
}

/// The bits of each class form one range, so every test is a comparison.
static Value *expandClassTest(IRBuilderBase &builder, Value *x,
                              unsigned classes) {
  const fltSemantics &format = x->getType()->getFltSemantics();
  APInt infinity = APFloat::getInf(format).bitcastToAPInt();
  APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
  APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
  APInt sign = APInt::getSignMask(infinity.getBitWidth());
  APInt zero = APInt::getZero(infinity.getBitWidth());
  struct Range {
    unsigned positive, negative;
    APInt first, end;
  };
  const Range ranges[] = {{fcPosZero, fcNegZero, zero, zero + 1},
                          {fcPosSubnormal, fcNegSubnormal, zero + 1, normal},
                          {fcPosNormal, fcNegNormal, normal, infinity},
                          {fcPosInf, fcNegInf, infinity, infinity + 1},
                          {fcSNan, fcSNan, infinity + 1, quiet},
                          {fcQNan, fcQNan, quiet, sign}};
  Value *bits = getBits(builder, x);
  Value *magnitude = builder.CreateAnd(bits, ~sign);
  Value *result = builder.getFalse();
  for (const Range &range : ranges) {
    bool positive = classes & range.positive,
         negative = classes & range.negative;
    if (!positive && !negative)
      continue;
    Value *distance = builder.CreateSub(
        positive && negative ? magnitude : bits,
        builder.getInt(positive ? range.first : range.first | sign));
    result =
        builder.CreateOr(builder.CreateICmpULT(
                             distance, builder.getInt(range.end - range.first)),
                         result);
  }
  return result;
}

static Value *computeInF32(IRBuilderBase &builder, IntrinsicInst &call) {
  SmallVector<Value *, 2> arguments;
  for (Value *argument : call.args())
    arguments.push_back(builder.CreateFPExt(argument, builder.getFloatTy()));
  return builder.CreateFPTrunc(builder.CreateIntrinsic(builder.getFloatTy(),
                                                       call.getIntrinsicID(),
                                                       arguments),
                               call.getType());
}

static Value *expandSaturatingConversion(IRBuilderBase &builder,
                                         IntrinsicInst &call) {
  Value *x = call.getArgOperand(0);
  Type *type = call.getType();
  if (x->getType()->isHalfTy())
    return builder.CreateIntrinsic(
        type, call.getIntrinsicID(),
        builder.CreateFPExt(x, builder.getFloatTy()));
  unsigned bits = type->getIntegerBitWidth();
  if (bits >= 32)
    return nullptr;
  Value *word =
      builder.CreateIntrinsic(builder.getInt32Ty(), call.getIntrinsicID(), x);
  if (call.getIntrinsicID() == Intrinsic::fptoui_sat) {
    word = builder.CreateBinaryIntrinsic(Intrinsic::umin, word,
                                         builder.getInt32(maxUIntN(bits)));
  } else {
    word = builder.CreateBinaryIntrinsic(Intrinsic::smin, word,
                                         builder.getInt32(maxIntN(bits)));
    word = builder.CreateBinaryIntrinsic(Intrinsic::smax, word,
                                         builder.getInt32(minIntN(bits)));
  }
  return builder.CreateTrunc(word, type);
}

/// Each narrow lane of a vector has a register to itself, so a bitcast from or
/// to such a vector moves bits. InstCombine makes one of a truncated masked
/// load.
static Value *expandLaneCast(IRBuilderBase &builder, BitCastInst &cast) {
  auto getNarrowLanes = [](Type *type) {
    auto *vector = dyn_cast<FixedVectorType>(type);
    return vector && type->getScalarSizeInBits() < 32 ? vector->getNumElements()
                                                      : 1;
  };
  Value *source = cast.getOperand(0);
  Type *from = source->getType(), *to = cast.getType();
  unsigned lanesFrom = getNarrowLanes(from), lanesTo = getNarrowLanes(to);
  if (lanesFrom == 1 && lanesTo == 1)
    return nullptr;

  Type *whole = builder.getIntNTy(to->getPrimitiveSizeInBits());
  Value *bits = lanesFrom == 1 ? builder.CreateBitCast(source, whole)
                               : Constant::getNullValue(whole);
  for (unsigned i = 0; lanesFrom > 1 && i < lanesFrom; ++i) {
    Value *lane = getBits(builder, builder.CreateExtractElement(source, i));
    bits = builder.CreateOr(builder.CreateShl(builder.CreateZExt(lane, whole),
                                              i * from->getScalarSizeInBits()),
                            bits);
  }
  if (lanesTo == 1)
    return builder.CreateBitCast(bits, to);
  unsigned width = to->getScalarSizeInBits();
  Value *result = PoisonValue::get(to);
  for (unsigned i = 0; i < lanesTo; ++i) {
    Value *lane = builder.CreateTrunc(builder.CreateLShr(bits, i * width),
                                      builder.getIntNTy(width));
    result = builder.CreateInsertElement(
        result, builder.CreateBitCast(lane, to->getScalarType()), i);
  }
  return result;
}

/// An f16 takes part in comparisons and conversions as an f32. Every integer
/// that an f32 would round is beyond the range of an f16.
static Value *widenHalves(IRBuilderBase &builder, Instruction &inst) {
  Type *f32 = builder.getFloatTy();
  if (isa<SIToFPInst, UIToFPInst>(inst) && inst.getType()->isHalfTy())
    return builder.CreateFPTrunc(
        builder.CreateCast(cast<CastInst>(inst).getOpcode(), inst.getOperand(0),
                           f32),
        inst.getType());
  bool widens = isa<FCmpInst, FPToSIInst, FPToUIInst>(inst) ||
                (isa<FPExtInst>(inst) && inst.getType() != f32);
  if (widens && inst.getOperand(0)->getType()->isHalfTy())
    for (Use &operand : inst.operands())
      operand = builder.CreateFPExt(operand, f32);
  return nullptr;
}

static Value *expandIntrinsic(IRBuilderBase &builder, IntrinsicInst &call) {
  if (auto *checked = dyn_cast<BinaryOpIntrinsic>(&call))
    return expandChecked(builder, *checked);
  auto argument = [&](unsigned index) { return call.getArgOperand(index); };
  Type *type = call.getType();
  switch (Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::scmp:
  case Intrinsic::ucmp: {
    auto test = [&](CmpInst::Predicate predicate) {
      return builder.CreateZExt(
          builder.CreateICmp(predicate, argument(0), argument(1)), type);
    };
    return builder.CreateSub(test(CmpIntrinsic::getGTPredicate(id)),
                             test(CmpIntrinsic::getLTPredicate(id)));
  }
  case Intrinsic::abs:
    return type->isIntegerTy(32)
               ? nullptr
               : builder.CreateSelect(builder.CreateIsNeg(argument(0)),
                                      builder.CreateNeg(argument(0)),
                                      argument(0));
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return type->isIntegerTy(32) ? nullptr : expandFunnelShift(builder, call);
  case Intrinsic::ctpop:
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
  case Intrinsic::bitreverse:
  case Intrinsic::bswap:
    return type->isIntegerTy(32) ? nullptr : expandBitOperation(builder, call);
  case Intrinsic::is_fpclass:
    return expandClassTest(builder, argument(0),
                           cast<ConstantInt>(argument(1))->getZExtValue());
  case Intrinsic::minimum:
  case Intrinsic::maximum:
    return builder.CreateSelect(
        builder.CreateFCmpUNO(argument(0), argument(1)),
        ConstantFP::getQNaN(type),
        builder.CreateBinaryIntrinsic(id == Intrinsic::minimum
                                          ? Intrinsic::minimumnum
                                          : Intrinsic::maximumnum,
                                      argument(0), argument(1)));
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimumnum:
  case Intrinsic::maximumnum:
  case Intrinsic::floor:
  case Intrinsic::ceil:
  case Intrinsic::trunc:
  case Intrinsic::roundeven:
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
    return type->isHalfTy() ? computeInF32(builder, call) : nullptr;
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return expandSaturatingConversion(builder, call);
  default:
    return nullptr;
  }
}

//===----------------------------------------------------------------------===//
// Memory and the warp
//===----------------------------------------------------------------------===//

/// The hardware wants a power of two, naturally aligned.
static Value *splitOddAccess(IRBuilderBase &builder,
                             const MemoryAccess &access) {
  unsigned bytes = access.getBytes();
  unsigned pieceBytes = commonAlignment(access.align, bytes).value();
  if (pieceBytes >= std::min(bytes, 4U) && (bytes != 3))
    return nullptr;
  Type *exact = builder.getIntNTy(
      access.inst->getDataLayout().getTypeSizeInBits(access.type));
  Type *whole = builder.getIntNTy(8 * bytes),
       *piece = builder.getIntNTy(8 * pieceBytes);
  Value *bits =
      access.stored
          ? builder.CreateZExt(
                builder.CreateBitOrPointerCast(access.stored, exact), whole)
          : Constant::getNullValue(whole);
  for (uint64_t offset = 0; offset < bytes; offset += pieceBytes) {
    Value *address =
        builder.CreatePtrAdd(*access.pointer, builder.getInt64(offset));
    if (access.stored) {
      createStore(
          builder,
          builder.CreateTrunc(builder.CreateLShr(bits, 8 * offset), piece),
          address, Align(pieceBytes), access.guard);
      continue;
    }
    Value *part =
        createLoad(builder, piece, address, Align(pieceBytes), access.guard);
    bits = builder.CreateOr(
        builder.CreateShl(builder.CreateZExt(part, whole), 8 * offset), bits);
  }
  return builder.CreateBitOrPointerCast(builder.CreateTrunc(bits, exact),
                                        access.type);
}

/// A vector of narrow lanes moves as one integer.
static Value *packAccess(IRBuilderBase &builder, Instruction &inst) {
  Type *type = getLoadStoreType(&inst);
  if (!type->isVectorTy() || type->isPtrOrPtrVectorTy() ||
      type->getScalarSizeInBits() % 32 == 0)
    return nullptr;
  Type *bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
  Value *pointer = getLoadStorePointerOperand(&inst);
  Align align = getLoadStoreAlignment(&inst);
  if (isa<StoreInst>(inst))
    return builder.CreateAlignedStore(
        builder.CreateBitCast(inst.getOperand(0), bits), pointer, align,
        inst.isVolatile());
  LoadInst *load =
      builder.CreateAlignedLoad(bits, pointer, align, inst.isVolatile());
  load->copyMetadata(inst, LLVMContext::MD_invariant_load);
  return builder.CreateBitCast(load, type);
}

static bool hasInstruction(const AtomicRMWInst &atomic) {
  bool isShared = atomic.getPointerAddressSpace() == SharedSpace;
  switch (atomic.getOperation()) {
  case AtomicRMWInst::Xchg:
    return true;
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::And:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
  case AtomicRMWInst::Min:
  case AtomicRMWInst::Max:
  case AtomicRMWInst::UMin:
  case AtomicRMWInst::UMax:
    return !isShared || atomic.getType()->isIntegerTy(32);
  case AtomicRMWInst::FAdd:
    return !isShared && !atomic.getType()->isHalfTy();
  default:
    return false;
  }
}

/// Puts `inst` in a loop of its own, with a builder at the loop's start. `body`
/// returns the value that replaces it, and whether the loop is done.
static void replaceByLoop(
    Instruction &inst,
    function_ref<std::pair<Value *, Value *>(IRBuilderBase &, BasicBlock *)>
        body) {
  BasicBlock *before = inst.getParent();
  BasicBlock *loop = before->splitBasicBlock(&inst);
  BasicBlock *after = loop->splitBasicBlock(inst.getNextNode());
  IRBuilder<> builder(&inst);
  auto [result, done] = body(builder, before);
  loop->getTerminator()->eraseFromParent();
  BranchInst::Create(after, loop, done, loop);
  inst.replaceAllUsesWith(result);
  inst.eraseFromParent();
}

static void expandToCompareExchange(AtomicRMWInst &atomic) {
  IRBuilder<> entry(&atomic);
  Type *bits = entry.getIntNTy(atomic.getType()->getScalarSizeInBits());
  LoadInst *first = entry.CreateAlignedLoad(bits, atomic.getPointerOperand(),
                                            atomic.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  replaceByLoop(atomic, [&](IRBuilderBase &builder, BasicBlock *before) {
    PHINode *seen = builder.CreatePHI(bits, 2);
    Value *old = builder.CreateBitCast(seen, atomic.getType());
    Value *updated = buildAtomicRMWValue(atomic.getOperation(), builder, old,
                                         atomic.getValOperand());
    Value *attempt = builder.CreateAtomicCmpXchg(
        atomic.getPointerOperand(), seen, builder.CreateBitCast(updated, bits),
        atomic.getAlign(), atomic.getOrdering(), AtomicOrdering::Monotonic,
        atomic.getSyncScopeID());
    seen->addIncoming(first, before);
    seen->addIncoming(builder.CreateExtractValue(attempt, 0),
                      builder.GetInsertBlock());
    return std::pair(old, builder.CreateExtractValue(attempt, 1));
  });
}

static std::optional<uint32_t> getReductionIdentity(Intrinsic::ID id) {
  switch (id) {
  case Intrinsic::nvvm_redux_sync_add:
  case Intrinsic::nvvm_redux_sync_or:
  case Intrinsic::nvvm_redux_sync_xor:
  case Intrinsic::nvvm_redux_sync_umax:
    return 0;
  case Intrinsic::nvvm_redux_sync_and:
  case Intrinsic::nvvm_redux_sync_umin:
    return UINT32_MAX;
  case Intrinsic::nvvm_redux_sync_min:
    return INT32_MAX;
  case Intrinsic::nvvm_redux_sync_max:
    return INT32_MIN;
  default:
    return std::nullopt;
  }
}

/// REDUX covers all lanes that run together, and they may hold different masks.
/// Each round serves the mask of the highest lane that is left.
static void reduceMaskByMask(IntrinsicInst &call, uint32_t identity) {
  IRBuilder<> entry(&call);
  Value *mask = call.getArgOperand(1);
  entry.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {}, mask);
  replaceByLoop(call, [&](IRBuilderBase &builder, BasicBlock *) {
    auto reduce = [&](Intrinsic::ID id, Value *value) {
      // A mask of zero stands for the lanes that are here.
      return builder.CreateIntrinsic(id, {}, {value, builder.getInt32(0)});
    };
    Value *isServed = builder.CreateICmpEQ(
        mask, reduce(Intrinsic::nvvm_redux_sync_umax, mask));
    Value *share = builder.CreateSelect(isServed, call.getArgOperand(0),
                                        builder.getInt32(identity));
    return std::pair<Value *, Value *>(reduce(call.getIntrinsicID(), share),
                                       isServed);
  });
}

/// Expands the operations that become loops.
static void expandToLoop(Instruction &inst) {
  if (auto *atomic = dyn_cast<AtomicRMWInst>(&inst);
      atomic && !hasInstruction(*atomic))
    return expandToCompareExchange(*atomic);
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  if (!call)
    return;
  if (std::optional<uint32_t> identity =
          getReductionIdentity(call->getIntrinsicID())) {
    if (!isa<Constant>(call->getArgOperand(1)))
      reduceMaskByMask(*call, *identity);
  }
}

void sass::expandOperations(Function &function) {
  for (Instruction *inst :
       to_vector(make_pointer_range(instructions(function))))
    expandToLoop(*inst);
  rewriteInstructions(function, [](IRBuilderBase &builder, Instruction &inst) {
    if (Value *packed = isa<LoadInst, StoreInst>(inst)
                            ? packAccess(builder, inst)
                            : nullptr)
      return packed;
    if (inst.isShift())
      return expandWideShift(builder, cast<BinaryOperator>(inst));
    if (std::optional<MemoryAccess> access = MemoryAccess::match(inst))
      return access->type->isAggregateType() ? nullptr
                                             : splitOddAccess(builder, *access);
    if (auto *call = dyn_cast<IntrinsicInst>(&inst))
      return expandIntrinsic(builder, *call);
    if (auto *cast = dyn_cast<BitCastInst>(&inst))
      return expandLaneCast(builder, *cast);
    return widenHalves(builder, inst);
  });
}
