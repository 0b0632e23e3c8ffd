//===- ExpandDivisions.cpp - Division and square root ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The hardware only estimates reciprocals. These expansions happen in LLVM IR
// so that the part which depends on the divisor alone is shared and hoisted.

#include "Prepare/Prepare.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DivisionByConstantInfo.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace coral;

static Value *callRoutine(IRBuilderBase &builder, const Twine &name,
                          ArrayRef<Value *> arguments) {
  Type *type = arguments[0]->getType();
  auto *signature = FunctionType::get(
      type, SmallVector<Type *>(arguments.size(), type), false);
  const char *suffix = type->isIntegerTy()  ? "_u64"
                       : type->isDoubleTy() ? "_f64"
                                            : "_f32";
  Module *module = builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module->getOrInsertFunction(("__coral_nv_" + name + suffix).str(),
                                  signature),
      arguments);
}

static Value *divideFloats(IRBuilderBase &builder, Value *a, Value *b) {
  // An f32 has more than twice the digits, so rounding twice does no harm.
  if (a->getType()->isHalfTy())
    return builder.CreateFPTrunc(
        builder.CreateFDiv(builder.CreateFPExt(a, builder.getFloatTy()),
                           builder.CreateFPExt(b, builder.getFloatTy())),
        a->getType());
  if (auto *dividend = dyn_cast<ConstantFP>(a);
      dividend && dividend->isExactlyValue(1))
    return callRoutine(builder, "rcp", b);
  if (auto *constant = dyn_cast<ConstantFP>(b);
      constant && b->getType()->isDoubleTy()) {
    double divisor = constant->getValue().convertToDouble();
    if (std::abs(divisor) >= 0x1p-64 && std::abs(divisor) <= 0x1p64)
      return callRoutine(builder, "div_by",
                         {a, b, ConstantFP::get(b->getType(), 1 / divisor)});
  }
  return callRoutine(builder, "div", {a, b});
}

static Value *takeSquareRoot(IRBuilderBase &builder, Value *x) {
  if (!x->getType()->isHalfTy())
    return callRoutine(builder, "sqrt", x);
  return builder.CreateFPTrunc(
      takeSquareRoot(builder, builder.CreateFPExt(x, builder.getFloatTy())),
      x->getType());
}

static Value *multiplyHigh(IRBuilderBase &builder, Value *a, Value *b) {
  unsigned bits = a->getType()->getIntegerBitWidth();
  Type *wide = builder.getIntNTy(2 * bits);
  Value *product = builder.CreateMul(builder.CreateZExt(a, wide),
                                     builder.CreateZExt(b, wide));
  return builder.CreateTrunc(builder.CreateLShr(product, bits), a->getType());
}

/// Granlund and Montgomery, "Division by invariant integers using
/// multiplication".
static Value *divideByConstant(IRBuilderBase &builder, Value *a,
                               const APInt &divisor, unsigned leadingZeros) {
  if (divisor.isPowerOf2())
    return builder.CreateLShr(a, divisor.logBase2());
  auto magic = UnsignedDivisionByConstantInfo::get(
      divisor, std::min(leadingZeros, divisor.countl_zero()));
  Value *quotient = multiplyHigh(builder, builder.CreateLShr(a, magic.PreShift),
                                 builder.getInt(magic.Magic));
  if (magic.IsAdd)
    quotient = builder.CreateAdd(
        builder.CreateLShr(builder.CreateSub(a, quotient), 1), quotient);
  return builder.CreateLShr(quotient, magic.PostShift);
}

/// An estimate of 2^32 / b that is never too large, and one Newton step, leave
/// the quotient short by at most two.
static Value *divideWords(IRBuilderBase &builder, Value *a, Value *b,
                          bool wantRemainder) {
  // Added to the bits of an f32, this multiplies by 2^32 and takes off 2 ULP.
  constexpr uint32_t scaleDown = 0x0ffffffe;
  Type *word = builder.getInt32Ty();
  Value *estimate = builder.CreateIntrinsic(Intrinsic::nvvm_ui2f_rp, {}, b);
  estimate =
      builder.CreateIntrinsic(Intrinsic::nvvm_rcp_approx_ftz_f, {}, estimate);
  estimate = builder.CreateAdd(builder.CreateBitCast(estimate, word),
                               builder.getInt32(scaleDown));
  Value *inverse = builder.CreateIntrinsic(
      Intrinsic::nvvm_f2ui_rz_ftz, {},
      builder.CreateBitCast(estimate, builder.getFloatTy()));
  Value *minusB = builder.CreateNeg(b);
  inverse = builder.CreateAdd(
      inverse,
      multiplyHigh(builder, inverse, builder.CreateMul(minusB, inverse)));

  Value *quotient = multiplyHigh(builder, a, inverse);
  Value *remainder = builder.CreateAdd(builder.CreateMul(quotient, minusB), a);
  for (unsigned step = 0; step < 2; ++step) {
    Value *isShort = builder.CreateICmpUGE(remainder, b);
    quotient = builder.CreateSelect(
        isShort, builder.CreateAdd(quotient, builder.getInt32(1)), quotient);
    remainder = builder.CreateBinaryIntrinsic(Intrinsic::umin, remainder,
                                              builder.CreateSub(remainder, b));
  }
  return wantRemainder ? remainder : quotient;
}

static Value *divideUnsigned(IRBuilderBase &builder, Value *a, Value *b,
                             bool wantRemainder) {
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  Type *type = a->getType();
  unsigned activeBits = computeKnownBits(a, layout).countMaxActiveBits();
  unsigned bits =
      std::max(activeBits, computeKnownBits(b, layout).countMaxActiveBits()) <=
              32
          ? 32
          : 64;
  a = builder.CreateZExtOrTrunc(a, builder.getIntNTy(bits));
  b = builder.CreateZExtOrTrunc(b, a->getType());

  Value *result;
  if (auto *constant = dyn_cast<ConstantInt>(b);
      constant && !constant->isZero()) {
    result =
        divideByConstant(builder, a, constant->getValue(), bits - activeBits);
    if (wantRemainder)
      result =
          builder.CreateAdd(builder.CreateMul(result, builder.CreateNeg(b)), a);
  } else if (bits == 32) {
    result = divideWords(builder, a, b, wantRemainder);
  } else {
    result = callRoutine(builder, wantRemainder ? "urem" : "udiv", {a, b});
  }
  return builder.CreateZExtOrTrunc(result, type);
}

static Value *divideSigned(IRBuilderBase &builder, Value *a, Value *b,
                           bool wantRemainder) {
  auto magnitude = [&](Value *value) -> Value * {
    if (auto *constant = dyn_cast<ConstantInt>(value))
      return builder.getInt(constant->getValue().abs());
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, value,
                                         builder.getFalse());
  };
  Value *result =
      divideUnsigned(builder, magnitude(a), magnitude(b), wantRemainder);
  Value *isNegative =
      builder.CreateIsNeg(wantRemainder ? a : builder.CreateXor(a, b));
  return builder.CreateSelect(isNegative, builder.CreateNeg(result), result);
}

static Value *expandDivision(IRBuilderBase &builder, Instruction &inst) {
  if (auto *call = dyn_cast<IntrinsicInst>(&inst);
      call && call->getIntrinsicID() == Intrinsic::sqrt)
    return takeSquareRoot(builder, call->getArgOperand(0));
  unsigned opcode = inst.getOpcode();
  if (opcode == Instruction::FDiv)
    return divideFloats(builder, inst.getOperand(0), inst.getOperand(1));
  if (!inst.isIntDivRem() || inst.getType()->getScalarSizeInBits() > 64)
    return nullptr;
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  bool wantRemainder =
      opcode == Instruction::URem || opcode == Instruction::SRem;
  return (isSigned ? divideSigned : divideUnsigned)(
      builder, inst.getOperand(0), inst.getOperand(1), wantRemainder);
}

void sass::expandDivisions(Function &function) {
  rewriteInstructions(function, expandDivision);
}
