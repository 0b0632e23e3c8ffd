//===- Rounding.cpp - Rounding modes and narrow formats -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Most targets round only to nearest. A directed result is the nearest one or
// its neighbour, and the sign of the error says which.

#include "Rounding.h"

#include "coral/Import/PTX/Import.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace coral::ptx {

static constexpr StringLiteral modeNames[] = {"rn", "rz", "rm", "rp"};

static Value *getBits(IRBuilderBase &b, Value *x) {
  return b.CreateBitCast(x, b.getIntNTy(x->getType()->getScalarSizeInBits()));
}

/// Whether `mode` rounds a magnitude of this sign up.
static Value *roundsAway(IRBuilderBase &b, Value *isNegative, Rounding mode) {
  return mode == Rounding::Down ? isNegative
         : mode == Rounding::Up ? b.CreateNot(isNegative)
                                : b.getFalse();
}

Value *reround(IRBuilderBase &b, Value *nearest, Inexact error, Rounding mode) {
  if (mode == Rounding::Nearest)
    return nearest;
  Value *bits = getBits(b, nearest), *isNegative = b.CreateIsNeg(bits);
  Value *isTooSmall = b.CreateSelect(isNegative, error.isBelow, error.isAbove);
  Value *isTooLarge = b.CreateSelect(isNegative, error.isAbove, error.isBelow);
  Value *step = b.CreateSelect(roundsAway(b, isNegative, mode),
                               b.CreateZExt(isTooSmall, bits->getType()),
                               b.CreateSExt(isTooLarge, bits->getType()));
  return b.CreateBitCast(b.CreateAdd(bits, step), nearest->getType());
}

Value *roundToOdd(IRBuilderBase &b, Value *nearest, Inexact error) {
  Value *bits = getBits(b, reround(b, nearest, error, Rounding::Zero));
  return b.CreateBitCast(
      b.CreateOr(bits, b.CreateZExt(b.CreateOr(error.isAbove, error.isBelow),
                                    bits->getType())),
      nearest->getType());
}

Value *createRounded(IRBuilderBase &b, StringRef operation,
                     ArrayRef<Value *> operands, Rounding mode, bool flushes) {
  if (mode == Rounding::Nearest && !flushes)
    return operation == "add" ? b.CreateFAdd(operands[0], operands[1])
           : operation == "mul"
               ? b.CreateFMul(operands[0], operands[1])
               : b.CreateFMA(operands[0], operands[1], operands[2]);
  return b.CreateIntrinsic(
      Intrinsic::lookupIntrinsicID(
          ("llvm.nvvm." + operation + "." + modeNames[unsigned(mode)] +
           (flushes ? ".ftz" : "") +
           (operands[0]->getType()->isFloatTy() ? ".f" : ".d"))
              .str()),
      operands);
}

Value *flushByBits(IRBuilderBase &b, Value *x) {
  APInt exponent =
      APFloat::getInf(x->getType()->getFltSemantics()).bitcastToAPInt();
  Value *bits = getBits(b, x);
  return b.CreateBitCast(
      b.CreateSelect(
          b.CreateIsNull(b.CreateAnd(bits, exponent)),
          b.CreateAnd(bits, APInt::getSignMask(exponent.getBitWidth())), bits),
      x->getType());
}

Value *callLibrary(IRBuilderBase &b, StringRef name, Type *result,
                   ArrayRef<Value *> arguments) {
  auto types = map_to_vector(
      arguments, [](Value *argument) { return argument->getType(); });
  return b.CreateCall(
      b.GetInsertBlock()->getModule()->getOrInsertFunction(
          ("__coral_" + name + "_f" + Twine(types[0]->getScalarSizeInBits()))
              .str(),
          FunctionType::get(result, types, false)),
      arguments);
}

//===----------------------------------------------------------------------===//
// Narrow formats
//===----------------------------------------------------------------------===//

namespace {
/// The codes of a format, without the sign.
struct Codes {
  explicit Codes(DataType format)
      : signBit(format.exponentBits + format.fractionBits),
        allOnes(maxUIntN(signBit)), bias(maxUIntN(format.exponentBits - 1)),
        // e4m3 has one NaN and no infinity, and the formats below it neither.
        largest(format.exponentBits >= 5
                    ? allOnes - (1U << format.fractionBits)
                    : allOnes - (format.exponentBits == 4)) {}

  unsigned signBit, allOnes, bias, largest;
};
} // namespace

constexpr unsigned singleFraction = 23, singleBias = 127;

Value *encode(IRBuilderBase &b, Value *x, DataType format, Rounding mode,
              bool staysFinite) {
  Codes codes(format);
  auto least = [&](Value *value, Value *other) {
    return b.CreateBinaryIntrinsic(Intrinsic::umin, value, other);
  };
  Value *bits = getBits(b, x), *one = b.getInt32(1);
  Value *magnitude = b.CreateAnd(bits, INT32_MAX),
        *shift = b.getInt32(singleFraction - format.fractionBits);
  if (codes.bias != singleBias) {
    // Rebias the exponent; below the least normal one, shift further instead.
    Value *leastNormal = b.getInt32(singleBias + 1 - codes.bias);
    Value *exponent = least(
        b.CreateBinaryIntrinsic(Intrinsic::umax,
                                b.CreateLShr(magnitude, singleFraction), one),
        leastNormal);
    magnitude = b.CreateSub(
        magnitude, b.CreateShl(b.CreateSub(exponent, one), singleFraction));
    shift = least(b.CreateAdd(shift, b.CreateSub(leastNormal, exponent)),
                  b.getInt32(singleFraction + 2));
  }
  Value *lost = b.CreateSub(b.CreateShl(one, shift), one),
        *away = roundsAway(b, b.CreateIsNeg(bits), mode);
  bool isDirected = mode != Rounding::Nearest && mode != Rounding::NearestAway;
  Value *increment =
      isDirected
          ? b.CreateSelect(away, lost, b.getInt32(0))
          : b.CreateAdd(b.CreateLShr(lost, 1),
                        mode == Rounding::Nearest
                            ? b.CreateAnd(b.CreateLShr(magnitude, shift), 1)
                            : one);
  Value *mayOverflow =
      staysFinite || !isDirected
          ? b.getInt1(!staysFinite)
          : b.CreateOr(away, b.CreateFCmpOEQ(
                                 b.CreateUnaryIntrinsic(Intrinsic::fabs, x),
                                 ConstantFP::getInfinity(x->getType())));
  Value *code = least(b.CreateLShr(b.CreateAdd(magnitude, increment), shift),
                      b.CreateAdd(b.getInt32(codes.largest),
                                  b.CreateZExt(mayOverflow, b.getInt32Ty())));
  code = b.CreateOr(code, b.CreateShl(b.CreateLShr(bits, 31), codes.signBit));
  return b.CreateSelect(b.CreateFCmpUNO(x, x), b.getInt32(codes.allOnes), code);
}

Value *decode(IRBuilderBase &b, Value *code, DataType format) {
  Codes codes(format);
  Type *single = b.getFloatTy();
  code = b.CreateZExt(code, b.getInt32Ty());
  Value *magnitude = b.CreateAnd(code, codes.allOnes);
  Value *value = b.CreateFMul(
      b.CreateBitCast(
          b.CreateShl(magnitude, singleFraction - format.fractionBits), single),
      ConstantFP::get(single, std::ldexp(1.0, singleBias - codes.bias)));
  bool hasInfinity = format.exponentBits >= 5;
  if (hasInfinity)
    value =
        b.CreateSelect(b.CreateICmpUGT(magnitude, b.getInt32(codes.largest)),
                       ConstantFP::getInfinity(single), value);
  value = b.CreateCopySign(
      value, b.CreateBitCast(b.CreateShl(code, 31 - codes.signBit), single));
  return b.CreateSelect(
      b.CreateICmpUGT(magnitude, b.getInt32(codes.largest + hasInfinity)),
      ConstantFP::getNaN(single), value);
}

//===----------------------------------------------------------------------===//
// NVIDIA's operations on other targets
//===----------------------------------------------------------------------===//

/// The rounded sum and its exact error.
static std::pair<Value *, Value *> twoSum(IRBuilderBase &b, Value *x,
                                          Value *y) {
  Value *sum = b.CreateFAdd(x, y), *fromY = b.CreateFSub(sum, x);
  return {sum, b.CreateFAdd(b.CreateFSub(x, b.CreateFSub(sum, fromY)),
                            b.CreateFSub(y, fromY))};
}

/// Compares `high + low` with `rounded`, where `high` is that sum's nearest
/// f64.
static Inexact compare(IRBuilderBase &b, Value *high, Value *low,
                       Value *rounded) {
  Value *excess = b.CreateSelect(b.CreateFCmpOEQ(high, rounded), low,
                                 b.CreateFSub(high, rounded));
  Value *zero = ConstantFP::getZero(high->getType());
  return {b.CreateFCmpOGT(excess, zero), b.CreateFCmpOLT(excess, zero)};
}

/// Boldo and Muller, "Exact and approximated error of the FMA" (2011). Their
/// algorithm must neither overflow nor underflow, so it runs on the fractions.
/// A term far below the other acts only through its sign, and may move closer.
static Inexact findDoubleError(IRBuilderBase &b, ArrayRef<Value *> x,
                               Value *rounded) {
  constexpr int widestGap = 200;
  Type *wide = b.getDoubleTy();
  auto fraction = [&](Value *value) {
    return callLibrary(b, "frexp_fract", wide, value);
  };
  auto exponent = [&](Value *value) {
    return callLibrary(b, "frexp_exp", b.getInt32Ty(), value);
  };
  Value *zero = ConstantFP::getZero(wide), *p = fraction(x[0]),
        *q = fraction(x[1]);
  Value *scale = b.CreateAdd(exponent(x[0]), exponent(x[1]));
  Value *addendScale =
      b.CreateSelect(b.CreateFCmpOEQ(x[2], zero), scale, exponent(x[2]));
  scale = b.CreateBinaryIntrinsic(
      Intrinsic::smax, scale, b.CreateSub(addendScale, b.getInt32(widestGap)));
  Value *gap = b.CreateBinaryIntrinsic(
      Intrinsic::smax, b.CreateSub(addendScale, scale), b.getInt32(-widestGap));
  Value *addend = callLibrary(b, "ldexp", wide, {fraction(x[2]), gap});

  Value *high = b.CreateFMA(p, q, addend), *product = b.CreateFMul(p, q);
  auto [alpha, alphaError] =
      twoSum(b, addend, b.CreateFMA(p, q, b.CreateFNeg(product)));
  auto [beta, betaError] = twoSum(b, product, alpha);
  Value *low = b.CreateFAdd(b.CreateFAdd(b.CreateFSub(beta, high), betaError),
                            alphaError);
  Inexact error =
      compare(b, high, low,
              callLibrary(b, "ldexp", wide, {rounded, b.CreateNeg(scale)}));
  Value *hasProduct = b.CreateFCmpONE(product, zero);
  return {b.CreateAnd(error.isAbove, hasProduct),
          b.CreateAnd(error.isBelow, hasProduct)};
}

static Value *expandFused(IRBuilderBase &b, ArrayRef<Value *> x,
                          Rounding mode) {
  Value *nearest = b.CreateFMA(x[0], x[1], x[2]);
  if (mode == Rounding::Nearest)
    return nearest;
  if (nearest->getType()->isDoubleTy())
    return reround(b, nearest, findDoubleError(b, x, nearest), mode);
  auto widen = [&](Value *value) {
    return b.CreateFPExt(value, b.getDoubleTy());
  };
  auto [high, low] =
      twoSum(b, b.CreateFMul(widen(x[0]), widen(x[1])), widen(x[2]));
  return reround(b, nearest, compare(b, high, low, widen(nearest)), mode);
}

static Value *expandRounded(IRBuilderBase &b, IntrinsicInst &call,
                            StringRef operation, Rounding mode, bool flushes) {
  auto adjust = [&](Value *value) {
    return flushes ? flushByBits(b, value) : value;
  };
  SmallVector<Value *, 3> x;
  for (Value *argument : call.args())
    x.push_back(adjust(argument));
  if (operation == "add")
    x.insert(x.begin() + 1, ConstantFP::get(call.getType(), 1));
  // Rounding down mirrors rounding up, which gives an exact zero its sign.
  if (mode == Rounding::Down)
    for (size_t index = 0; index < x.size(); index += 2)
      x[index] = b.CreateFNeg(x[index]);
  x.resize(3, ConstantFP::getNegativeZero(call.getType()));
  return adjust(mode == Rounding::Down
                    ? b.CreateFNeg(expandFused(b, x, Rounding::Up))
                    : expandFused(b, x, mode));
}

static Value *expandPermutation(IRBuilderBase &b, IntrinsicInst &call) {
  Value *result = b.getInt32(0);
  for (unsigned index = 0; index < 4; ++index) {
    Value *selector = b.CreateLShr(call.getArgOperand(2), 4 * index);
    auto isSet = [&](unsigned bit) {
      return b.CreateIsNotNull(b.CreateAnd(selector, bit));
    };
    Value *word =
        b.CreateSelect(isSet(4), call.getArgOperand(1), call.getArgOperand(0));
    Value *byte = b.CreateTrunc(
        b.CreateLShr(word, b.CreateShl(b.CreateAnd(selector, 3), 3)),
        b.getInt8Ty());
    byte = b.CreateSelect(isSet(8), b.CreateAShr(byte, 7), byte);
    result = b.CreateOr(
        b.CreateShl(b.CreateZExt(byte, b.getInt32Ty()), 8 * index), result);
  }
  return result;
}

/// Lanes match if they agree in a ballot on each bit.
static Value *expandMatch(IRBuilderBase &b, IntrinsicInst &call) {
  auto ballot = [&](Value *vote) {
    return b.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync,
                             {call.getArgOperand(0), vote});
  };
  Value *peers = ballot(b.getTrue());
  for (unsigned bit = 0; bit < 32; ++bit) {
    Value *isClear =
        b.CreateIsNull(b.CreateAnd(call.getArgOperand(1), 1U << bit));
    peers =
        b.CreateAnd(peers, b.CreateXor(ballot(b.CreateNot(isClear)),
                                       b.CreateSExt(isClear, b.getInt32Ty())));
  }
  return peers;
}

std::optional<RoundedOperation> matchRoundedOperation(StringRef intrinsic) {
  RoundedOperation found;
  StringRef mode;
  if (!intrinsic.consume_front("llvm.nvvm."))
    return std::nullopt;
  std::tie(found.name, intrinsic) = intrinsic.split('.');
  std::tie(mode, intrinsic) = intrinsic.split('.');
  found.flushes = intrinsic.consume_front("ftz.");
  found.mode = Rounding(find(modeNames, mode) - modeNames);
  if (!is_contained({"add", "mul", "fma"}, found.name) ||
      !is_contained(modeNames, mode) ||
      (intrinsic != "f" && intrinsic != "d") ||
      (mode == "rn" && !found.flushes))
    return std::nullopt;
  return found;
}

/// NVIDIA's chips give some value for a zero divisor, and for the one quotient
/// that overflows. A processor would trap.
static void guardDivision(Instruction &division) {
  Value *divisor = division.getOperand(1);
  if (auto *known = dyn_cast<ConstantInt>(divisor);
      known && !known->isZero() && !known->isMinusOne())
    return;
  IRBuilder<> b(&division);
  Type *type = division.getType();
  Value *traps = b.CreateIsNull(divisor);
  if (division.getOpcode() == Instruction::SDiv ||
      division.getOpcode() == Instruction::SRem)
    traps = b.CreateOr(
        traps,
        b.CreateAnd(
            b.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
            b.CreateICmpEQ(
                division.getOperand(0),
                ConstantInt::get(type, APInt::getSignedMinValue(
                                           type->getScalarSizeInBits())))));
  division.setOperand(
      1, b.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
}

void expandNVIDIAOperations(Module &module) {
  for (Function &function : module)
    for (Instruction &inst : instructions(function))
      if (inst.isIntDivRem())
        guardDivision(inst);
  // Coral's runtime starts no grid before those that it depends on end.
  if (Function *wait = Intrinsic::getDeclarationIfExists(
          &module, Intrinsic::nvvm_griddepcontrol_wait)) {
    while (!wait->use_empty())
      cast<CallInst>(wait->user_back())->eraseFromParent();
    wait->eraseFromParent();
  }
  for (Function &declaration : make_early_inc_range(module)) {
    Intrinsic::ID id = declaration.getIntrinsicID();
    std::optional<RoundedOperation> rounded =
        matchRoundedOperation(declaration.getName());
    if (!id || (!rounded && id != Intrinsic::nvvm_prmt &&
                id != Intrinsic::nvvm_match_any_sync_i32))
      continue;
    for (User *user : make_early_inc_range(declaration.users())) {
      auto &call = *cast<IntrinsicInst>(user);
      IRBuilder<> b(&call);
      call.replaceAllUsesWith(
          rounded ? expandRounded(b, call, rounded->name, rounded->mode,
                                  rounded->flushes)
          : id == Intrinsic::nvvm_prmt ? expandPermutation(b, call)
                                       : expandMatch(b, call));
      call.eraseFromParent();
    }
    declaration.eraseFromParent();
  }
}

} // namespace coral::ptx
