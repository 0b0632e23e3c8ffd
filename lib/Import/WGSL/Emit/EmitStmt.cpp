//===- EmitStmt.cpp - Functions and statements ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Emit/FunctionEmitter.h"

#include "Sema/Linker.h"

#include "coral/Dialect/Builders.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace coral::wgsl {

FunctionEmitter::FunctionEmitter(ModuleEmitter &module,
                                 mlir::func::FuncOp function)
    : module(module), function(function), builder(function.getContext()),
      e(builder, function.getLoc()) {}

Emitter &FunctionEmitter::at(SMLoc loc) {
  e.loc = module.locations.get(loc);
  return e;
}

void FunctionEmitter::emit(FunctionDecl &decl) {
  builder.setInsertionPointToEnd(function.addEntryBlock());
  ArrayRef<mlir::BlockArgument> args = function.getArguments();
  if (isLarge(decl.type))
    result = Operand::inMemory(args.consume_front());
  if (decl.isCompute()) {
    emitEntryPrologue(decl);
  } else {
    for (const ValueDecl *param : decl.params) {
      if (isLarge(param->type)) {
        bind(*param, Operand::inMemory(args.consume_front()));
        continue;
      }
      SmallVector<mlir::Type> types;
      module.appendTypes(param->type, types);
      bind(*param, Scalars(args.take_front(types.size())));
      args = args.drop_front(types.size());
    }
  }

  emitStmt(*decl.body);
  // The behaviour analysis has shown that a function with a result returns it.
  if (isReachable())
    at(decl.body->end).create<mlir::func::ReturnOp>();
}

void FunctionEmitter::emitEntryPrologue(FunctionDecl &decl) {
  for (const Decl *used : collectUses(&decl)) {
    const auto *global = dyn_cast<ValueDecl>(used);
    if (!global || !global->address ||
        global->address->space != AddressSpace::Private)
      continue;
    at(global->loc);
    initialize(addressOf(*global), global->init, global->type);
  }
  for (const ValueDecl *param : decl.params)
    bind(*param, emitInput(decl, *param));
}

/// Numbers the points of the dispatch's grid, x first.
mlir::Value FunctionEmitter::emitLinearIndex(ir::Builtin id,
                                             ArrayRef<uint32_t> perWorkgroup) {
  Value index = e.create<ir::BuiltinOp>(id, 2);
  for (uint32_t axis : {1, 0}) {
    Value groups = e.create<ir::BuiltinOp>(ir::Builtin::NumWorkgroups, axis);
    Value extent =
        e.mul(groups, ir::createI32(builder, e.loc, perWorkgroup[axis]));
    Value before = e.mul(index, extent);
    index = e.add(before, e.create<ir::BuiltinOp>(id, axis));
  }
  return index;
}

Scalars FunctionEmitter::emitInput(const FunctionDecl &entry,
                                   const ValueDecl &input) {
  static constexpr ir::Builtin kinds[] = {
      ir::Builtin::LocalId,     ir::Builtin::GlobalId,
      ir::Builtin::WorkgroupId, ir::Builtin::NumWorkgroups,
      ir::Builtin::LocalIndex,  ir::Builtin::SubgroupSize,
      ir::Builtin::LaneId,      ir::Builtin::SubgroupId,
      ir::Builtin::NumSubgroups};
  Scalars scalars;
  if (!input.builtin) {
    for (const ValueDecl *member : input.type->decl->members)
      scalars.append(emitInput(entry, *member));
    return scalars;
  }
  at(input.loc);
  if (input.builtin == BuiltinValue::GlobalInvocationIndex)
    return {emitLinearIndex(ir::Builtin::GlobalId, entry.workgroupSize)};
  if (input.builtin == BuiltinValue::WorkgroupIndex)
    return {emitLinearIndex(ir::Builtin::WorkgroupId, {1, 1})};
  for (uint32_t axis = 0; axis < input.type->width(); ++axis)
    scalars.push_back(
        e.create<ir::BuiltinOp>(kinds[static_cast<int>(*input.builtin)], axis));
  return scalars;
}

/// A value that is indexed at run time goes to memory once, not at each use.
void FunctionEmitter::bind(const ValueDecl &decl, Operand value) {
  if (decl.isIndexedAtRunTime && !value.pointer) {
    at(decl.loc);
    value = spill(value, decl.type);
  }
  locals[&decl] = std::move(value);
}

void FunctionEmitter::emitStmt(const Stmt &stmt) {
  if (!isReachable())
    return;
  switch (stmt.kind) {
  case Stmt::Kind::Block:
    for (const Stmt *inner : cast<BlockStmt>(stmt).statements)
      emitStmt(*inner);
    return;
  case Stmt::Kind::Decl:
    if (const auto *decl = dyn_cast<ValueDecl>(cast<DeclStmt>(stmt).decl))
      emitDecl(*decl);
    return;
  case Stmt::Kind::Assign:
    return emitAssignment(cast<AssignStmt>(stmt));
  case Stmt::Kind::Call:
    evaluate(*cast<CallStmt>(stmt).call);
    return;
  case Stmt::Kind::If:
    return emitIf(cast<IfStmt>(stmt));
  case Stmt::Kind::Switch:
    return emitSwitch(cast<SwitchStmt>(stmt));
  case Stmt::Kind::Loop:
    return emitLoop(cast<LoopStmt>(stmt));
  case Stmt::Kind::Break:
  case Stmt::Kind::Continue:
    at(stmt.loc);
    return jump(isa<BreakStmt>(stmt) ? breakTarget : continueTarget);
  case Stmt::Kind::Return:
    return emitReturn(cast<ReturnStmt>(stmt));
  case Stmt::Kind::Discard:
    llvm_unreachable(
        "the resolver refuses 'discard' in a function that is used");
  }
}

void FunctionEmitter::emitDecl(const ValueDecl &decl) {
  if (decl.form == ValueDecl::Form::Let)
    return bind(decl, emitValue(*decl.init));
  if (decl.form != ValueDecl::Form::Var)
    return;
  at(decl.loc);
  Operand variable = allocate(decl.type);
  initialize(variable, decl.init, decl.type);
  locals[&decl] = variable;
}

void FunctionEmitter::emitAssignment(const AssignStmt &stmt) {
  if (!stmt.target) {
    if (!stmt.value->constant)
      evaluate(*stmt.value);
    return;
  }
  if (!stmt.target->address)
    return emitSwizzleAssignment(stmt);
  Operand target = evaluate(*stmt.target);
  const Type *type = stmt.target->address->element;
  at(stmt.loc);
  if (stmt.form == AssignStmt::Form::Simple)
    return initialize(target, stmt.value, type);
  const auto &update = cast<BinaryExpr>(*stmt.value);
  Scalars old = load(target, type);
  Scalars rhs = emitScalars(*update.rhs);
  store(target, emitBinary(at(stmt.loc), update, old, rhs), type);
}

/// The places of the components that `target` picks from a vector in memory.
SmallVector<Operand, 4> FunctionEmitter::emitComponents(const Expr &target) {
  const Expr *vector = &target;
  SmallVector<const Expr *> steps;
  for (; !vector->address && vector->type->kind != Type::Pointer;
       vector = baseOf(*vector))
    steps.push_back(vector);
  const Type *type = vector->type->kind == Type::Pointer ? vector->type->element
                                                         : vector->type;
  Operand whole = emitAccessBase(*vector);

  SmallVector<uint32_t, 4> picked{0, 1, 2, 3};
  picked.truncate(type->count);
  for (const Expr *step : llvm::reverse(steps)) {
    if (const auto *member = dyn_cast<MemberExpr>(step)) {
      picked = llvm::map_to_vector<4>(member->indices,
                                      [&](uint32_t i) { return picked[i]; });
      continue;
    }
    // An index gives a scalar, so it is the last step.
    Value index = emitScalar(*cast<IndexExpr>(step)->index);
    at(step->loc);
    Scalars positions;
    for (uint32_t position : picked)
      positions.push_back(ir::createI32(builder, e.loc, position));
    Value outside = ir::createI32(builder, e.loc, type->count);
    return {element(whole, type, pick(positions, index, outside))};
  }
  return llvm::map_to_vector<4>(
      picked, [&](uint32_t i) { return child(whole, type, i); });
}

/// Leaves the other components alone: other invocations may be writing them.
void FunctionEmitter::emitSwizzleAssignment(const AssignStmt &stmt) {
  SmallVector<Operand, 4> places = emitComponents(*stmt.target);
  const Type *scalar = stmt.target->type->scalar;
  Scalars values;
  if (stmt.form == AssignStmt::Form::Simple) {
    values = emitScalars(*stmt.value);
  } else {
    const auto &update = cast<BinaryExpr>(*stmt.value);
    at(stmt.loc);
    for (const Operand &place : places)
      values.append(load(place, scalar));
    Scalars rhs = emitScalars(*update.rhs);
    values = emitBinary(at(stmt.loc), update, values, rhs);
  }
  at(stmt.loc);
  for (auto [place, value] : llvm::zip_equal(places, values))
    store(place, Scalars{value}, scalar);
}

void FunctionEmitter::emitIf(const IfStmt &stmt) {
  at(stmt.loc);
  auto *merge = new Block;
  Value token = diverge();
  for (const IfStmt::Clause &clause : stmt.clauses) {
    bool isLast = &clause == &stmt.clauses.back() && !stmt.otherwise;
    auto *body = new Block, *next = isLast ? merge : new Block;
    Value condition = emitScalar(*clause.condition);
    branch(condition, body, next);
    enter(body);
    emitStmt(*clause.body);
    jump(merge);
    if (!isLast)
      enter(next);
  }
  if (stmt.otherwise) {
    emitStmt(*stmt.otherwise);
    jump(merge);
  }
  reconverge(merge, token);
}

void FunctionEmitter::emitSwitch(const SwitchStmt &stmt) {
  Value selector = emitScalar(*stmt.selector);
  SmallVector<Block *> bodies, targets;
  SmallVector<llvm::APInt> values;
  Block *otherwise = nullptr;
  for (const SwitchStmt::Clause &clause : stmt.clauses) {
    Block *body = bodies.emplace_back(new Block);
    if (clause.defaultLoc.isValid()) {
      otherwise = body;
      continue;
    }
    for (const Expr *value : clause.values) {
      values.push_back(value->constant->asInteger());
      targets.push_back(body);
    }
  }

  at(stmt.loc);
  Value token = diverge();
  if (values.empty())
    jump(otherwise);
  else
    e.create<mlir::cf::SwitchOp>(selector, otherwise, mlir::ValueRange(),
                                 values, targets,
                                 SmallVector<mlir::ValueRange>(targets.size()));
  auto *merge = new Block;
  llvm::SaveAndRestore breaks(breakTarget, merge);
  for (auto [clause, body] : llvm::zip(stmt.clauses, bodies)) {
    enter(body);
    emitStmt(*clause.body);
    jump(merge);
  }
  reconverge(merge, token);
}

void FunctionEmitter::emitLoop(const LoopStmt &stmt) {
  if (stmt.init)
    emitStmt(*stmt.init);
  auto *header = new Block, *latch = new Block, *exit = new Block;
  llvm::SaveAndRestore breaks(breakTarget, exit),
      continues(continueTarget, latch);
  at(stmt.loc);
  Value loopToken = diverge();
  jump(header);
  enter(header);
  Value iterationToken = diverge();
  if (stmt.condition) {
    auto *body = new Block;
    branch(emitScalar(*stmt.condition), body, exit);
    enter(body);
  }
  emitStmt(*stmt.body);
  jump(latch);

  reconverge(latch, iterationToken);
  if (stmt.continuing)
    emitStmt(*stmt.continuing);
  if (stmt.breakIf && isReachable())
    branch(emitScalar(*stmt.breakIf), exit, header);
  at(stmt.loc);
  jump(header);
  reconverge(exit, loopToken);
}

void FunctionEmitter::emitReturn(const ReturnStmt &stmt) {
  Scalars values;
  at(stmt.loc);
  if (result.pointer)
    initialize(result, stmt.value, stmt.value->type);
  else if (stmt.value)
    values = emitScalars(*stmt.value);
  at(stmt.loc).create<mlir::func::ReturnOp>(values);
  builder.clearInsertionPoint();
}

} // namespace coral::wgsl
