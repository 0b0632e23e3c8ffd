//===- LowerArithmetic.cpp - NVIDIA's arithmetic on AMD's units -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Without fast-math flags, LLVM's division and square root are correctly
// rounded, and subnormals are kept. So only approximations need a mapping.

#include "Passes.h"

using namespace llvm;

namespace coral::amdgpu {

/// PTX's `prmt`: each nibble of `selector` picks one of eight bytes, and its
/// top bit asks for that byte's sign instead.
static Value *permuteBytes(IRBuilderBase &b, Value *low, Value *high,
                           Value *selector) {
  constexpr uint32_t eachByte = 0x01010101;
  Value *spread = b.CreateAnd(selector, 0xffff);
  spread = b.CreateAnd(b.CreateOr(spread, b.CreateShl(spread, 8)), 0x00ff00ff);
  spread = b.CreateAnd(b.CreateOr(spread, b.CreateShl(spread, 4)), 0x0f0f0f0f);
  Value *bytes = b.CreateIntrinsic(
      Intrinsic::amdgcn_perm, {high, low, b.CreateAnd(spread, 7 * eachByte)});
  auto fillWithBit = [&](Value *word, unsigned bit) {
    return b.CreateMul(b.CreateAnd(b.CreateLShr(word, bit), eachByte),
                       b.getInt32(0xff));
  };
  Value *wantsSign = fillWithBit(spread, 3);
  Value *signs = b.CreateAnd(fillWithBit(bytes, 7), wantsSign);
  return b.CreateOr(b.CreateAnd(bytes, b.CreateNot(wantsSign)), signs);
}

Value *lowerArithmetic(IRBuilderBase &b, IntrinsicInst &call) {
  Type *type = call.getType();
  auto x = [&](unsigned index = 0) { return call.getArgOperand(index); };
  auto apply = [&](Intrinsic::ID id) {
    return b.CreateUnaryIntrinsic(id, x());
  };

  switch (call.getIntrinsicID()) {
  case Intrinsic::sqrt: {
    if (!type->getScalarType()->isHalfTy())
      return nullptr;
    // The f16 instruction is not correctly rounded.
    Value *wide = b.CreateFPExt(x(), type->getWithNewType(b.getFloatTy()));
    return b.CreateFPTrunc(b.CreateUnaryIntrinsic(Intrinsic::sqrt, wide), type);
  }
  // The f32 estimates treat subnormals as zero in every mode.
  case Intrinsic::nvvm_ex2_approx_ftz:
    return apply(type->isFloatTy() ? Intrinsic::ID(Intrinsic::amdgcn_exp2)
                                   : Intrinsic::ID(Intrinsic::exp2));
  case Intrinsic::nvvm_lg2_approx_ftz_f:
    return apply(Intrinsic::amdgcn_log);
  case Intrinsic::nvvm_sqrt_approx_ftz_f:
    return apply(Intrinsic::amdgcn_sqrt);
  case Intrinsic::nvvm_rcp_approx_ftz_f:
  case Intrinsic::nvvm_rcp_approx_ftz_d:
    return apply(Intrinsic::amdgcn_rcp);
  case Intrinsic::nvvm_rsqrt_approx_ftz_f:
  case Intrinsic::nvvm_rsqrt_approx_ftz_d:
    return apply(Intrinsic::amdgcn_rsq);
  // LLVM wraps the same estimates in scaling for these.
  case Intrinsic::nvvm_ex2_approx:
    return apply(Intrinsic::exp2);
  case Intrinsic::nvvm_lg2_approx_f:
    return apply(Intrinsic::log2);
  case Intrinsic::nvvm_sin_approx_f:
  case Intrinsic::nvvm_sin_approx_ftz_f:
    return apply(Intrinsic::sin);
  case Intrinsic::nvvm_cos_approx_f:
  case Intrinsic::nvvm_cos_approx_ftz_f:
    return apply(Intrinsic::cos);
  case Intrinsic::nvvm_sqrt_approx_f:
    return apply(Intrinsic::sqrt);
  case Intrinsic::nvvm_rsqrt_approx_f:
  case Intrinsic::nvvm_rsqrt_approx_d:
    return b.CreateFDiv(ConstantFP::get(type, 1), apply(Intrinsic::sqrt));
  case Intrinsic::nvvm_div_approx_ftz_f:
    return b.CreateFMul(x(),
                        b.CreateUnaryIntrinsic(Intrinsic::amdgcn_rcp, x(1)));
  case Intrinsic::nvvm_div_approx_f:
  case Intrinsic::nvvm_div_full:
  case Intrinsic::nvvm_div_full_ftz:
    return b.CreateFDiv(x(), x(1));
  case Intrinsic::nvvm_prmt:
    return permuteBytes(b, x(), x(1), x(2));
  default:
    return nullptr;
  }
}

} // namespace coral::amdgpu
