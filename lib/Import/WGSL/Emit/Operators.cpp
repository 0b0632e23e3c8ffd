//===- Operators.cpp - Constants, operators and conversions ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/Operations.h"

#include "coral/Dialect/Builders.h"

namespace arith = mlir::arith;
using mlir::Value;

namespace coral::wgsl {

mlir::Type convertScalarType(mlir::Builder &builder, const Type *scalar) {
  if (!scalar->isFloat())
    return builder.getIntegerType(scalar->bitWidth());
  return scalar->size == 2   ? builder.getF16Type()
         : scalar->size == 4 ? builder.getF32Type()
                             : builder.getF64Type();
}

Signedness signednessOf(const Type *type) {
  return type->scalar->isUnsigned() || type->hasBool ? Signedness::Unsigned
                                                     : Signedness::Signed;
}

Scalars emitConstant(Emitter &e, const Constant &constant) {
  Scalars scalars;
  constant.forEachScalar([&](const Constant &scalar, uint64_t) {
    mlir::Type type = convertScalarType(e.builder, scalar.type);
    if (scalar.type->isFloat())
      scalars.push_back(e.create<arith::ConstantOp>(
          mlir::FloatAttr::get(type, scalar.asFloat())));
    else
      scalars.push_back(ir::createInt(e.builder, e.loc, type, scalar.bits));
  });
  return scalars;
}

Scalars emitUnary(Emitter &e, UnaryOp op, ScalarsRef operand) {
  return componentwise(
      [&](Value x) -> Value {
        if (op == UnaryOp::Negate)
          return e.negate(x);
        return e.create<arith::XOrIOp>(
            x, ir::createInt(e.builder, e.loc, x.getType(), -1));
      },
      operand);
}

static Value emitComparison(Emitter &e, BinaryOp op, const Type *scalar,
                            Value x, Value y) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  struct Predicates {
    F onFloats;
    I onSigned, onUnsigned;
  };
  static constexpr Predicates table[] = {
      {F::OEQ, I::eq, I::eq},   {F::UNE, I::ne, I::ne},
      {F::OLT, I::slt, I::ult}, {F::OLE, I::sle, I::ule},
      {F::OGT, I::sgt, I::ugt}, {F::OGE, I::sge, I::uge}};
  const Predicates &row =
      table[static_cast<int>(op) - static_cast<int>(BinaryOp::Eq)];
  if (scalar->isFloat())
    return e.create<arith::CmpFOp>(row.onFloats, x, y);
  return e.create<arith::CmpIOp>(
      scalar->isUnsigned() ? row.onUnsigned : row.onSigned, x, y);
}

static Value emitScalarBinary(Emitter &e, BinaryOp op, const Type *scalar,
                              Value x, Value y) {
  bool isSigned = !scalar->isUnsigned();
  switch (op) {
  case BinaryOp::Add:
    return e.add(x, y);
  case BinaryOp::Sub:
    return e.sub(x, y);
  case BinaryOp::Mul:
    return e.mul(x, y);
  case BinaryOp::Div:
    return scalar->isFloat() ? e.div(x, y)
                             : ir::createDiv(e.builder, e.loc, x, y, isSigned);
  case BinaryOp::Rem:
    if (scalar->isFloat())
      return e.create<ir::MathOp>(ir::MathKind::Fmod, mlir::ValueRange{x, y});
    return ir::createRem(e.builder, e.loc, x, y, isSigned);
  case BinaryOp::Shl:
    return ir::createShl(e.builder, e.loc, x, y);
  case BinaryOp::Shr:
    return ir::createShr(e.builder, e.loc, x, y, isSigned);
  case BinaryOp::And:
    return e.create<arith::AndIOp>(x, y);
  case BinaryOp::Or:
    return e.create<arith::OrIOp>(x, y);
  case BinaryOp::Xor:
    return e.create<arith::XOrIOp>(x, y);
  default:
    return emitComparison(e, op, scalar, x, y);
  }
}

Scalars emitBinary(Emitter &e, const BinaryExpr &expr, ScalarsRef lhs,
                   ScalarsRef rhs) {
  const Type *left = expr.lhs->type, *right = expr.rhs->type;
  if (expr.op == BinaryOp::Mul && !left->isScalar() && !right->isScalar() &&
      (left->kind == Type::Matrix || right->kind == Type::Matrix))
    return e.matrixProduct(lhs, rhs, left->count);
  return componentwise(
      [&](Value x, Value y) {
        return emitScalarBinary(e, expr.op, left->scalar, x, y);
      },
      lhs, rhs);
}

Value emitConversion(Emitter &e, Value value, const Type *from,
                     const Type *to) {
  if (from == to)
    return value;
  mlir::Type type = convertScalarType(e.builder, to);
  if (to->kind == Type::Bool)
    return emitComparison(e, BinaryOp::Ne, from, value,
                          e.zero(value.getType()));
  if (from->isFloat())
    return to->isFloat() ? e.convertFloat(value, type)
                         : ir::createClampedFloatToInt(e.builder, e.loc, value,
                                                       type, !to->isUnsigned());
  if (!to->isFloat())
    return e.resize(value, type, signednessOf(from));
  if (from->kind == Type::Bool)
    return e.select(value, e.floatConstant(type, 1), e.zero(type));
  if (from->isUnsigned())
    return e.create<arith::UIToFPOp>(type, value);
  return e.create<arith::SIToFPOp>(type, value);
}

} // namespace coral::wgsl
