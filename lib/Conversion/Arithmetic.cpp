//===- Arithmetic.cpp - arith, math and coral arithmetic ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// No fast-math flag is carried over: contraction has been decided by now.
//
//===----------------------------------------------------------------------===//

#include "KernelLowering.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace coral::ir;

namespace coral::conversion {

namespace {
/// An LLVM operation with the same operands, result and meaning as another.
struct Twin {
  TypeID source;
  Value (*create)(OpBuilder &, Location, Type, ValueRange);
};
} // namespace

template <typename Source, typename Target>
static Twin twin() {
  return {TypeID::get<Source>(),
          [](OpBuilder &b, Location loc, Type type, ValueRange operands) {
            return Value(Target::create(b, loc, TypeRange(type), operands,
                                        ArrayRef<NamedAttribute>()));
          }};
}

static const Twin *findTwin(Operation *op) {
  namespace math = mlir::math;
  static const Twin twins[] = {
      twin<arith::AddIOp, LLVM::AddOp>(),
      twin<arith::MulIOp, LLVM::MulOp>(),
      twin<arith::SubIOp, LLVM::SubOp>(),
      twin<arith::AndIOp, LLVM::AndOp>(),
      twin<arith::OrIOp, LLVM::OrOp>(),
      twin<arith::XOrIOp, LLVM::XOrOp>(),
      twin<arith::AddFOp, LLVM::FAddOp>(),
      twin<arith::SubFOp, LLVM::FSubOp>(),
      twin<arith::MulFOp, LLVM::FMulOp>(),
      twin<arith::DivFOp, LLVM::FDivOp>(),
      twin<arith::NegFOp, LLVM::FNegOp>(),
      twin<math::FmaOp, LLVM::FMAOp>(),
      twin<arith::SelectOp, LLVM::SelectOp>(),
      twin<arith::ShLIOp, LLVM::ShlOp>(),
      twin<arith::ShRUIOp, LLVM::LShrOp>(),
      twin<arith::ShRSIOp, LLVM::AShrOp>(),
      twin<arith::DivUIOp, LLVM::UDivOp>(),
      twin<arith::DivSIOp, LLVM::SDivOp>(),
      twin<arith::RemUIOp, LLVM::URemOp>(),
      twin<arith::RemSIOp, LLVM::SRemOp>(),
      twin<arith::MinUIOp, LLVM::UMinOp>(),
      twin<arith::MinSIOp, LLVM::SMinOp>(),
      twin<arith::MaxUIOp, LLVM::UMaxOp>(),
      twin<arith::MaxSIOp, LLVM::SMaxOp>(),
      twin<arith::ExtUIOp, LLVM::ZExtOp>(),
      twin<arith::ExtSIOp, LLVM::SExtOp>(),
      twin<arith::TruncIOp, LLVM::TruncOp>(),
      twin<arith::ExtFOp, LLVM::FPExtOp>(),
      twin<arith::TruncFOp, LLVM::FPTruncOp>(),
      twin<arith::UIToFPOp, LLVM::UIToFPOp>(),
      twin<arith::SIToFPOp, LLVM::SIToFPOp>(),
      twin<arith::BitcastOp, LLVM::BitcastOp>(),
      twin<math::AbsFOp, LLVM::FAbsOp>(),
      twin<math::CopySignOp, LLVM::CopySignOp>(),
      twin<math::SqrtOp, LLVM::SqrtOp>(),
      twin<math::FloorOp, LLVM::FFloorOp>(),
      twin<math::CeilOp, LLVM::FCeilOp>(),
      twin<math::TruncOp, LLVM::FTruncOp>(),
      twin<math::RoundEvenOp, LLVM::RoundEvenOp>(),
      twin<math::CtPopOp, LLVM::CtPopOp>(),
      twin<BitReverseOp, LLVM::BitReverseOp>(),
      twin<IntToPtrOp, LLVM::IntToPtrOp>(),
      twin<PtrToIntOp, LLVM::PtrToIntOp>(),
  };
  TypeID id = op->getName().getTypeID();
  const Twin *found = std::ranges::find(twins, id, &Twin::source);
  return found == std::end(twins) ? nullptr : found;
}

static StringRef getIntrinsic(Estimate function) {
  switch (function) {
  case Estimate::Exp2:
    return "llvm.nvvm.ex2.approx.ftz";
  case Estimate::Log2:
    return "llvm.nvvm.lg2.approx.ftz.f";
  case Estimate::Sin:
    return "llvm.nvvm.sin.approx.ftz.f";
  case Estimate::Cos:
    return "llvm.nvvm.cos.approx.ftz.f";
  case Estimate::Rcp:
    return "llvm.nvvm.rcp.approx.ftz.f";
  case Estimate::Sqrt:
    return "llvm.nvvm.sqrt.approx.ftz.f";
  case Estimate::Rsqrt:
    return "llvm.nvvm.rsqrt.approx.ftz.f";
  }
  llvm_unreachable("unknown estimate");
}

/// Null if `op` is no arithmetic with one result.
Value KernelLowering::lowerExpression(Operation *op) {
  namespace math = mlir::math;
  Type type = convertType(op->getResult(0).getType());
  SmallVector<Value> x = get(op->getOperands());
  if (auto narrow = dyn_cast<arith::TruncFOp>(op);
      narrow && narrow.getRoundingmode())
    return nullptr;
  if (const Twin *found = findTwin(op))
    return found->create(b, loc, type, x);

  auto call = [&](StringRef name) { return callIntrinsic(name, type, x); };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::ConstantOp value) { return constant(value.getValue()); })
      // The two dialects number their predicates alike.
      .Case([&](arith::CmpIOp compare) {
        return emit<LLVM::ICmpOp>(LLVM::ICmpPredicate(compare.getPredicate()),
                                  x[0], x[1]);
      })
      .Case([&](arith::CmpFOp compare) {
        return emit<LLVM::FCmpOp>(LLVM::FCmpPredicate(compare.getPredicate()),
                                  x[0], x[1]);
      })
      .Case([&](arith::MinNumFOp) { return call("llvm.minimumnum"); })
      .Case([&](arith::MaxNumFOp) { return call("llvm.maximumnum"); })
      .Case([&](arith::FPToSIOp) { return call("llvm.fptosi.sat"); })
      .Case([&](arith::FPToUIOp) { return call("llvm.fptoui.sat"); })
      .Case([&](FloatToIntOp convert) {
        return call(convert.getIsSigned() ? "llvm.fptosi.sat"
                                          : "llvm.fptoui.sat");
      })
      .Case([&](EstimateOp estimate) {
        return call(getIntrinsic(estimate.getFunction()));
      })
      .Case([&](math::AbsIOp) { return emit<LLVM::AbsOp>(type, x[0], false); })
      .Case([&](math::CountLeadingZerosOp) {
        return emit<LLVM::CountLeadingZerosOp>(type, x[0], false);
      })
      .Case([&](math::CountTrailingZerosOp) {
        return emit<LLVM::CountTrailingZerosOp>(type, x[0], false);
      })
      .Case([&](math::RoundOp) {
        // With a full half, the float just below 0.5 would round up.
        APFloat half(cast<FloatType>(type).getFloatSemantics(), "0.5");
        half.next(/*nextDown=*/true);
        Value nudge =
            emit<LLVM::CopySignOp>(constant(b.getFloatAttr(type, half)), x[0]);
        return emit<LLVM::FTruncOp>(emit<LLVM::FAddOp>(x[0], nudge));
      })
      .Default(Value());
}

void KernelLowering::lowerWideProduct(Operation *op, bool isSigned) {
  Value x = get(op->getOperand(0)), y = get(op->getOperand(1));
  Type type = x.getType(), i64 = b.getI64Type();
  unsigned width = type.getIntOrFloatBitWidth();
  values[op->getResult(0)] = emit<LLVM::MulOp>(x, y);
  auto shiftDown = [&](Value value, unsigned count) -> Value {
    return emit<LLVM::LShrOp>(value, constant(i64, count));
  };
  if (width < 64) {
    auto extend = [&](Value value) -> Value {
      if (isSigned)
        return emit<LLVM::SExtOp>(i64, value);
      return emit<LLVM::ZExtOp>(i64, value);
    };
    x = extend(x);
    values[op->getResult(1)] = emit<LLVM::TruncOp>(
        type, shiftDown(emit<LLVM::MulOp>(x, extend(y)), width));
    return;
  }

  // The waist has no i128, so this is long multiplication in 32-bit digits.
  auto lowHalf = [&](Value value) -> Value {
    return emit<LLVM::AndOp>(value, constant(i64, UINT32_MAX));
  };
  auto multiplyAdd = [&](Value lhs, Value rhs, Value addend) -> Value {
    return emit<LLVM::AddOp>(emit<LLVM::MulOp>(lhs, rhs), addend);
  };
  Value x0 = lowHalf(x), x1 = shiftDown(x, 32);
  Value y0 = lowHalf(y), y1 = shiftDown(y, 32);
  Value first = multiplyAdd(x1, y0, shiftDown(emit<LLVM::MulOp>(x0, y0), 32));
  Value second = multiplyAdd(x0, y1, lowHalf(first));
  Value high = multiplyAdd(x1, y1, shiftDown(first, 32));
  high = emit<LLVM::AddOp>(high, shiftDown(second, 32));
  if (isSigned) {
    for (auto [negative, other] : {std::pair(x, y), std::pair(y, x)}) {
      Value sign = emit<LLVM::AShrOp>(negative, constant(i64, 63));
      high = emit<LLVM::SubOp>(high, emit<LLVM::AndOp>(sign, other));
    }
  }
  values[op->getResult(1)] = high;
}

bool KernelLowering::lowerArithmetic(Operation *op) {
  if (isa<arith::MulUIExtendedOp, arith::MulSIExtendedOp>(op)) {
    lowerWideProduct(op, isa<arith::MulSIExtendedOp>(op));
    return true;
  }
  if (auto add = dyn_cast<arith::AddUIExtendedOp>(op)) {
    Value lhs = get(add.getLhs());
    Value sum = emit<LLVM::AddOp>(lhs, get(add.getRhs()));
    values[add.getSum()] = sum;
    values[add.getOverflow()] =
        emit<LLVM::ICmpOp>(LLVM::ICmpPredicate::ult, sum, lhs);
    return true;
  }
  Value result = op->getNumResults() == 1 ? lowerExpression(op) : Value();
  if (result)
    values[op->getResult(0)] = result;
  return bool(result);
}

} // namespace coral::conversion
