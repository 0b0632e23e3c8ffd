//===- ConversionForms.cpp - The forms of cvt -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emitter.h"

using namespace llvm;

namespace coral::ptx {

static Value *integerToInteger(Emitter &e, Values x) {
  DataType to = e.getType(), from = e.getLastType();
  Value *value = x[0];
  if (e.has("sat")) {
    unsigned toDigits = to.bits - to.isSigned();
    if (from.isSigned() && (!to.isSigned() || to.bits < from.bits))
      value = e.CreateBinaryIntrinsic(
          Intrinsic::smax, value,
          ConstantInt::getSigned(value->getType(),
                                 to.isSigned() ? minIntN(to.bits) : 0));
    if (toDigits < from.bits - from.isSigned())
      value = e.CreateBinaryIntrinsic(
          from.isSigned() ? Intrinsic::smin : Intrinsic::umin, value,
          e.getIntN(from.bits, maxUIntN(toDigits)));
  }
  return e.CreateIntCast(value, e.convert(to), from.isSigned());
}

/// An f32 or an f64. Here `.ftz` applies only to f32, and as in ptxas not on
/// its way to f16.
static Value *takeSource(Emitter &e, Value *x) {
  if (x->getType()->isFloatTy())
    return e.getType().name == "f16" ? x : flushIfAsked(e, x);
  return x->getType()->isHalfTy() ? e.CreateFPExt(x, e.getFloatTy())
                                  : widenBrainFloat(e, x);
}

/// Rounds an f32 to a lane of the destination, after `.sat` or `.relu`.
static Value *narrowSingle(Emitter &e, Value *x) {
  DataType to = e.getType().getLane();
  x = clampIfAsked(e, x);
  if (to.name == "f32")
    return flushIfAsked(e, x);
  bool isTensorFloat = to.name == "tf32";
  if (to.name == "f16" && getRounding(e) == Rounding::Nearest &&
      !e.has("satfinite"))
    return e.CreateFPTrunc(x, e.getHalfTy());
  Value *code = encode(e, x, to, getRounding(e), e.has("satfinite"));
  return isTensorFloat ? e.CreateShl(code, 13) : e.extract(code, 0, to.bits);
}

/// `nearest` is an f32, or an f64 for a destination of that type.
static Value *finishRounding(Emitter &e, Value *nearest, Inexact error) {
  if (e.getType().bits == 16)
    return narrowSingle(e, roundToOdd(e, nearest, error));
  Value *rounded = reround(e, nearest, error, getRounding(e));
  return e.getType().bits == 64 ? clampIfAsked(e, rounded)
                                : narrowSingle(e, rounded);
}

static Value *roundToInteger(Emitter &e, Value *x) {
  static constexpr Intrinsic::ID byMode[] = {Intrinsic::roundeven,
                                             Intrinsic::trunc, Intrinsic::floor,
                                             Intrinsic::ceil};
  return e.CreateUnaryIntrinsic(byMode[unsigned(getRounding(e))], x);
}

static Value *toInteger(Emitter &e, Value *x, Type *type, bool isSigned) {
  return e.CreateIntrinsic(
      type, isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, x);
}

static Value *integerToFloat(Emitter &e, Values x) {
  DataType to = e.getType(), from = e.getLastType();
  Type *type = to.bits == 64 ? e.getDoubleTy() : e.getFloatTy();
  auto toFloat = [&](Value *value) {
    return from.isSigned() ? e.CreateSIToFP(value, type)
                           : e.CreateUIToFP(value, type);
  };
  Value *nearest = toFloat(x[0]);
  // An integer that an f32 would round is beyond the range of an f16.
  if (int(from.bits) <= type->getFPMantissaWidth() || to.name == "f16" ||
      (to.bits > 16 && e.has("rn")))
    return finishRounding(e, nearest, {e.getFalse(), e.getFalse()});
  Value *back = toInteger(e, nearest, x[0]->getType(), from.isSigned());
  Value *isBeyond = e.CreateFCmpOGE(
      nearest,
      ConstantFP::get(type, std::ldexp(1.0, from.bits - from.isSigned())));
  CmpInst::Predicate less =
      from.isSigned() ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
  return finishRounding(e, nearest,
                        {e.CreateICmp(less, back, x[0]),
                         e.CreateOr(e.CreateICmp(less, x[0], back), isBeyond)});
}

static Value *floatToInteger(Emitter &e, Values x) {
  DataType to = e.getType();
  Value *source = takeSource(e, x[0]);
  Value *result =
      toInteger(e, e.has("rzi") ? source : roundToInteger(e, source),
                e.convert(to), to.isSigned());
  if (to.bits != 64 && e.getLastType().bits != 64)
    return result;
  return e.CreateSelect(e.CreateFCmpUNO(source, source),
                        e.getInt(APInt::getSignMask(to.bits)), result);
}

static Value *floatToFloat(Emitter &e, Values sources) {
  Value *x = takeSource(e, sources[0]);
  if (e.has("rni") || e.has("rzi") || e.has("rmi") || e.has("rpi"))
    x = roundToInteger(e, x);
  if (e.getType().bits == 64)
    return clampIfAsked(e, e.CreateFPExt(x, e.getDoubleTy()));
  if (x->getType()->isFloatTy())
    return narrowSingle(e, x);
  Value *nearest = e.CreateFPTrunc(x, e.getFloatTy()),
        *back = e.CreateFPExt(nearest, x->getType());
  return finishRounding(e, nearest,
                        {e.CreateFCmpOGT(x, back), e.CreateFCmpOLT(x, back)});
}

/// The first of two sources goes to the upper half.
static Value *toPair(Emitter &e, Values x) {
  DataType from = e.getLastType().getLane();
  SmallVector<Value *, 2> lanes;
  for (unsigned lane : {0, 1}) {
    Value *source =
        x.size() == 2
            ? x[1 - lane]
            : e.CreateBitCast(e.extract(x[0], lane * from.bits, from.bits),
                              e.convert(from));
    lanes.push_back(narrowSingle(e, from.bits <= 8 ? decode(e, source, from)
                                                   : takeSource(e, source)));
  }
  return e.pack(lanes);
}

ArrayRef<Form> getConversionForms() {
  // clang-format off
  static const Form forms[] = {
      {"cvt ?sat AnyInt AnyInt", "t=s", integerToInteger},
      {"cvt Round ?ftz ?sat Scalar AnyInt", "t=s", integerToFloat},
      {"cvt RoundInt ?ftz ?sat AnyInt Scalar", "t=s", floatToInteger},
      {"cvt ?Round|RoundInt ?ftz ?sat Scalar Scalar", "t=s", floatToFloat},
      {"cvt rn|rz ?relu ?satfinite f16|bf16|tf32 f32", "t=s", floatToFloat},
      {"cvt rna ?satfinite tf32 f32", "t=s", floatToFloat},
      {"cvt rn|rz ?relu ?satfinite f16x2|bf16x2 f32", "t=ss", toPair, Form::Whole},
      {"cvt rn ?relu satfinite Tiny f32", "t=ss", toPair, Form::Whole},
      {"cvt rn ?relu satfinite Tiny f16x2|bf16x2", "t=s", toPair, Form::Whole},
      {"cvt rn ?relu f16x2 Tiny", "t=s", toPair, Form::Whole},
  };
  // clang-format on
  return forms;
}

} // namespace coral::ptx
