//===- EmitExpr.cpp - Expressions -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/FunctionEmitter.h"

#include "coral/Dialect/Builders.h"
#include "coral/Dialect/Debugging.h"

namespace coral::wgsl {

/// The type that `base[i]` or `base.m` looks into.
static const Type *accessedType(const Expr &base) {
  return base.type->kind == Type::Pointer ? base.type->element : base.type;
}

/// Leaves a reference, and any value that lies in memory, unread.
Operand FunctionEmitter::evaluate(const Expr &expr) {
  if (expr.constant) {
    at(expr.loc);
    return isLarge(expr.type) ? addressOf(*expr.constant)
                              : emitConstant(e, *expr.constant);
  }
  switch (expr.kind) {
  case Expr::Kind::Name:
    return emitName(cast<NameExpr>(expr));
  case Expr::Kind::Call:
    return emitCall(cast<CallExpr>(expr));
  case Expr::Kind::Unary:
    return emitUnaryExpr(cast<UnaryExpr>(expr));
  case Expr::Kind::Binary:
    return emitOperatorChain(cast<BinaryExpr>(expr));
  case Expr::Kind::Index:
    return emitIndex(cast<IndexExpr>(expr));
  case Expr::Kind::Member:
    return emitMember(cast<MemberExpr>(expr));
  case Expr::Kind::Literal:
    break;
  }
  llvm_unreachable("a literal is a constant");
}

/// Scalars, or for a large type memory that nothing will change.
Operand FunctionEmitter::emitValue(const Expr &expr) {
  Operand operand = evaluate(expr);
  if (!operand.pointer || (isLarge(expr.type) && !expr.address))
    return operand;
  at(expr.loc);
  return snapshot(operand, expr.address ? expr.address->element : expr.type);
}

Scalars FunctionEmitter::emitScalars(const Expr &expr) {
  return emitValue(expr).scalars;
}

Operand FunctionEmitter::emitName(const NameExpr &expr) {
  if (!expr.decl->isGlobal)
    return locals.at(expr.decl);
  at(expr.loc);
  return addressOf(cast<ValueDecl>(*expr.decl));
}

Operand FunctionEmitter::emitUnaryExpr(const UnaryExpr &expr) {
  if (expr.op == UnaryOp::AddressOf) {
    Operand place = evaluate(*expr.operand);
    Scalars pointer{pointerTo(place)};
    if (module.passesLength(expr.type->element))
      pointer.push_back(lengthOf(place, expr.type->element));
    return pointer;
  }
  Scalars operand = emitScalars(*expr.operand);
  if (expr.op == UnaryOp::Dereference)
    return Operand::behind(operand);
  return emitUnary(at(expr.loc), expr.op, operand);
}

Operand FunctionEmitter::emitOperatorChain(const BinaryExpr &outermost) {
  SmallVector<const BinaryExpr *> chain = operatorChain(outermost);
  Scalars value = emitScalars(*chain.front()->lhs);
  for (const BinaryExpr *expr : chain) {
    if (isShortCircuit(expr->op)) {
      value = {emitShortCircuit(*expr, value.front())};
      continue;
    }
    Scalars rhs = emitScalars(*expr->rhs);
    value = emitBinary(at(expr->loc), *expr, value, rhs);
  }
  return value;
}

mlir::Value FunctionEmitter::emitShortCircuit(const BinaryExpr &expr,
                                              Value lhs) {
  at(expr.loc);
  auto *right = new Block, *merge = new Block;
  Value merged = merge->addArgument(lhs.getType(), e.loc);
  Value token = diverge();
  bool isAnd = expr.op == BinaryOp::LogicalAnd;
  Value known = ir::createInt(builder, e.loc, lhs.getType(), !isAnd);
  if (isAnd)
    e.create<mlir::cf::CondBranchOp>(lhs, right, mlir::ValueRange(), merge,
                                     known);
  else
    e.create<mlir::cf::CondBranchOp>(lhs, merge, known, right,
                                     mlir::ValueRange());
  enter(right);
  jump(merge, emitScalar(*expr.rhs));
  reconverge(merge, token);
  return merged;
}

Operand FunctionEmitter::emitAccessBase(const Expr &base) {
  return base.type->kind == Type::Pointer ? Operand::behind(emitScalars(base))
                                          : evaluate(base);
}

Operand FunctionEmitter::emitIndex(const IndexExpr &expr) {
  const Type *type = accessedType(*expr.base);
  const Constant *known = expr.index->constant;
  if (known && known->asIndex() >= 0 && known->asIndex() < type->count)
    return child(emitAccessBase(*expr.base), type, known->asIndex());

  at(expr.loc);
  bool isVector = type->kind == Type::Vector;
  Operand base = expr.base->constant && !isVector
                     ? addressOf(*expr.base->constant)
                     : emitAccessBase(*expr.base);
  // No array has as many as 2^32 elements.
  Value index =
      known ? ir::createI32(builder, e.loc,
                            std::min<uint64_t>(known->asIndex(), UINT32_MAX))
            : emitScalar(*expr.index);
  at(expr.loc);
  if (base.pointer || !isVector)
    return element(base.pointer ? base : spill(base, type), type, index);
  return Scalars{
      pick(base.scalars, index, e.zero(base.scalars.front().getType()))};
}

mlir::Value FunctionEmitter::pick(ArrayRef<Value> values, Value index,
                                  Value otherwise) {
  Value chosen = otherwise;
  for (auto [i, value] : llvm::enumerate(values)) {
    Value position = ir::createInt(builder, e.loc, index.getType(), i);
    chosen = e.select(e.create<mlir::arith::CmpIOp>(
                          mlir::arith::CmpIPredicate::eq, index, position),
                      value, chosen);
  }
  return chosen;
}

Operand FunctionEmitter::emitMember(const MemberExpr &expr) {
  const Type *type = accessedType(*expr.base);
  Operand base = emitAccessBase(*expr.base);
  if (expr.indices.size() == 1)
    return child(base, type, expr.indices.front());
  at(expr.loc);
  Scalars components;
  for (uint32_t index : expr.indices)
    components.append(load(child(base, type, index), type->element));
  return components;
}

Operand FunctionEmitter::emitCall(const CallExpr &call) {
  switch (call.target) {
  case CallExpr::Target::Function:
    return emitFunctionCall(call);
  case CallExpr::Target::Builtin:
    return emitBuiltinCall(call);
  case CallExpr::Target::Constructor:
    return emitConstructor(call);
  case CallExpr::Target::Bitcast: {
    Scalars bits = emitScalars(*call.args.front());
    return at(call.loc).bitcast(bits,
                                convertScalarType(builder, call.type->scalar));
  }
  }
  llvm_unreachable("every target has a case");
}

Operand FunctionEmitter::emitFunctionCall(const CallExpr &call) {
  at(call.loc);
  Scalars args;
  Operand returned;
  if (isLarge(call.type))
    args.push_back((returned = allocate(call.type)).pointer);
  const auto &callee = cast<FunctionDecl>(*call.callee->decl);
  for (auto [arg, param] : llvm::zip(call.args, callee.params)) {
    Operand value = emitValue(*arg);
    // A sized buffer becomes an unsized one.
    if (arg->type != param->type && param->type->element->hasRuntimeArray)
      value.scalars.push_back(lengthOf({}, arg->type->element));
    if (!value.pointer)
      args.append(value.scalars);
    else if (ir::getSpace(value.pointer) == ir::Space::Function)
      args.push_back(pointerTo(value));
    else
      args.push_back(spill(value, arg->type).pointer);
  }
  auto op =
      at(call.loc).create<mlir::func::CallOp>(module.getFunction(callee), args);
  returned.scalars.assign(op.result_begin(), op.result_end());
  return returned;
}

static void emitDebugging(Emitter &e, const CallExpr &call,
                          ArrayRef<Scalars> args) {
  if (call.builtin == Builtin::Assert) {
    SmallVector<StringRef> words;
    llvm::SplitString(call.text, words);
    e.create<mlir::cf::AssertOp>(args[0][0], llvm::join(words, " "));
    return;
  }
  Scalars scalars;
  for (const Scalars &arg : args)
    scalars.append(arg);
  ir::createDebugCall(e.builder, e.loc, debug::printCall, call.text, scalars);
}

Operand FunctionEmitter::emitBuiltinCall(const CallExpr &call) {
  SmallVector<Scalars, 3> args;
  for (const Expr *arg : call.args)
    args.push_back(emitScalars(*arg));
  at(call.loc);
  switch (classOf(call.builtin)) {
  case BuiltinClass::Pure:
    return emitPureBuiltin(e, call, args);
  case BuiltinClass::Atomic:
    return emitAtomicBuiltin(e, call, args);
  case BuiltinClass::Subgroup:
    return emitSubgroupBuiltin(e, call, args);
  case BuiltinClass::Debugging:
    emitDebugging(e, call, args);
    return {};
  case BuiltinClass::Query:
    if (call.type->kind == Type::Pointer)
      return emitBufferView(call, args);
    return Scalars{
        lengthOf(Operand::behind(args[0]), call.args[0]->type->element)};
  case BuiltinClass::Barrier:
    break;
  }
  e.create<ir::BarrierOp>();
  if (call.builtin != Builtin::WorkgroupUniformLoad)
    return {};
  Operand value =
      snapshot(Operand::inMemory(args[0][0]), call.args[0]->type->element);
  e.create<ir::BarrierOp>();
  return value;
}

Operand FunctionEmitter::emitConstructor(const CallExpr &call) {
  const Type *type = call.type;
  if (isLarge(type)) {
    at(call.loc);
    Operand whole = allocate(type);
    for (auto [i, arg] : llvm::enumerate(call.args))
      initialize(child(whole, type, i), arg, arg->type);
    return whole;
  }

  Scalars scalars;
  for (const Expr *arg : call.args)
    scalars.append(emitScalars(*arg));
  if (type->kind > Type::Matrix)
    return scalars;
  at(call.loc);
  for (Value &scalar : scalars)
    scalar = emitConversion(e, scalar, call.args.front()->type->scalar,
                            type->scalar);
  scalars.resize(type->scalarCount, scalars.front());
  return scalars;
}

} // namespace coral::wgsl
