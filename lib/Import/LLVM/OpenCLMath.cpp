//===- OpenCLMath.cpp - OpenCL's functions of numbers ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OpenCL.h"
#include "Passes.h"

using namespace llvm;

namespace coral::nvvm {

using Values = ArrayRef<Value *>;

/// Gives a scalar to each lane of `shape`, if that is a vector.
static Value *spread(IRBuilderBase &b, Value *value, Type *shape) {
  auto *vector = dyn_cast<FixedVectorType>(shape);
  return vector && !value->getType()->isVectorTy()
             ? b.CreateVectorSplat(vector->getNumElements(), value)
             : value;
}

static bool isListed(StringRef list, StringRef name) {
  return is_contained(split(list, ' '), name);
}

static Value *getDot(IRBuilderBase &b, Value *x, Value *y) {
  auto *vector = dyn_cast<FixedVectorType>(x->getType());
  if (!vector)
    return b.CreateFMul(x, y);
  Value *sum = nullptr;
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    Value *p = b.CreateExtractElement(x, lane),
          *q = b.CreateExtractElement(y, lane);
    sum = sum ? b.CreateIntrinsic(p->getType(), Intrinsic::fmuladd, {p, q, sum})
              : b.CreateFMul(p, q);
  }
  return sum;
}

static Value *getLength(IRBuilderBase &b, Value *x, bool isFast) {
  auto *vector = dyn_cast<FixedVectorType>(x->getType());
  if (!vector)
    return b.CreateUnaryIntrinsic(Intrinsic::fabs, x);
  if (isFast || vector->getNumElements() > 4)
    return b.CreateUnaryIntrinsic(Intrinsic::sqrt, getDot(b, x, x));
  // No square overflows here.
  SmallVector<Value *, 4> lanes(4,
                                ConstantFP::getZero(vector->getElementType()));
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
    lanes[lane] = b.CreateExtractElement(x, lane);
  return callLibdevice(b, "norm4d", vector->getElementType(), lanes);
}

static Value *computeGeometric(IRBuilderBase &b, StringRef name, Values x) {
  bool isFast = name.consume_front("fast_");
  Type *type = x[0]->getType();
  if (x.size() == 1 && name == "length")
    return getLength(b, x[0], isFast);
  if (x.size() == 1 && name == "normalize") {
    Value *length = getLength(b, x[0], isFast);
    return b.CreateSelect(
        b.CreateFCmpOEQ(length, ConstantFP::getZero(length->getType())), x[0],
        b.CreateFDiv(x[0], spread(b, length, type)));
  }
  if (x.size() != 2)
    return nullptr;
  if (name == "dot")
    return getDot(b, x[0], x[1]);
  if (name == "distance")
    return getLength(b, b.CreateFSub(x[0], x[1]), isFast);
  auto *vector = dyn_cast<FixedVectorType>(type);
  if (name != "cross" || !vector ||
      !is_contained({3U, 4U}, vector->getNumElements()))
    return nullptr;
  auto turn = [&](Value *value, int by) {
    int lanes[] = {by, (by + 1) % 3, (by + 2) % 3, 4};
    return b.CreateShuffleVector(value, Constant::getNullValue(type),
                                 ArrayRef(lanes, vector->getNumElements()));
  };
  auto multiply = [&](int by) {
    Value *left = turn(x[0], by);
    return b.CreateFMul(left, turn(x[1], 3 - by));
  };
  Value *first = multiply(1);
  return b.CreateFSub(first, multiply(2));
}

/// An i1, or a vector of them.
static Value *computeTest(IRBuilderBase &b, StringRef name, Values x) {
  if (x.size() == 2) {
    auto predicate = StringSwitch<CmpInst::Predicate>(name)
                         .Case("isequal", CmpInst::FCMP_OEQ)
                         .Case("isnotequal", CmpInst::FCMP_UNE)
                         .Case("isgreater", CmpInst::FCMP_OGT)
                         .Case("isgreaterequal", CmpInst::FCMP_OGE)
                         .Case("isless", CmpInst::FCMP_OLT)
                         .Case("islessequal", CmpInst::FCMP_OLE)
                         .Case("islessgreater", CmpInst::FCMP_ONE)
                         .Case("isordered", CmpInst::FCMP_ORD)
                         .Case("isunordered", CmpInst::FCMP_UNO)
                         .Default(CmpInst::FCMP_FALSE);
    return predicate ? b.CreateFCmp(predicate, x[0], x[1]) : nullptr;
  }
  Type *type = x[0]->getType();
  if (name == "signbit")
    return b.CreateIsNeg(b.CreateBitCast(
        x[0], type->getWithNewType(b.getIntNTy(type->getScalarSizeInBits()))));
  FPClassTest classes = StringSwitch<FPClassTest>(name)
                            .Case("isnan", fcNan)
                            .Case("isinf", fcInf)
                            .Case("isfinite", fcFinite)
                            .Case("isnormal", fcNormal)
                            .Default(fcNone);
  return classes ? b.createIsFPClass(x[0], classes) : nullptr;
}

/// All arguments have one type.
static Value *computeReal(IRBuilderBase &b, StringRef name, Values x) {
  Type *type = x[0]->getType();
  auto number = [&](double value) { return ConstantFP::get(type, value); };
  auto clamp = [&](Value *value, Value *low, Value *high) {
    return b.CreateMinimumNum(b.CreateMaximumNum(value, low), high);
  };
  auto multiplyAdd = [&](Value *p, Value *q, Value *r) {
    return b.CreateIntrinsic(type, Intrinsic::fmuladd, {p, q, r});
  };
  bool isRough = name.consume_front("native_") || name.consume_front("half_");
  name = StringSwitch<StringRef>(name)
             .Case("min", "fmin")
             .Case("max", "fmax")
             .Case("powr", "pow")
             .Default(name);
  if (isRough && type->getScalarType()->isFloatTy() &&
      isListed(x.size() == 1 ? "sin cos tan exp exp10 log log2 log10" : "pow",
               name))
    return callLibdevice(b, "fast_" + name.str(), type, x);
  if (isListed(
          x.size() == 1
              ? "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf "
                "erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 "
                "log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh "
                "tgamma trunc"
          : x.size() == 2
              ? "atan2 copysign fdim fmax fmin fmod hypot pow remainder"
              : "",
          name) ||
      (name == "nextafter" && type->getScalarSizeInBits() > 16))
    return callLibdevice(b, name, type, x);

  if (x.size() == 1) {
    if (name == "recip")
      return b.CreateFDiv(number(1), x[0]);
    if (name == "degrees" || name == "radians")
      return b.CreateFMul(x[0], number(name == "degrees" ? 180 / numbers::pi
                                                         : numbers::pi / 180));
    if (name != "sign")
      return nullptr;
    Value *zero = b.CreateSelect(b.CreateFCmpUNO(x[0], x[0]), number(0), x[0]);
    Value *one = b.CreateCopySign(number(1), x[0]);
    return b.CreateSelect(b.CreateFCmpONE(x[0], number(0)), one, zero);
  }
  if (x.size() == 2)
    return name == "divide" ? b.CreateFDiv(x[0], x[1])
           : name == "step" ? b.CreateSelect(b.CreateFCmpOLT(x[1], x[0]),
                                             number(0), number(1))
                            : nullptr;
  if (name == "smoothstep") {
    Value *width = b.CreateFSub(x[1], x[0]);
    Value *t = clamp(b.CreateFDiv(b.CreateFSub(x[2], x[0]), width), number(0),
                     number(1));
    Value *square = b.CreateFMul(t, t);
    return b.CreateFMul(square, multiplyAdd(number(-2), t, number(3)));
  }
  return name == "fma"     ? b.CreateFMA(x[0], x[1], x[2])
         : name == "mad"   ? multiplyAdd(x[0], x[1], x[2])
         : name == "clamp" ? clamp(x[0], x[1], x[2])
         : name == "mix"   ? multiplyAdd(b.CreateFSub(x[1], x[0]), x[2], x[0])
                           : nullptr;
}

/// The second argument is an integer, or points to a second result.
static Value *computeMixed(IRBuilderBase &b, StringRef name, Value *x,
                           Value *other) {
  Type *type = x->getType();
  auto call = [&](StringRef function) {
    return callLibdevice(b, function, type, x);
  };
  if (other->getType()->isIntOrIntVectorTy(32))
    return name == "ldexp" || name == "pown"
               ? callLibdevice(b, name == "pown" ? "powi" : name, type,
                               {x, other})
               : nullptr;
  if (!other->getType()->isPointerTy() ||
      !isListed("sincos modf frexp fract", name))
    return nullptr;
  Value *second = name == "frexp"
                      ? callLibdevice(b, "frexp_exp",
                                      type->getWithNewType(b.getInt32Ty()), x)
                      : call(name == "sincos" ? "cos"
                             : name == "modf" ? "trunc"
                                              : "floor");
  b.CreateStore(second, other);
  if (name != "fract")
    return call(name == "sincos" ? "sin" : name.str() + "_fract");
  APFloat belowOne(type->getScalarType()->getFltSemantics(), 1);
  belowOne.next(/*nextDown=*/true);
  Value *fraction =
      b.CreateMinimum(b.CreateFSub(x, second), ConstantFP::get(type, belowOne));
  return b.CreateSelect(b.createIsFPClass(x, fcInf), ConstantFP::getZero(type),
                        fraction);
}

/// All arguments have one type.
static Value *computeInteger(IRBuilderBase &b, StringRef name, Values x,
                             bool isSigned) {
  Type *type = x[0]->getType();
  unsigned bits = type->getScalarSizeInBits();
  auto widen = [&](Value *value) {
    return b.CreateIntCast(value, type->getExtendedType(), isSigned);
  };
  auto apply = [&](StringRef operation, Value *p, Value *q) {
    return b.CreateBinaryIntrinsic(
        Intrinsic::lookupIntrinsicID(
            ((isSigned ? "llvm.s" : "llvm.u") + operation).str()),
        p, q);
  };
  if (x.size() == 1) {
    if (name == "any" || name == "all") {
      Value *signs = b.CreateIsNeg(x[0]);
      if (type->isVectorTy())
        signs =
            name == "any" ? b.CreateOrReduce(signs) : b.CreateAndReduce(signs);
      return b.CreateZExt(signs, b.getInt32Ty());
    }
    if (name == "popcount")
      return b.CreateUnaryIntrinsic(Intrinsic::ctpop, x[0]);
    if (!isListed("abs clz ctz", name))
      return nullptr;
    return name == "abs" && !isSigned
               ? x[0]
               : b.CreateBinaryIntrinsic(name == "abs"   ? Intrinsic::abs
                                         : name == "clz" ? Intrinsic::ctlz
                                                         : Intrinsic::cttz,
                                         x[0], b.getFalse());
  }
  if (x.size() == 3) {
    if (name == "clamp")
      return apply("min", apply("max", x[0], x[1]), x[2]);
    Value *product = name == "mad24" || name == "mad_hi"
                         ? computeInteger(b, "mul" + name.drop_front(3).str(),
                                          x.drop_back(), isSigned)
                         : nullptr;
    return product ? b.CreateAdd(product, x[2]) : nullptr;
  }
  if (name == "min" || name == "max")
    return apply(name, x[0], x[1]);
  if (name == "add_sat" || name == "sub_sat")
    return apply(name == "add_sat" ? "add.sat" : "sub.sat", x[0], x[1]);
  if (name == "mul24")
    return b.CreateMul(x[0], x[1]);
  if (name == "rotate")
    return b.CreateIntrinsic(type, Intrinsic::fshl, {x[0], x[0], x[1]});
  if (name == "abs_diff") {
    Value *larger = apply("max", x[0], x[1]);
    return b.CreateSub(larger, apply("min", x[0], x[1]));
  }
  if (!isListed("upsample mul_hi hadd rhadd", name))
    return nullptr;
  Value *p = widen(x[0]);
  if (name == "upsample") {
    p = b.CreateShl(p, bits);
    return b.CreateOr(p, b.CreateZExt(x[1], p->getType()));
  }
  Value *q = widen(x[1]);
  if (name == "mul_hi")
    return b.CreateTrunc(b.CreateLShr(b.CreateMul(p, q), bits), type);
  Value *sum = b.CreateAdd(b.CreateAdd(p, q),
                           ConstantInt::get(p->getType(), name == "rhadd"));
  return b.CreateTrunc(b.CreateLShr(sum, 1), type);
}

/// `name` is what follows "convert_", such as "uchar4_sat_rte".
static Value *convert(IRBuilderBase &b, StringRef name, const Builtin &call) {
  Value *x = call.arguments[0];
  Type *from = x->getType(), *to = call.result;
  StringRef mode = name.split("_rt").second;
  bool saturates = name.contains("_sat"), toSigned = !name.starts_with("u");
  if (from->getWithNewType(to->getScalarType()) != to)
    return nullptr;
  if (to->isFPOrFPVectorTy()) {
    if (!mode.empty() && mode != "e")
      return nullptr;
    return from->isFPOrFPVectorTy() ? b.CreateFPCast(x, to)
           : call.isSigned          ? b.CreateSIToFP(x, to)
                                    : b.CreateUIToFP(x, to);
  }
  if (!to->isIntOrIntVectorTy())
    return nullptr;
  if (from->isFPOrFPVectorTy()) {
    if (!mode.empty() && mode != "z")
      x = b.CreateUnaryIntrinsic(mode == "e"   ? Intrinsic::roundeven
                                 : mode == "p" ? Intrinsic::ceil
                                               : Intrinsic::floor,
                                 x);
    return b.CreateIntrinsic(
        to, toSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, x);
  }
  unsigned bits = from->getScalarSizeInBits(),
           room = to->getScalarSizeInBits() - toSigned;
  if (saturates && call.isSigned && (!toSigned || room < bits))
    x = b.CreateBinaryIntrinsic(
        Intrinsic::smax, x,
        ConstantInt::getSigned(from, toSigned ? minIntN(room + 1) : 0));
  if (saturates && room < bits - call.isSigned)
    x = b.CreateBinaryIntrinsic(call.isSigned ? Intrinsic::smin
                                              : Intrinsic::umin,
                                x, ConstantInt::get(from, maxUIntN(room)));
  return b.CreateIntCast(x, to, call.isSigned);
}

/// `select` and `bitselect`, whose first two arguments have one type.
static Value *choose(IRBuilderBase &b, StringRef name, Values x) {
  Type *type = x[0]->getType();
  Type *bits = type->getWithNewType(b.getIntNTy(type->getScalarSizeInBits()));
  if (name == "select" && x[2]->getType() == bits)
    return b.CreateSelect(type->isVectorTy() ? b.CreateIsNeg(x[2])
                                             : b.CreateIsNotNull(x[2]),
                          x[1], x[0]);
  if (name != "bitselect" || x[2]->getType() != type)
    return nullptr;
  auto words = map_to_vector(
      x, [&](Value *value) { return b.CreateBitCast(value, bits); });
  Value *changes = b.CreateAnd(b.CreateXor(words[0], words[1]), words[2]);
  return b.CreateBitCast(b.CreateXor(words[0], changes), type);
}

Value *computeBuiltin(IRBuilderBase &b, const Builtin &call) {
  StringRef name = call.name;
  if (call.arguments.empty() || call.arguments.size() > 3)
    return nullptr;
  Type *type = call.arguments[0]->getType();
  bool isReal = type->isFPOrFPVectorTy();
  if (!isReal && !type->isIntOrIntVectorTy())
    return nullptr;
  if (name.consume_front("convert_"))
    return convert(b, name, call);
  if (isReal && call.arguments.size() == 2 &&
      !call.arguments[1]->getType()->isFPOrFPVectorTy())
    return computeMixed(b, name, call.arguments[0], call.arguments[1]);
  if (any_of(call.arguments, [](Value *value) {
        return !value->getType()->getScalarSizeInBits();
      }))
    return nullptr;

  auto x = map_to_vector(call.arguments, [&](Value *value) {
    return spread(b, value, call.result);
  });
  type = x[0]->getType();
  if (x.size() == 3 && name.ends_with("select") && x[1]->getType() == type)
    return choose(b, name, x);
  if (any_of(x, [&](Value *value) { return value->getType() != type; }))
    return nullptr;
  if (!isReal)
    return computeInteger(b, name, x, call.isSigned);
  if (name == "ilogb")
    return callLibdevice(b, name, type->getWithNewType(b.getInt32Ty()), x);
  // True is 1 in a scalar, and all ones in a vector.
  if (Value *holds = computeTest(b, name, x))
    return b.CreateIntCast(
        holds,
        type->getWithNewType(b.getIntNTy(call.result->getScalarSizeInBits())),
        type->isVectorTy());
  if (Value *value = computeGeometric(b, name, x))
    return value;
  return computeReal(b, name, x);
}

} // namespace coral::nvvm
