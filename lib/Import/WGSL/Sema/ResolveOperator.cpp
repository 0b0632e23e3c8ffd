//===- ResolveOperator.cpp - Unary and binary operators -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

#include "llvm/Support/SaveAndRestore.h"

namespace coral::wgsl {

const Type *Resolver::resolveUnary(UnaryExpr &expr) {
  if (expr.op == UnaryOp::AddressOf)
    return resolveAddressOf(expr);
  Expr &operand = *expr.operand;
  const Type *type = resolveValue(operand);
  if (!type)
    return nullptr;
  if (expr.op == UnaryOp::Dereference) {
    if (type->kind != Type::Pointer)
      return fail(expr.loc, "unary '*' needs a pointer, not " + quote(type));
    return finishAccess(expr, operand, type->element);
  }

  if (expr.op == UnaryOp::Negate && type->kind == Type::Matrix)
    diags.lenient(expr.loc,
                  "WGSL has no unary '-' for matrices; multiply by -1");
  const Type *scalar = type->scalar;
  bool applies = type->kind <= Type::Matrix &&
                 (expr.op == UnaryOp::Not ? scalar->kind == Type::Bool
                  : expr.op == UnaryOp::Complement
                      ? scalar->isInteger()
                      : scalar->isNumber() && !scalar->isUnsigned());
  if (!applies)
    return fail(expr.loc, "unary " + quote(spelling(expr.op)) +
                              " does not apply to " + quote(type));
  expr.stage = operand.stage;
  expr.roundedLiteral = operand.roundedLiteral;
  if (operand.constant)
    return setConstant(
        expr, evaluatorAt(expr.loc).unary(expr.op, operand.constant), type);
  return type;
}

const Type *Resolver::resolveAddressOf(UnaryExpr &expr) {
  Expr &operand = *expr.operand;
  if (!resolve(operand))
    return nullptr;
  if (!operand.address)
    return fail(expr.loc, "only a 'var', or a part of one, has an address");
  const Expr *base = baseOf(operand);
  if (base &&
      (base->type->kind == Type::Pointer ? base->type->element : base->type)
              ->kind == Type::Vector)
    return fail(expr.loc, "a component of a vector has no address");
  expr.root = operand.root;
  return operand.address;
}

const Type *Resolver::resolveOperatorChain(BinaryExpr &outermost) {
  SmallVector<BinaryExpr *> chain = operatorChain(outermost);
  resolveValue(*chain.front()->lhs);
  for (BinaryExpr *expr : chain) {
    const Expr &lhs = *expr->lhs;
    bool skipsRight =
        isShortCircuit(expr->op) && lhs.type == types.get(Type::Bool) &&
        lhs.constant &&
        lhs.constant->isZero == (expr->op == BinaryOp::LogicalAnd);
    {
      llvm::SaveAndRestore listener(constantDiags,
                                    skipsRight ? &unheard : constantDiags);
      resolveValue(*expr->rhs);
    }
    expr->type = lhs.type && expr->rhs->type ? finishBinary(*expr) : nullptr;
  }
  return outermost.type;
}

/// Checks an operator whose operands have been resolved.
const Type *Resolver::finishBinary(BinaryExpr &expr) {
  if (isShortCircuit(expr.op) && expr.lhs->type == expr.rhs->type &&
      expr.lhs->type->kind == Type::Vector && expr.lhs->type->hasBool) {
    BinaryOp bitwise =
        expr.op == BinaryOp::LogicalAnd ? BinaryOp::And : BinaryOp::Or;
    diags.lenient(expr.loc, quote(spelling(expr.op)) +
                                " takes only scalars; write " +
                                quote(spelling(bitwise)) + " for vectors");
    expr.op = bitwise;
  }
  expr.stage = latestStage({expr.lhs, expr.rhs});
  const Type *type = isShift(expr.op) ? matchShift(expr) : matchOperands(expr);
  if (!type)
    return nullptr;
  checkRightOperand(expr);
  inheritRoundedLiteral(expr, {expr.lhs, expr.rhs});
  operations += expr.lhs->type->copyCost * (type->kind == Type::Matrix ? 4 : 1);
  if (expr.stage == Stage::Runtime)
    return type;
  return setConstant(expr,
                     evaluatorAt(expr.loc).binary(expr.op, expr.lhs->constant,
                                                  expr.rhs->constant, type),
                     type);
}

const Type *Resolver::matchShift(BinaryExpr &expr) {
  const Type *lhs = expr.lhs->type;
  if (!lhs->isScalarOrVector() || !lhs->scalar->isInteger())
    return reportOperands(expr);
  if (!convert(*expr.rhs, types.withScalar(lhs, types.get(Type::U32)),
               "the shift count"))
    return nullptr;
  return expr.stage == Stage::Const ? lhs : concretize(*expr.lhs);
}

const Type *Resolver::matchOperands(BinaryExpr &expr) {
  const Type *lhs = expr.lhs->type, *rhs = expr.rhs->type;
  const Type *scalar = lhs->kind <= Type::Matrix && rhs->kind <= Type::Matrix
                           ? commonType(lhs->scalar, rhs->scalar)
                           : nullptr;
  if (!scalar)
    return reportOperands(expr);
  lhs = types.withScalar(lhs, scalar);
  rhs = types.withScalar(rhs, scalar);
  const Type *result = resultOfShapes(expr.op, lhs, rhs);
  if (!result)
    return reportOperands(expr);
  return materialize(*expr.lhs, lhs) && materialize(*expr.rhs, rhs) ? result
                                                                    : nullptr;
}

/// The result for two operands of one scalar type, or null if there is none.
const Type *Resolver::resultOfShapes(BinaryOp op, const Type *lhs,
                                     const Type *rhs) {
  const Type *scalar = lhs->scalar, *boolean = types.get(Type::Bool);
  if (lhs->kind == Type::Matrix || rhs->kind == Type::Matrix) {
    if (op == BinaryOp::Add || op == BinaryOp::Sub)
      return lhs == rhs ? lhs : nullptr;
    if (op != BinaryOp::Mul)
      return nullptr;
    if (lhs->isScalar() || rhs->isScalar())
      return lhs->isScalar() ? rhs : lhs;
    if (lhs->count !=
        (rhs->kind == Type::Matrix ? rhs->element->count : rhs->count))
      return nullptr;
    if (rhs->kind == Type::Vector)
      return lhs->element;
    return lhs->kind == Type::Vector
               ? types.vector(scalar, rhs->count)
               : types.matrix(scalar, rhs->count, lhs->element->count);
  }
  if (isArithmetic(op)) {
    bool fits = scalar->isNumber() &&
                (lhs == rhs || lhs->isScalar() || rhs->isScalar());
    return !fits ? nullptr : lhs->isScalar() ? rhs : lhs;
  }
  if (lhs != rhs)
    return nullptr;
  if (isShortCircuit(op))
    return lhs == boolean ? lhs : nullptr;
  if (isBitwise(op))
    return scalar->isInteger() || (scalar == boolean && op != BinaryOp::Xor)
               ? lhs
               : nullptr;
  bool fits = scalar->isNumber() || op == BinaryOp::Eq || op == BinaryOp::Ne;
  return fits ? types.withScalar(lhs, boolean) : nullptr;
}

std::nullptr_t Resolver::reportOperands(const BinaryExpr &expr) {
  static constexpr StringRef verbs[] = {"add", "subtract", "multiply", "divide",
                                        "take the remainder of"};
  const Type *lhs = expr.lhs->type, *rhs = expr.rhs->type;
  std::string action =
      isArithmetic(expr.op)   ? verbs[static_cast<int>(expr.op)].str()
      : isComparison(expr.op) ? "compare"
                              : "apply " + quote(spelling(expr.op)) + " to";
  Diagnostic &error = diags.error(
      expr.loc, "cannot " + action + " " + quote(lhs) + " and " + quote(rhs));
  if (!lhs->isScalarOrVector() || !rhs->isScalarOrVector())
    return nullptr;
  if (lhs == rhs && lhs->hasBool && expr.op == BinaryOp::Xor) {
    error.note(expr.loc, "write '!=' for bools");
  } else if ((isArithmetic(expr.op) || isComparison(expr.op)) &&
             lhs->scalar->isNumber() && rhs->scalar->isNumber() &&
             !commonType(lhs->scalar, rhs->scalar)) {
    // Suggest the conversion that loses less.
    auto rank = [&](const Type *type) {
      return std::pair(type->scalar->isFloat(),
                       types.concrete(type->scalar)->size);
    };
    bool toLeft = rank(lhs) >= rank(rhs);
    const Expr &narrow = toLeft ? *expr.rhs : *expr.lhs;
    suggestConversion(
        error, narrow,
        types.withScalar(narrow.type,
                         types.concrete((toLeft ? lhs : rhs)->scalar)));
  }
  return nullptr;
}

/// A constant divisor or shift count is checked whatever the left operand is.
void Resolver::checkRightOperand(const BinaryExpr &expr) {
  const Constant *rhs = expr.rhs->constant;
  const Type *scalar = expr.lhs->type->scalar;
  if (!rhs || !scalar->isInteger())
    return;
  if ((expr.op == BinaryOp::Div || expr.op == BinaryOp::Rem) &&
      rhs->anyScalar([](const Constant &divisor) { return divisor.isZero; }))
    constantDiags->report(expr.rhs->stage == Stage::Const
                              ? Severity::Error
                              : diags.lenientSeverity(),
                          expr.loc, "integer division by zero");
  if (isShift(expr.op) && !scalar->hasAbstract &&
      rhs->anyScalar([&](const Constant &count) {
        return count.bits >= scalar->bitWidth();
      }))
    constantDiags->lenient(expr.loc, "a constant shift count must be below " +
                                         Twine(scalar->bitWidth()) +
                                         ", the width of " + quote(scalar));
}

} // namespace coral::wgsl
