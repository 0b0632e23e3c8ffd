//===- LowerArithmetic.cpp - The GPU's arithmetic on the host -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Exact operations need little: LLVM calls the C library's fma where the
// processor has none, and computes f16 in f32, which has enough digits for one
// +, -, *, / or square root to round correctly twice. The GPU's approximations
// become accurate functions.

#include "Approximations.h"
#include "Passes.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace coral::cpu {
namespace {

Value *flush(IRBuilderBase &builder, Value *x) {
  Value *zero = builder.CreateCopySign(ConstantFP::getZero(x->getType()), x);
  return builder.CreateSelect(builder.createIsFPClass(x, fcSubnormal), zero, x);
}

Value *reciprocal(IRBuilderBase &builder, Value *x) {
  return builder.CreateFDiv(ConstantFP::get(x->getType(), 1), x);
}

/// The argument that `wins`, where any NaN loses and `mergeSigns` decides
/// between zeros. LLVM 22's own AVX-512 sequence lets a signalling NaN through.
Value *extremum(IRBuilderBase &builder, IntrinsicInst &call,
                CmpInst::Predicate wins, Instruction::BinaryOps mergeSigns) {
  Value *a = call.getArgOperand(0), *b = call.getArgOperand(1);
  Type *type = call.getType();
  Type *bits =
      type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
  Value *tie = builder.CreateBinOp(mergeSigns, builder.CreateBitCast(a, bits),
                                   builder.CreateBitCast(b, bits));
  Value *winner = builder.CreateSelect(builder.CreateFCmp(wins, a, b), a, b);
  winner = builder.CreateSelect(builder.CreateFCmpUNO(b, b), a, winner);
  return builder.CreateSelect(builder.CreateFCmpOEQ(a, b),
                              builder.CreateBitCast(tie, type), winner);
}

/// Computes `operation` on the arguments of `call` in `element`, and rounds.
Value *computeIn(Type *element, IRBuilderBase &builder, IntrinsicInst &call,
                 function_ref<Value *(ArrayRef<Value *>)> operation) {
  bool flushes = call.getCalledFunction()->getName().contains(".ftz");
  auto adjust = [&](Value *x) { return flushes ? flush(builder, x) : x; };
  Type *wide = call.getType()->getWithNewType(element);
  SmallVector<Value *, 3> arguments;
  for (Value *argument : call.args())
    arguments.push_back(builder.CreateFPExt(adjust(argument), wide));
  return adjust(builder.CreateFPTrunc(operation(arguments), call.getType()));
}

Value *lower(IRBuilderBase &builder, IntrinsicInst &call) {
  using Operation = function_ref<Value *(ArrayRef<Value *>)>;
  auto inDouble = [&](Operation operation) {
    return computeIn(builder.getDoubleTy(), builder, call, operation);
  };
  auto exactly = [&](Operation operation) {
    return computeIn(call.getType()->getScalarType(), builder, call, operation);
  };
  auto approximate = [&](Value *(*function)(IRBuilderBase &, Value *)) {
    return inDouble(
        [&](ArrayRef<Value *> x) { return function(builder, x[0]); });
  };

  switch (call.getIntrinsicID()) {
  case Intrinsic::fma:
    // In f32 it would round twice, visibly.
    if (!call.getType()->getScalarType()->isHalfTy())
      return nullptr;
    return inDouble([&](ArrayRef<Value *> x) {
      return builder.CreateFMA(x[0], x[1], x[2]);
    });
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return extremum(builder, call, CmpInst::FCMP_OLT, Instruction::Or);
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return extremum(builder, call, CmpInst::FCMP_OGT, Instruction::And);
  case Intrinsic::nvvm_ex2_approx:
  case Intrinsic::nvvm_ex2_approx_ftz:
    return approximate(approximateExp2);
  case Intrinsic::nvvm_lg2_approx_f:
  case Intrinsic::nvvm_lg2_approx_ftz_f:
    return approximate(approximateLog2);
  case Intrinsic::nvvm_sin_approx_f:
  case Intrinsic::nvvm_sin_approx_ftz_f:
    return approximate(approximateSin);
  case Intrinsic::nvvm_cos_approx_f:
  case Intrinsic::nvvm_cos_approx_ftz_f:
    return approximate(approximateCos);
  case Intrinsic::nvvm_sqrt_approx_f:
  case Intrinsic::nvvm_sqrt_approx_ftz_f:
    return exactly([&](ArrayRef<Value *> x) {
      return builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]);
    });
  case Intrinsic::nvvm_rcp_approx_ftz_f:
  case Intrinsic::nvvm_rcp_approx_ftz_d:
    return exactly(
        [&](ArrayRef<Value *> x) { return reciprocal(builder, x[0]); });
  case Intrinsic::nvvm_rsqrt_approx_f:
  case Intrinsic::nvvm_rsqrt_approx_ftz_f:
  case Intrinsic::nvvm_rsqrt_approx_d:
  case Intrinsic::nvvm_rsqrt_approx_ftz_d:
    return inDouble([&](ArrayRef<Value *> x) {
      return reciprocal(builder,
                        builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]));
    });
  case Intrinsic::nvvm_div_approx_f:
  case Intrinsic::nvvm_div_approx_ftz_f:
  case Intrinsic::nvvm_div_full:
  case Intrinsic::nvvm_div_full_ftz:
    return exactly(
        [&](ArrayRef<Value *> x) { return builder.CreateFDiv(x[0], x[1]); });
  default:
    return nullptr;
  }
}

} // namespace

void lowerArithmetic(Function &function) {
  // Some replacements split blocks.
  SmallVector<IntrinsicInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
      calls.push_back(call);
  for (IntrinsicInst *call : reverse(calls)) {
    IRBuilder<> builder(call);
    if (Value *lowered = lower(builder, *call)) {
      call->replaceAllUsesWith(lowered);
      call->eraseFromParent();
    }
  }
}

void isolateHalfCasts(Function &function) {
  for (Instruction &inst : instructions(function)) {
    auto *cast = dyn_cast<BitCastInst>(&inst);
    if (!cast || !cast->getType()->getScalarType()->is16bitFPTy() ||
        !cast->getSrcTy()->isIntegerTy() ||
        cast->getSrcTy()->getIntegerBitWidth() > 64)
      continue;
    auto *type = FunctionType::get(cast->getSrcTy(), cast->getSrcTy(), false);
    cast->setOperand(
        0, IRBuilder<>(cast).CreateCall(InlineAsm::get(type, "", "=r,0", false),
                                        cast->getOperand(0)));
  }
}

} // namespace coral::cpu
