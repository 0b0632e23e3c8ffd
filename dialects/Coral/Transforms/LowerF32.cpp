//===- LowerF32.cpp - Hardware approximations -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each formula is the one from which the WGSL specification derives the
// function's accuracy. Functions whose formula would lose all relative accuracy
// somewhere, such as sinh near zero, stay with the library.
//
//===----------------------------------------------------------------------===//

#include "coral/Dialect/Builders.h"
#include "coral/Dialect/Transforms.h"

#include "mlir/IR/Matchers.h"

#include <numbers>

using namespace mlir;

namespace coral::ir {
namespace {

class Approximator {
public:
  explicit Approximator(Operation *op) : op(op), b(op), loc(op->getLoc()) {}

  /// The f32 result, or null if the operation stays as it is.
  Value run();

private:
  Value approximate(MathKind function);
  Value divide();

  Value operand(unsigned i) {
    Value value = op->getOperand(i);
    if (value.getType().isF32())
      return value;
    return b.createOrFold<arith::ExtFOp>(loc, b.getF32Type(), value);
  }
  Value estimate(Estimate function, Value x) {
    return EstimateOp::create(b, loc, function, x);
  }
  Value multiply(Value x, Value y) {
    return arith::MulFOp::create(b, loc, x, y);
  }
  Value scale(Value x, double factor) {
    return multiply(x, createFloat(b, loc, x.getType(), factor));
  }

  Operation *op;
  OpBuilder b;
  Location loc;
};

std::optional<double> getConstant(Value value) {
  FloatAttr constant;
  if (!matchPattern(value, m_Constant(&constant)))
    return std::nullopt;
  return constant.getValueAsDouble();
}

Value Approximator::divide() {
  if (std::optional<double> divisor = getConstant(op->getOperand(1))) {
    float inverse = 1 / static_cast<float>(*divisor);
    return std::isnormal(inverse) ? scale(operand(0), inverse) : Value();
  }
  Value inverse = estimate(Estimate::Rcp, operand(1));
  if (getConstant(op->getOperand(0)) == 1.0)
    return inverse;
  return multiply(operand(0), inverse);
}

Value Approximator::approximate(MathKind function) {
  switch (function) {
  case MathKind::Exp2:
    return estimate(Estimate::Exp2, operand(0));
  case MathKind::Exp:
    return estimate(Estimate::Exp2, scale(operand(0), std::numbers::log2e));
  case MathKind::Log2:
    return estimate(Estimate::Log2, operand(0));
  case MathKind::Log:
    return scale(approximate(MathKind::Log2), std::numbers::ln2);
  case MathKind::Sin:
    return estimate(Estimate::Sin, operand(0));
  case MathKind::Cos:
    return estimate(Estimate::Cos, operand(0));
  case MathKind::Tan: {
    Value secant = estimate(Estimate::Rcp, approximate(MathKind::Cos));
    return multiply(approximate(MathKind::Sin), secant);
  }
  case MathKind::Rsqrt:
    return estimate(Estimate::Rsqrt, operand(0));
  case MathKind::Pow: {
    // Shaders square negative numbers this way, and drivers let them.
    if (getConstant(op->getOperand(1)) == 2.0) {
      Value base = operand(0);
      return multiply(base, base);
    }
    Value logarithm = approximate(MathKind::Log2);
    return estimate(Estimate::Exp2, multiply(operand(1), logarithm));
  }
  default:
    return nullptr;
  }
}

Value Approximator::run() {
  if (auto call = dyn_cast<MathOp>(op))
    return approximate(call.getFunction());
  if (isa<arith::DivFOp>(op))
    return divide();
  return estimate(Estimate::Sqrt, operand(0));
}

} // namespace

void approximateF32(func::FuncOp function) {
  for (Operation &op : llvm::make_early_inc_range(function.getOps())) {
    if (!isa<MathOp, arith::DivFOp, mlir::math::SqrtOp>(op))
      continue;
    // Constants are folded accurately later, at no cost.
    Type type = op.getResult(0).getType();
    if (!(type.isF32() || type.isF16()) ||
        llvm::all_of(op.getOperands(),
                     [](Value x) { return getConstant(x).has_value(); }))
      continue;
    Value result = Approximator(&op).run();
    if (!result)
      continue;
    OpBuilder b(&op);
    if (type.isF16())
      result = arith::TruncFOp::create(b, op.getLoc(), type, result);
    op.getResult(0).replaceAllUsesWith(result);
    op.erase();
  }
}

} // namespace coral::ir
