//===- PairArithmetic.cpp - Numbers as sums of two f32 --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sum and the product are algorithms 6 and 12 of Joldes, Muller and
// Popescu, "Tight and rigorous error bounds for basic building blocks of
// double-word arithmetic" (TOMS 2017). The quotient and the root correct an f32
// result by its exact residual. Nothing here permits contraction.
//
//===----------------------------------------------------------------------===//

#include "PairArithmetic.h"

using namespace mlir;
using namespace mlir::arith;
using mlir::math::FmaOp;

namespace coral::ir {

Pair PairArithmetic::twoSum(Value x, Value y) {
  Value sum = emit<AddFOp>(x, y);
  Value xPart = emit<SubFOp>(sum, y);
  Value yPart = emit<SubFOp>(sum, xPart);
  Value xLost = emit<SubFOp>(x, xPart);
  return {sum, emit<AddFOp>(xLost, emit<SubFOp>(y, yPart))};
}

Pair PairArithmetic::fastTwoSum(Value x, Value y) {
  Value sum = emit<AddFOp>(x, y);
  return {sum, emit<SubFOp>(y, emit<SubFOp>(sum, x))};
}

Pair PairArithmetic::fromF64(Value x) {
  constexpr uint32_t signBit = 0x80000000, infinity = 0x7f800000;
  // High words of the f64 values 2^-126 and 2^128 - 2^107.
  constexpr uint32_t leastNormal = 0x38100000, tooLarge = 0x47efffff;
  Type i32 = b.getI32Type(), i64 = b.getI64Type(), f32 = b.getF32Type();
  auto shiftToWord = [&](Value bits, unsigned count) {
    return emit<TruncIOp>(i32,
                          emit<ShRUIOp>(bits, createInt(b, loc, i64, count)));
  };
  Value bits = emit<BitcastOp>(i64, x);
  Value low = emit<TruncIOp>(i32, bits), high = shiftToWord(bits, 32);
  Value sign = emit<AndIOp>(high, word(signBit));
  Value magnitude = emit<AndIOp>(high, word(~signBit));

  // The exponents' biases differ by 896, of which the 9 bits kept hold 384.
  Value head =
      emit<OrIOp>(sign, emit<SubIOp>(shiftToWord(bits, 29), word(384u << 23)));
  Value power =
      emit<BitcastOp>(f32, emit<AndIOp>(head, word(signBit | infinity)));
  Value tail = emit<UIToFPOp>(f32, emit<AndIOp>(low, word((1 << 29) - 1)));
  tail = emit<MulFOp>(emit<MulFOp>(tail, real(0x1p-52)), power);
  Pair ordinary = fastTwoSum(emit<BitcastOp>(f32, head), tail);

  Value isSmall =
      emit<CmpIOp>(CmpIPredicate::ult, magnitude, word(leastNormal));
  Value withLow = emit<OrIOp>(magnitude, emit<MinUIOp>(low, word(1)));
  Value isNaN = emit<CmpIOp>(CmpIPredicate::ugt, withLow, word(0x7ff00000));
  Value extreme = emit<SelectOp>(isNaN, word(0x7fc00000), word(infinity));
  extreme = emit<OrIOp>(sign, emit<SelectOp>(isSmall, word(0), extreme));
  Value isOrdinary = emit<CmpIOp>(CmpIPredicate::ult,
                                  emit<SubIOp>(magnitude, word(leastNormal)),
                                  word(tooLarge - leastNormal));
  return select(isOrdinary, ordinary, fromF32(emit<BitcastOp>(f32, extreme)));
}

Pair PairArithmetic::fromConstant(double x) {
  float hi = static_cast<float>(x);
  return {real(hi), real(std::isfinite(hi) ? x - hi : 0)};
}

Pair PairArithmetic::fromF32(Value x) { return {x, real(0)}; }

Pair PairArithmetic::fromI32(Value x, bool isSigned) {
  Type f32 = b.getF32Type();
  Value head = emit<AndIOp>(x, word(~0xffu));
  head = isSigned ? emit<SIToFPOp>(f32, head) : emit<UIToFPOp>(f32, head);
  return fastTwoSum(head, emit<UIToFPOp>(f32, emit<AndIOp>(x, word(0xff))));
}

Value PairArithmetic::toF64(Pair x) {
  Value hi = emit<ExtFOp>(b.getF64Type(), x.hi);
  return emit<AddFOp>(hi, emit<ExtFOp>(b.getF64Type(), x.lo));
}

Pair PairArithmetic::add(Pair x, Pair y) {
  Pair high = twoSum(x.hi, y.hi), low = twoSum(x.lo, y.lo);
  Pair sum = fastTwoSum(high.hi, emit<AddFOp>(high.lo, low.hi));
  return fastTwoSum(sum.hi, emit<AddFOp>(low.lo, sum.lo));
}

Pair PairArithmetic::multiply(Pair x, Pair y) {
  Value product = emit<MulFOp>(x.hi, y.hi);
  Value lost = emit<FmaOp>(x.hi, y.hi, emit<NegFOp>(product));
  Value cross = emit<FmaOp>(x.hi, y.lo, emit<MulFOp>(x.lo, y.lo));
  cross = emit<FmaOp>(x.lo, y.hi, cross);
  return fastTwoSum(product, emit<AddFOp>(lost, cross));
}

Pair PairArithmetic::divide(Pair x, Pair y) {
  Value quotient = emit<DivFOp>(x.hi, y.hi);
  Value minus = emit<NegFOp>(quotient);
  Value residual = emit<AddFOp>(emit<FmaOp>(minus, y.hi, x.hi), x.lo);
  residual = emit<FmaOp>(minus, y.lo, residual);
  Value correction = emit<DivFOp>(residual, y.hi);
  // With a zero or an infinity about, the f32 quotient is the answer.
  Value isValid = emit<CmpFOp>(CmpFPredicate::ONE, correction, real(0));
  isValid =
      emit<AndIOp>(isValid, emit<CmpFOp>(CmpFPredicate::OLT,
                                         emit<mlir::math::AbsFOp>(quotient),
                                         real(INFINITY)));
  Pair corrected = fastTwoSum(quotient, correction);
  return select(isValid, corrected, fromF32(quotient));
}

Pair PairArithmetic::sqrt(Pair x) {
  Value root = emit<mlir::math::SqrtOp>(x.hi);
  Value residual =
      emit<AddFOp>(emit<FmaOp>(emit<NegFOp>(root), root, x.hi), x.lo);
  Value correction = emit<DivFOp>(residual, emit<AddFOp>(root, root));
  // For zero and infinity the correction is NaN.
  Value isValid = emit<CmpFOp>(CmpFPredicate::ORD, correction, correction);
  Pair corrected = fastTwoSum(root, correction);
  return select(isValid, corrected, fromF32(root));
}

Pair PairArithmetic::negate(Pair x) {
  return {emit<NegFOp>(x.hi), emit<NegFOp>(x.lo)};
}

Pair PairArithmetic::abs(Pair x) {
  Value isNegative = emit<CmpFOp>(CmpFPredicate::OLT, x.hi, real(0));
  return {emit<mlir::math::AbsFOp>(x.hi),
          emit<SelectOp>(isNegative, emit<NegFOp>(x.lo), x.lo)};
}

Pair PairArithmetic::pickExtreme(Pair x, Pair y, bool isMaximum) {
  Value isBetter =
      compare(isMaximum ? CmpFPredicate::OGT : CmpFPredicate::OLT, x, y);
  Value otherIsNaN = emit<CmpFOp>(CmpFPredicate::UNO, y.hi, y.hi);
  return select(emit<OrIOp>(isBetter, otherIsNaN), x, y);
}

Pair PairArithmetic::select(Value condition, Pair yes, Pair no) {
  return {emit<SelectOp>(condition, yes.hi, no.hi),
          emit<SelectOp>(condition, yes.lo, no.lo)};
}

Value PairArithmetic::compare(CmpFPredicate predicate, Pair x, Pair y) {
  Value isTie = emit<CmpFOp>(CmpFPredicate::OEQ, x.hi, y.hi);
  Value byLow = emit<CmpFOp>(predicate, x.lo, y.lo);
  return emit<SelectOp>(isTie, byLow, emit<CmpFOp>(predicate, x.hi, y.hi));
}

} // namespace coral::ir
