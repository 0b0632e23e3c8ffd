//===- FloatForms.cpp - Floating-point instructions and comparisons -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A bf16 is computed in f32. That has enough digits for one sum or product to
// round twice; a fused result is first rounded to odd.

#include "Emitter.h"

using namespace llvm;

namespace coral::ptx {

constexpr double leastNormal = 0x1p-126;

static Constant *like(Value *x, double number) {
  return ConstantFP::get(x->getType(), number);
}

static Value *magnitude(Emitter &e, Value *x) {
  return e.CreateUnaryIntrinsic(Intrinsic::fabs, x);
}

Rounding getRounding(Emitter &e) {
  return e.has("rz") || e.has("rzi")   ? Rounding::Zero
         : e.has("rm") || e.has("rmi") ? Rounding::Down
         : e.has("rp") || e.has("rpi") ? Rounding::Up
         : e.has("rna")                ? Rounding::NearestAway
                                       : Rounding::Nearest;
}

Value *flushIfAsked(Emitter &e, Value *x) {
  if (!e.has("ftz"))
    return x;
  return x->getType()->isFloatTy() && !llvm::isa<Constant>(x)
             ? createRounded(e, "mul", {x, like(x, 1)}, Rounding::Nearest, true)
             : flushByBits(e, x);
}

Value *clampIfAsked(Emitter &e, Value *x) {
  if (!e.has("sat") && !e.has("relu"))
    return x;
  Value *positive = e.CreateMaximumNum(x, like(x, 0));
  return e.has("sat") ? e.CreateMinimumNum(positive, like(x, 1))
                      : e.CreateSelect(e.CreateFCmpUNO(x, x), x, positive);
}

Value *widenBrainFloat(Emitter &e, Value *x) {
  return x->getType()->isIntegerTy()
             ? e.CreateBitCast(e.pack({e.getInt16(0), x}), e.getFloatTy())
             : x;
}

static Value *takeSource(Emitter &e, Value *x) {
  return flushIfAsked(e, widenBrainFloat(e, x));
}

/// In the instruction's type, after `.sat` or `.relu`.
static Value *giveResult(Emitter &e, Value *x) {
  x = clampIfAsked(e, x);
  if (e.getType().name == "bf16")
    return e.extract(encode(e, x, e.getType(), Rounding::Nearest, false), 0,
                     16);
  return e.CreateFPTrunc(x, e.convert(e.getType()));
}

static Value *toSingle(Emitter &e, Value *x) {
  return e.CreateFPExt(widenBrainFloat(e, x), e.getFloatTy());
}

//===----------------------------------------------------------------------===//
// Exact arithmetic
//===----------------------------------------------------------------------===//

/// Flushes the result of an f16 product, with or without an addend. That is
/// decided on all 11 bits, which a subnormal lacks. A sum alone loses none.
static Value *flushHalfProduct(Emitter &e, Value *result, StringRef name,
                               Values sources) {
  constexpr double leastKept = 0x1p-14 - 0x1p-26;
  SmallVector<Value *, 3> x;
  for (Value *source : sources)
    x.push_back(toSingle(e, source));
  Value *bound = name == "mul"
                     ? e.CreateFMul(x[0], x[1])
                     : createRounded(e, name, x, Rounding::Zero, false);
  return e.CreateSelect(
      e.CreateFCmpOLT(magnitude(e, bound), like(bound, leastKept)),
      e.CreateCopySign(like(result, 0), result), result);
}

static Value *arithmetic(Emitter &e, Values sources) {
  StringRef name = sources.size() == 3      ? "fma"
                   : e.getOpcode() == "mul" ? "mul"
                                            : "add";
  bool isHalf = e.getType().name == "f16", isBrain = e.getType().name == "bf16";
  SmallVector<Value *, 3> x;
  for (Value *source : sources)
    x.push_back(isHalf                   ? takeSource(e, source)
                : e.getType().bits == 32 ? toSingle(e, source)
                                         : widenBrainFloat(e, source));
  bool flushes = e.has("ftz") && !isHalf, subtracts = e.getOpcode() == "sub";
  // A negation would hide a product from the sum that may absorb it.
  bool isPlainDifference =
      subtracts && !flushes && getRounding(e) == Rounding::Nearest;
  if (subtracts && !isPlainDifference)
    x[1] = e.CreateFNeg(x[1]);
  if (isBrain && name == "fma") {
    Value *down = createRounded(e, name, x, Rounding::Down, false);
    return giveResult(
        e, e.CreateSelect(e.extract(down, 0, 1), down,
                          createRounded(e, name, x, Rounding::Up, false)));
  }
  Value *result = isPlainDifference
                      ? e.CreateFSub(x[0], x[1])
                      : createRounded(e, name, x, getRounding(e), flushes);
  if (auto *plain = dyn_cast<BinaryOperator>(result);
      plain && !e.has("rn") && !isBrain)
    plain->setHasAllowContract(true);
  if (isHalf && e.has("ftz"))
    result = name == "add" ? flushIfAsked(e, result)
                           : flushHalfProduct(e, result, name, x);
  return giveResult(e, result);
}

/// The sign of `total - x * y`, however small that is.
static Inexact findResidual(Emitter &e, Value *total, Value *x, Value *y) {
  auto bound = [&](Rounding mode) {
    return createRounded(e, "fma", {e.CreateFNeg(x), y, total}, mode, false);
  };
  return {e.CreateFCmpOGT(bound(Rounding::Up), like(x, 0)),
          e.CreateFCmpOLT(bound(Rounding::Down), like(x, 0))};
}

static Value *roundQuotient(Emitter &e, Value *a, Value *b) {
  Value *quotient = e.CreateFDiv(a, b);
  if (getRounding(e) == Rounding::Nearest)
    return quotient;
  Value *isNegative = e.CreateFCmpOLT(b, like(b, 0));
  return reround(e, quotient,
                 findResidual(e, e.CreateSelect(isNegative, e.CreateFNeg(a), a),
                              quotient, magnitude(e, b)),
                 getRounding(e));
}

static Value *divide(Emitter &e, Values x) {
  Value *a = x.size() == 2 ? takeSource(e, x[0]) : like(x[0], 1),
        *b = takeSource(e, x.back());
  Value *quotient = roundQuotient(e, a, b);
  if (!e.has("ftz") || !a->getType()->isFloatTy() ||
      getRounding(e) == Rounding::Nearest)
    return flushIfAsked(e, quotient);
  // What is flushed is decided on all 24 bits, which a subnormal lacks.
  Value *doubled = roundQuotient(e, e.CreateFAdd(a, a), b);
  return e.CreateSelect(
      e.CreateFCmpOLT(magnitude(e, doubled), like(a, 2 * leastNormal)),
      e.CreateCopySign(like(a, 0), quotient), quotient);
}

static Value *squareRoot(Emitter &e, Values x) {
  Value *square = takeSource(e, x[0]),
        *root = e.CreateUnaryIntrinsic(Intrinsic::sqrt, square);
  return getRounding(e) == Rounding::Nearest
             ? root
             : reround(e, root, findResidual(e, square, root, root),
                       getRounding(e));
}

static Value *changeSign(Emitter &e, Values x) {
  bool negates = e.getOpcode() == "neg";
  if (x[0]->getType()->isIntegerTy())
    return negates ? e.CreateXor(x[0], 0x8000) : e.CreateAnd(x[0], 0x7fff);
  return negates ? e.CreateFNeg(takeSource(e, x[0]))
                 : magnitude(e, takeSource(e, x[0]));
}

static Value *extreme(Emitter &e, Values x) {
  bool isMin = e.getOpcode() == "min";
  Intrinsic::ID id =
      e.has("NaN") ? (isMin ? Intrinsic::minimum : Intrinsic::maximum)
                   : (isMin ? Intrinsic::minimumnum : Intrinsic::maximumnum);
  Value *result = nullptr;
  for (Value *source : x) {
    if (!source)
      continue;
    source = e.has("abs") ? magnitude(e, takeSource(e, source))
                          : takeSource(e, source);
    result = result ? e.CreateBinaryIntrinsic(id, result, source) : source;
  }
  if (e.has("xorsign"))
    result = e.CreateSelect(
        e.CreateIsNeg(e.CreateXor(e.toBits(x[0]), e.toBits(x[1]))),
        e.CreateFNeg(result), result);
  return giveResult(e, result);
}

//===----------------------------------------------------------------------===//
// Approximations
//===----------------------------------------------------------------------===//

// The hardware's estimates flush, so without `.ftz` a subnormal operand or
// result is scaled into range.
constexpr double subnormalScale = 0x1p24;

static Value *estimate(Emitter &e, Intrinsic::ID id, Value *x) {
  return e.CreateIntrinsic(x->getType(), id, x);
}

static Value *isTiny(Emitter &e, Value *x) {
  return e.has("ftz") ? e.getFalse()
                      : e.CreateFCmpOLT(magnitude(e, x), like(x, leastNormal));
}

static Value *scaleIf(Emitter &e, Value *condition, Value *x, double factor) {
  return condition == e.getFalse()
             ? x
             : e.CreateSelect(condition, e.CreateFMul(x, like(x, factor)), x);
}

static Value *approximateExp2(Emitter &e, Values sources) {
  Value *x = toSingle(e, sources[0]);
  if (e.has("ftz") || e.getType().name == "f16")
    return giveResult(e, estimate(e, Intrinsic::nvvm_ex2_approx_ftz, x));
  Value *underflows = e.CreateFCmpOLT(x, like(x, -126));
  Value *power = estimate(e, Intrinsic::nvvm_ex2_approx_ftz,
                          scaleIf(e, underflows, x, 0.5));
  return e.CreateSelect(underflows, e.CreateFMul(power, power), power);
}

static Value *approximateLog2(Emitter &e, Values x) {
  Value *tiny = isTiny(e, x[0]);
  Value *log = estimate(e, Intrinsic::nvvm_lg2_approx_ftz_f,
                        scaleIf(e, tiny, x[0], subnormalScale));
  return e.CreateSelect(
      tiny, e.CreateFSub(log, like(log, std::log2(subnormalScale))), log);
}

static Value *approximateRoot(Emitter &e, Values x) {
  bool isInverse = e.getOpcode() == "rsqrt";
  Value *tiny = isTiny(e, x[0]);
  Value *root = estimate(e,
                         isInverse ? Intrinsic::nvvm_rsqrt_approx_ftz_f
                                   : Intrinsic::nvvm_sqrt_approx_ftz_f,
                         scaleIf(e, tiny, x[0], subnormalScale));
  return scaleIf(e, tiny, root,
                 isInverse ? std::sqrt(subnormalScale)
                           : 1 / std::sqrt(subnormalScale));
}

/// `div.approx` may give zero for a divisor above 2^126; the others may not.
static Value *approximateQuotient(Emitter &e, Values x) {
  Value *b = x.back(), *tiny = isTiny(e, b);
  bool takesHuge = e.has("full") || (x.size() == 1 && !e.has("ftz"));
  Value *huge = takesHuge
                    ? e.CreateFCmpOGT(magnitude(e, b), like(b, 1 / leastNormal))
                    : e.getFalse();
  auto scale = [&](Value *value) {
    return scaleIf(e, tiny, scaleIf(e, huge, value, 0.25), subnormalScale);
  };
  Value *inverse = estimate(e, Intrinsic::nvvm_rcp_approx_ftz_f, scale(b));
  return x.size() == 1 ? scale(inverse)
                       : createRounded(e, "mul", {scale(x[0]), inverse},
                                       Rounding::Nearest, e.has("ftz"));
}

//===----------------------------------------------------------------------===//
// Comparisons
//===----------------------------------------------------------------------===//

static Value *compare(Emitter &e, Value *a, Value *b) {
  DataType type = e.getLastType().getLane();
  if (!type.isFloat())
    return compareIntegers(e, a, b);
  // In the order of LLVM's predicates.
  static constexpr StringLiteral orders[] = {"eq",  "gt",  "ge",  "lt",  "le",
                                             "ne",  "num", "nan", "equ", "gtu",
                                             "geu", "ltu", "leu", "neu"};
  unsigned index =
      find_if(orders, [&](StringRef name) { return e.has(name); }) - orders;
  a = widenBrainFloat(e, e.CreateBitCast(a, e.convert(type)));
  b = widenBrainFloat(e, e.CreateBitCast(b, e.convert(type)));
  // A subnormal number and zero compare alike with a normal one.
  if (auto *known = dyn_cast<ConstantFP>(b);
      !known || !known->getValue().isNormal()) {
    a = flushIfAsked(e, a);
    b = flushIfAsked(e, b);
  }
  return e.CreateFCmp(CmpInst::Predicate(CmpInst::FCMP_OEQ + index), a, b);
}

static Value *compareLane(Emitter &e, Values x, unsigned lane) {
  unsigned bits = e.getLastType().getLane().bits;
  return compare(e, e.extract(x[0], lane * bits, bits),
                 e.extract(x[1], lane * bits, bits));
}

/// Applies `.and`, `.or` or `.xor`, which come with a third source.
static Value *combine(Emitter &e, Value *holds, Values x) {
  if (!x[2] == (e.has("and") || e.has("or") || e.has("xor")))
    return e.fail("takes a predicate as its last operand if it has .and, .or "
                  "or .xor, and only then",
                  e.getInt1Ty());
  return !x[2]          ? holds
         : e.has("and") ? e.CreateAnd(holds, x[2])
         : e.has("or")  ? e.CreateOr(holds, x[2])
                        : e.CreateXor(holds, x[2]);
}

static Value *setPredicate(Emitter &e, Values x) {
  Value *holds = compareLane(e, x, 0);
  if (e.wantsSecondResult())
    e.setSecondResult(combine(
        e, e.getType().lanes > 1 ? compareLane(e, x, 1) : e.CreateNot(holds),
        x));
  return combine(e, holds, x);
}

static Value *setValue(Emitter &e, Values x) {
  DataType type = e.getType();
  unsigned lanes = e.getLastType().lanes, bits = type.bits / lanes;
  uint64_t truth = type.isFloat()
                       ? maxUIntN(type.exponentBits - 1) << type.fractionBits
                       : maxUIntN(bits);
  SmallVector<Value *, 2> parts;
  for (unsigned lane = 0; lane < lanes; ++lane)
    parts.push_back(e.CreateSelect(combine(e, compareLane(e, x, lane), x),
                                   e.getIntN(bits, truth), e.getIntN(bits, 0)));
  return e.pack(parts);
}

static Value *selectBySign(Emitter &e, Values x) {
  return e.CreateSelect(
      e.getLastType().isFloat()
          ? e.CreateFCmpOGE(takeSource(e, x[2]), like(x[2], 0))
          : e.CreateIsNotNeg(x[2]),
      x[0], x[1]);
}

static Value *testClass(Emitter &e, Values x) {
  // PTX counts zero as normal.
  return e.createIsFPClass(x[0], e.has("finite")       ? fcFinite
                                 : e.has("infinite")   ? fcInf
                                 : e.has("number")     ? ~fcNan
                                 : e.has("notanumber") ? fcNan
                                 : e.has("normal")     ? fcNormal | fcZero
                                                       : fcSubnormal);
}

ArrayRef<Form> getFloatForms() {
  using E = Emitter;
  // clang-format off
  static const Form forms[] = {
      {"add|sub|mul ?Round ?ftz ?sat f32|f32x2", "t=tt", arithmetic},
      {"add|sub|mul ?Round f64", "t=tt", arithmetic},
      {"add|sub|mul ?rn ?ftz ?sat f16|f16x2", "t=tt", arithmetic},
      {"add|sub|mul ?rn bf16|bf16x2", "t=tt", arithmetic},
      {"add|sub ?Round ?sat f32 f16|bf16", "t=st", arithmetic},
      {"fma|mad ?Round ?ftz ?sat f32|f32x2", "t=ttt", arithmetic},
      {"fma|mad ?Round f64", "t=ttt", arithmetic},
      {"fma rn ?ftz ?sat|relu f16|f16x2", "t=ttt", arithmetic},
      {"fma rn ?relu bf16|bf16x2", "t=ttt", arithmetic},
      {"fma Round ?sat f32 f16|bf16", "t=sst", arithmetic},
      {"div Round ?ftz f32", "t=tt", divide},
      {"div Round f64", "t=tt", divide},
      {"rcp Round ?ftz Real", "t=t", divide},
      {"sqrt Round ?ftz f32", "t=t", squareRoot},
      {"sqrt Round f64", "t=t", squareRoot},
      {"abs|neg ?ftz f32|f16|f16x2", "t=t", changeSign},
      {"abs|neg f64|bf16|bf16x2", "t=t", changeSign},
      {"copysign Real", "t=tt", [](E &e, Values x) {
         return e.CreateCopySign(x[1], x[0]); }},
      {"min|max ?ftz ?NaN ?abs f32", "t=tt?t", extreme},
      {"min|max ?ftz ?NaN ?xorsign ?abs f32|Half", "t=tt", extreme},
      {"min|max f64", "t=tt", extreme},

      {"div approx|full ?ftz f32", "t=tt", approximateQuotient},
      {"rcp approx ?ftz f32", "t=t", approximateQuotient},
      {"sqrt|rsqrt approx ?ftz f32", "t=t", approximateRoot},
      {"ex2 approx ?ftz f32", "t=t", approximateExp2},
      {"ex2 approx f16|f16x2", "t=t", approximateExp2},
      {"ex2 approx ftz bf16|bf16x2", "t=t", approximateExp2},
      {"lg2 approx ?ftz f32", "t=t", approximateLog2},
      {"sin approx ?ftz f32", "t=t", [](E &e, Values x) {
         return estimate(e, Intrinsic::nvvm_sin_approx_ftz_f, x[0]); }},
      {"cos approx ?ftz f32", "t=t", [](E &e, Values x) {
         return estimate(e, Intrinsic::nvvm_cos_approx_ftz_f, x[0]); }},
      {"tanh approx f32|Half", "t=t", [](E &e, Values x) {
         Value *single = toSingle(e, x[0]);
         return giveResult(e, callLibrary(e, "tanh", e.getFloatTy(), single)); }},
      {"rcp approx ftz f64", "t=t", [](E &e, Values x) {
         return estimate(e, Intrinsic::nvvm_rcp_approx_ftz_d, x[0]); }},
      {"rsqrt approx ftz f64", "t=t", [](E &e, Values x) {
         return estimate(e, Intrinsic::nvvm_rsqrt_approx_ftz_d, x[0]); }},
      {"rsqrt approx f64", "t=t", [](E &e, Values x) {
         return callLibrary(e, "rsqrt", e.getDoubleTy(), x[0]); }},

      {"setp IntOrder ?Logic Bits|Int", "p=tt?p", setPredicate, Form::Whole},
      {"setp FloatOrder ?Logic ?ftz f32|f16|f16x2", "p=tt?p", setPredicate, Form::Whole},
      {"setp FloatOrder ?Logic f64|bf16|bf16x2", "p=tt?p", setPredicate, Form::Whole},
      {"set IntOrder ?Logic Word|f32|f16|bf16 Bits|Int", "t=ss?p", setValue, Form::Whole},
      {"set FloatOrder ?Logic ?ftz u16|s16|Word|f32|f16|bf16 Scalar", "t=ss?p", setValue, Form::Whole},
      {"set FloatOrder ?Logic ?ftz Word|f16x2|bf16x2 f16x2|bf16x2", "t=ss?p", setValue, Form::Whole},
      {"selp Bits|Int|Real", "t=ttp", [](E &e, Values x) {
         return e.CreateSelect(x[2], x[0], x[1]); }},
      {"slct ?ftz Bits|Int|Real s32|f32", "t=tts", selectBySign},
      {"testp finite|infinite|number|notanumber|normal|subnormal Real", "p=t", testClass},
  };
  // clang-format on
  return forms;
}

} // namespace coral::ptx
