//===- Arithmetic.cpp - Built-ins that work by component ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Import/Common/Emitter.h"

#include "coral/Dialect/Builders.h"

#include <numbers>

using namespace coral;
using namespace mlir;
using arith::CmpFPredicate;

static bool isFloat(Value x) { return isa<FloatType>(x.getType()); }

static arith::FastMathFlags permissions(bool precise) {
  return precise ? arith::FastMathFlags::none : arith::FastMathFlags::contract;
}

Value Emitter::intConstant(Type type, int64_t value) {
  return ir::createInt(builder, loc, type, value);
}

Value Emitter::floatConstant(Type type, double value) {
  return ir::createFloat(builder, loc, type, value);
}

Value Emitter::zero(Type type) { return ir::createZero(builder, loc, type); }

Value Emitter::add(Value x, Value y) {
  if (isFloat(x))
    return create<arith::AddFOp>(x, y, permissions(precise));
  return create<arith::AddIOp>(x, y);
}

Value Emitter::sub(Value x, Value y) {
  if (isFloat(x))
    return create<arith::SubFOp>(x, y, permissions(precise));
  return create<arith::SubIOp>(x, y);
}

Value Emitter::mul(Value x, Value y) {
  if (isFloat(x))
    return create<arith::MulFOp>(x, y, permissions(precise));
  return create<arith::MulIOp>(x, y);
}

Value Emitter::negate(Value x) {
  if (isFloat(x))
    return create<arith::NegFOp>(x);
  return sub(zero(x.getType()), x);
}

Value Emitter::select(Value condition, Value onTrue, Value onFalse) {
  return create<arith::SelectOp>(condition, onTrue, onFalse);
}

Value Emitter::abs(Value x) {
  if (isFloat(x))
    return create<mlir::math::AbsFOp>(x);
  return create<mlir::math::AbsIOp>(x);
}

Value Emitter::sign(Value x) {
  Type type = x.getType();
  if (!isFloat(x))
    return clamp(x, intConstant(type, -1), intConstant(type, 1));
  Value origin = zero(type);
  Value unit = create<mlir::math::CopySignOp>(floatConstant(type, 1), x);
  return select(create<arith::CmpFOp>(CmpFPredicate::ONE, x, origin), unit,
                origin);
}

Value Emitter::min(Value x, Value y, Signedness signedness) {
  if (isFloat(x))
    return create<arith::MinNumFOp>(x, y);
  if (signedness == Signedness::Signed)
    return create<arith::MinSIOp>(x, y);
  return create<arith::MinUIOp>(x, y);
}

Value Emitter::max(Value x, Value y, Signedness signedness) {
  if (isFloat(x))
    return create<arith::MaxNumFOp>(x, y);
  if (signedness == Signedness::Signed)
    return create<arith::MaxSIOp>(x, y);
  return create<arith::MaxUIOp>(x, y);
}

Value Emitter::clamp(Value x, Value low, Value high, Signedness signedness) {
  return min(max(x, low, signedness), high, signedness);
}

Value Emitter::resize(Value x, Type type, Signedness signedness) {
  return ir::createIntCast(builder, loc, x, type,
                           signedness == Signedness::Signed);
}

Value Emitter::convertFloat(Value x, Type type) {
  if (x.getType() == type)
    return x;
  if (x.getType().getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth())
    return create<arith::TruncFOp>(type, x);
  return create<arith::ExtFOp>(type, x);
}

Value Emitter::div(Value x, Value y) { return create<arith::DivFOp>(x, y); }

Value Emitter::sqrt(Value x) { return create<mlir::math::SqrtOp>(x); }

Value Emitter::saturate(Value x) {
  return clamp(x, zero(x.getType()), floatConstant(x.getType(), 1));
}

Value Emitter::fract(Value x) {
  // Never contracted: the unrounded product may lie below the floor of the
  // rounded one, and the result would be negative.
  return Emitter(builder, loc, /*precise=*/true)
      .sub(x, create<mlir::math::FloorOp>(x));
}

std::pair<Value, Value> Emitter::modf(Value x) {
  return {create<ir::MathOp>(ir::MathKind::ModfFract, x),
          create<mlir::math::TruncOp>(x)};
}

Value Emitter::mix(Value x, Value y, Value t) {
  Value kept = mul(x, sub(floatConstant(x.getType(), 1), t));
  return add(kept, mul(y, t));
}

Value Emitter::step(Value edge, Value x) {
  Value reached = create<arith::CmpFOp>(CmpFPredicate::OLE, edge, x);
  return select(reached, floatConstant(x.getType(), 1), zero(x.getType()));
}

Value Emitter::smoothstep(Value low, Value high, Value x) {
  Type type = x.getType();
  Value t = saturate(div(sub(x, low), sub(high, low)));
  Value square = mul(t, t);
  return mul(square,
             sub(floatConstant(type, 3), mul(floatConstant(type, 2), t)));
}

Value Emitter::degrees(Value x) {
  return mul(x, floatConstant(x.getType(), 180 / std::numbers::pi));
}

Value Emitter::radians(Value x) {
  return mul(x, floatConstant(x.getType(), std::numbers::pi / 180));
}

Value Emitter::quantizeToF16(Value x) {
  return convertFloat(convertFloat(x, builder.getF16Type()), x.getType());
}
