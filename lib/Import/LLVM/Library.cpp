//===- Library.cpp - LLVM's math intrinsics as library calls --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"

using namespace llvm;

namespace coral::nvvm {

Value *callLibdevice(IRBuilderBase &b, StringRef name, Type *result,
                     ArrayRef<Value *> arguments) {
  if (auto *vector = dyn_cast<FixedVectorType>(result)) {
    Value *lanes = PoisonValue::get(result);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      auto scalars = map_to_vector(arguments, [&](Value *argument) {
        return argument->getType()->isVectorTy()
                   ? b.CreateExtractElement(argument, lane)
                   : argument;
      });
      lanes = b.CreateInsertElement(
          lanes, callLibdevice(b, name, result->getScalarType(), scalars),
          lane);
    }
    return lanes;
  }
  auto widen = [&](Type *type) {
    return type->is16bitFPTy() ? b.getFloatTy() : type;
  };
  auto wide = map_to_vector(arguments, [&](Value *argument) {
    return b.CreateFPExt(argument, widen(argument->getType()));
  });
  auto types =
      map_to_vector(wide, [](Value *argument) { return argument->getType(); });
  FunctionCallee callee = b.GetInsertBlock()->getModule()->getOrInsertFunction(
      ("__nv_" + name + (types[0]->isFloatTy() ? "f" : "")).str(),
      FunctionType::get(widen(result), types, false));
  return b.CreateFPTrunc(b.CreateCall(callee, wide), result);
}

static Value *createPair(IRBuilderBase &b, Type *type, Value *first,
                         Value *second) {
  return b.CreateInsertValue(
      b.CreateInsertValue(PoisonValue::get(type), first, 0), second, 1);
}

static Value *lowerMath(IRBuilderBase &b, IntrinsicInst &call) {
  Type *type = call.getType();
  SmallVector<Value *, 2> x(call.args());
  auto callAs = [&](StringRef name) {
    return callLibdevice(b, name, x[0]->getType(), x);
  };
  auto getWordsLike = [&](Value *value) {
    return value->getType()->getWithNewType(b.getInt32Ty());
  };
  switch (Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::ldexp:
  case Intrinsic::powi:
    x[1] = b.CreateSExtOrTrunc(x[1], getWordsLike(x[1]));
    [[fallthrough]];
  case Intrinsic::exp:
  case Intrinsic::exp2:
  case Intrinsic::exp10:
  case Intrinsic::log:
  case Intrinsic::log2:
  case Intrinsic::log10:
  case Intrinsic::pow:
  case Intrinsic::sin:
  case Intrinsic::cos:
  case Intrinsic::tan:
  case Intrinsic::asin:
  case Intrinsic::acos:
  case Intrinsic::atan:
  case Intrinsic::atan2:
  case Intrinsic::sinh:
  case Intrinsic::cosh:
  case Intrinsic::tanh:
  case Intrinsic::round:
    return callAs(Intrinsic::getBaseName(id).split('.').second);
  case Intrinsic::lround:
  case Intrinsic::llround:
    return b.CreateFPToSI(callAs("round"), type);
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return b.CreateFPToSI(b.CreateUnaryIntrinsic(Intrinsic::roundeven, x[0]),
                          type);
  case Intrinsic::sincos:
  case Intrinsic::sincospi: {
    Value *sine = callAs(id == Intrinsic::sincos ? "sin" : "sinpi");
    return createPair(b, type, sine,
                      callAs(id == Intrinsic::sincos ? "cos" : "cospi"));
  }
  case Intrinsic::modf: {
    Value *fraction = callAs("modf_fract");
    return createPair(b, type, fraction,
                      b.CreateUnaryIntrinsic(Intrinsic::trunc, x[0]));
  }
  case Intrinsic::frexp: {
    Value *exponent = b.CreateSExtOrTrunc(
        callLibdevice(b, "frexp_exp", getWordsLike(x[0]), x),
        type->getStructElementType(1));
    return createPair(b, type, callAs("frexp_fract"), exponent);
  }
  case Intrinsic::canonicalize:
  case Intrinsic::arithmetic_fence:
    return x[0];
  default:
    return nullptr;
  }
}

void lowerMathIntrinsics(Function &function) {
  rewriteInstructions(function, [](IRBuilderBase &b, Instruction &inst) {
    if (inst.getOpcode() == Instruction::FRem)
      return callLibdevice(b, "fmod", inst.getType(),
                           {inst.getOperand(0), inst.getOperand(1)});
    auto *call = dyn_cast<IntrinsicInst>(&inst);
    return call ? lowerMath(b, *call) : nullptr;
  });
}

} // namespace coral::nvvm
