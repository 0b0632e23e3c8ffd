//===- Fold.cpp - Built-in functions on constants -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/Operations.h"

#include "coral/Dialect/Coral.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace arith = mlir::arith;
using llvm::APFloat;
using mlir::Operation;

namespace coral::wgsl {

static APFloat convertTo(APFloat value, const llvm::fltSemantics &semantics) {
  bool losesInfo;
  value.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo);
  return value;
}

/// Evaluates the operations whose own folders give up on some operands.
static mlir::Attribute evaluateDirectly(Operation *op,
                                        ArrayRef<mlir::Attribute> operands) {
  mlir::Type type = op->getResult(0).getType();
  auto real = [&](size_t i) {
    return cast<mlir::FloatAttr>(operands[i]).getValue();
  };
  auto narrowed = [&](const APFloat &value) -> mlir::Attribute {
    return mlir::FloatAttr::get(
        type,
        convertTo(value, cast<mlir::FloatType>(type).getFloatSemantics()));
  };
  auto rounded = [&](llvm::RoundingMode mode) {
    APFloat value = real(0);
    value.roundToIntegral(mode);
    return narrowed(value);
  };
  return llvm::TypeSwitch<Operation *, mlir::Attribute>(op)
      .Case<arith::TruncFOp, arith::ExtFOp>(
          [&](auto) { return narrowed(real(0)); })
      .Case([&](mlir::math::CeilOp) {
        return rounded(APFloat::rmTowardPositive);
      })
      .Case([&](mlir::math::FloorOp) {
        return rounded(APFloat::rmTowardNegative);
      })
      .Case([&](mlir::math::TruncOp) { return rounded(APFloat::rmTowardZero); })
      .Case([&](mlir::math::RoundEvenOp) {
        return rounded(APFloat::rmNearestTiesToEven);
      })
      .Case([&](mlir::math::SqrtOp) {
        // IEEE 754 fixes this result, and a second rounding cannot spoil it.
        return narrowed(APFloat(std::sqrt(
            convertTo(real(0), APFloat::IEEEdouble()).convertToDouble())));
      })
      .Case([&](mlir::math::FmaOp) {
        APFloat value = real(0);
        value.fusedMultiplyAdd(real(1), real(2), APFloat::rmNearestTiesToEven);
        return narrowed(value);
      })
      .Case<arith::FPToSIOp, ir::FloatToIntOp>([&](auto) -> mlir::Attribute {
        auto saturating = dyn_cast<ir::FloatToIntOp>(op);
        llvm::APSInt value(type.getIntOrFloatBitWidth(),
                           saturating && !saturating.getIsSigned());
        bool isExact;
        real(0).convertToInteger(value, APFloat::rmTowardZero, &isExact);
        return mlir::IntegerAttr::get(type, value);
      })
      .Case([&](ir::BitReverseOp) -> mlir::Attribute {
        return mlir::IntegerAttr::get(
            type,
            cast<mlir::IntegerAttr>(operands[0]).getValue().reverseBits());
      })
      .Default(mlir::Attribute());
}

static bool overflows(Operation *op, ArrayRef<mlir::Attribute> operands) {
  auto integer = [&](size_t i) {
    return cast<mlir::IntegerAttr>(operands[i]).getValue();
  };
  bool overflow = false;
  if (isa<arith::AddIOp>(op))
    (void)integer(0).sadd_ov(integer(1), overflow);
  else if (isa<arith::MulIOp>(op))
    (void)integer(0).smul_ov(integer(1), overflow);
  return overflow;
}

static mlir::Attribute constantOf(mlir::Value value) {
  return value.getDefiningOp<arith::ConstantOp>().getValue();
}

static mlir::Attribute evaluate(Operation *op,
                                ArrayRef<mlir::Attribute> operands) {
  if (mlir::Attribute result = evaluateDirectly(op, operands))
    return result;
  SmallVector<mlir::OpFoldResult, 1> results;
  if (mlir::failed(op->fold(operands, results)) || results.empty())
    return {};
  auto operand = dyn_cast<mlir::Value>(results[0]);
  return operand ? constantOf(operand) : cast<mlir::Attribute>(results[0]);
}

std::optional<SmallVector<uint64_t>> foldBuiltin(mlir::MLIRContext &context,
                                                 const CallExpr &call) {
  mlir::Block scratch;
  mlir::OpBuilder builder(&context);
  builder.setInsertionPointToEnd(&scratch);
  Emitter e(builder, builder.getUnknownLoc());
  SmallVector<Scalars> args;
  for (const Expr *arg : call.args)
    args.push_back(emitConstant(e, *arg->constant));
  auto results = e.create<mlir::func::ReturnOp>(emitPureBuiltin(e, call, args));

  for (Operation &op : scratch.without_terminator()) {
    if (isa<arith::ConstantOp>(op))
      continue;
    auto operands = llvm::map_to_vector(op.getOperands(), constantOf);
    auto value = dyn_cast_if_present<mlir::TypedAttr>(evaluate(&op, operands));
    if (!value ||
        (call.type->kind == Type::AbstractInt && overflows(&op, operands)))
      return std::nullopt;
    builder.setInsertionPoint(&op);
    op.replaceAllUsesWith(e.create<arith::ConstantOp>(value));
  }
  return llvm::map_to_vector(results.getOperands(), [](mlir::Value result) {
    mlir::Attribute value = constantOf(result);
    auto real = dyn_cast<mlir::FloatAttr>(value);
    return (real ? real.getValue().bitcastToAPInt()
                 : cast<mlir::IntegerAttr>(value).getValue())
        .getZExtValue();
  });
}

} // namespace coral::wgsl
