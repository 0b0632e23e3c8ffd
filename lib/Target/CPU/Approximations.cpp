//===- Approximations.cpp - The fast f32 functions ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Taylor series in plain arithmetic, which a gang runs for all lanes at once.
// There is no fma, so every processor gives the same bits at full speed.

#include "Approximations.h"

#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace coral::cpu {
namespace {

constexpr unsigned fractionBits = 52, exponentBias = 1023;
/// Adding it rounds to a whole number, which is then in the low bits.
constexpr double rounder = 0x1.8p52;

/// Builds operations on one f64 type, which may be a vector.
class Arithmetic {
public:
  Arithmetic(IRBuilderBase &builder, Type *type) : b(builder), type(type) {}

  Value *real(double number) const { return ConstantFP::get(type, number); }
  Value *add(Value *x, double y) { return b.CreateFAdd(x, real(y)); }
  Value *multiply(Value *x, double y) { return b.CreateFMul(x, real(y)); }
  Value *toBits(Value *x) {
    return b.CreateBitCast(x, type->getWithNewType(b.getInt64Ty()));
  }
  Value *fromBits(Value *bits) { return b.CreateBitCast(bits, type); }

  /// The sum of `count` terms. `ratio(n)` takes coefficient n - 1 to n.
  Value *series(Value *x, unsigned count, double first,
                function_ref<double(double)> ratio) {
    SmallVector<double> coefficients{first};
    while (coefficients.size() < count)
      coefficients.push_back(coefficients.back() * ratio(coefficients.size()));
    Value *sum = real(coefficients.pop_back_val());
    for (double coefficient : reverse(coefficients))
      sum = add(b.CreateFMul(sum, x), coefficient);
    return sum;
  }

  /// sin(x + `turn` pi), for |x| below 2^22.
  Value *sine(Value *x, double turn) {
    // The first has 30 bits, so that its product is exact.
    constexpr double piHigh = 0x1.921fb54p1, piLow = 0x1.10b4611a62633p-29;
    Value *rounded = add(add(multiply(x, numbers::inv_pi), turn), rounder);
    Value *turns = add(add(rounded, -rounder), -turn);
    Value *rest = b.CreateFSub(x, multiply(turns, piHigh));
    rest = b.CreateFSub(rest, multiply(turns, piLow));
    Value *factor = series(b.CreateFMul(rest, rest), 8, 1,
                           [](double n) { return -1 / (2 * n * (2 * n + 1)); });
    Value *size = toBits(b.CreateFMul(rest, factor));
    return fromBits(b.CreateXor(size, b.CreateShl(toBits(rounded), 63)));
  }

private:
  IRBuilderBase &b;
  Type *type;
};

/// Leaves large arguments to the C library's `exact`.
Value *periodic(IRBuilderBase &builder, Value *x, double turn,
                Intrinsic::ID exact) {
  Arithmetic f64(builder, x->getType());
  Value *usual = f64.sine(x, turn);
  Value *isLarge = builder.CreateFCmpOGE(
      builder.CreateUnaryIntrinsic(Intrinsic::fabs, x), f64.real(0x1p22));
  BasicBlock *before = builder.GetInsertBlock();
  Instruction *next = &*builder.GetInsertPoint();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      isLarge, next, /*Unreachable=*/false,
      MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  Value *large = builder.CreateUnaryIntrinsic(exact, x);
  BasicBlock *rare = builder.GetInsertBlock();
  builder.SetInsertPoint(next);
  PHINode *result = builder.CreatePHI(x->getType(), 2);
  result->addIncoming(usual, before);
  result->addIncoming(large, rare);
  return result;
}

} // namespace

Value *approximateExp2(IRBuilderBase &builder, Value *x) {
  Arithmetic f64(builder, x->getType());
  // Beyond these, the result in f32 is zero or infinite.
  Value *least = f64.real(-200), *most = f64.real(200);
  x = builder.CreateSelect(builder.CreateFCmpOLT(x, least), least, x);
  x = builder.CreateSelect(builder.CreateFCmpOGT(x, most), most, x);
  Value *rounded = f64.add(x, rounder + exponentBias);
  Value *rest =
      builder.CreateFSub(x, f64.add(rounded, -(rounder + exponentBias)));
  Value *power =
      f64.series(rest, 10, 1, [](double n) { return numbers::ln2 / n; });
  return builder.CreateFMul(power, f64.fromBits(builder.CreateShl(
                                       f64.toBits(rounded), fractionBits)));
}

Value *approximateLog2(IRBuilderBase &builder, Value *x) {
  Arithmetic f64(builder, x->getType());
  // x = 2^exponent m, with m between the roots of 1/2 and 2.
  Value *bits = f64.toBits(x);
  Value *exponent = builder.CreateAShr(
      builder.CreateSub(bits, f64.toBits(f64.real(numbers::inv_sqrt2))),
      fractionBits);
  Value *m = f64.fromBits(
      builder.CreateSub(bits, builder.CreateShl(exponent, fractionBits)));
  // ln m = 2 atanh s.
  Value *s = builder.CreateFDiv(f64.add(m, -1), f64.add(m, 1));
  Value *factor =
      f64.series(builder.CreateFMul(s, s), 7, 2 * numbers::log2e,
                 [](double n) { return (2 * n - 1) / (2 * n + 1); });
  Value *whole = builder.CreateSIToFP(
      builder.CreateTrunc(exponent,
                          exponent->getType()->getWithNewBitWidth(32)),
      x->getType());
  Value *result = builder.CreateFAdd(whole, builder.CreateFMul(s, factor));

  Value *zero = f64.real(0), *infinity = ConstantFP::getInfinity(x->getType());
  result = builder.CreateSelect(builder.CreateFCmpOEQ(x, infinity), x, result);
  result = builder.CreateSelect(builder.CreateFCmpOEQ(x, zero),
                                builder.CreateFNeg(infinity), result);
  return builder.CreateSelect(builder.CreateFCmpULT(x, zero),
                              ConstantFP::getQNaN(x->getType()), result);
}

Value *approximateSin(IRBuilderBase &builder, Value *x) {
  return periodic(builder, x, 0, Intrinsic::sin);
}

Value *approximateCos(IRBuilderBase &builder, Value *x) {
  return periodic(builder, x, 0.5, Intrinsic::cos);
}

} // namespace coral::cpu
