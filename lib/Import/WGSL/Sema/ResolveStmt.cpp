//===- ResolveStmt.cpp - Statements and their behaviours ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

namespace coral::wgsl {

uint8_t Resolver::resolveStmt(Stmt &stmt) {
  checkAttributes(stmt.attributes, {"diagnostic"}, "a statement");
  ++operations;
  stmt.firstAccess = accesses.size();
  stmt.behaviors = dispatchStmt(stmt);
  stmt.endAccess = accesses.size();
  return stmt.behaviors;
}

uint8_t Resolver::dispatchStmt(Stmt &stmt) {
  switch (stmt.kind) {
  case Stmt::Kind::Block: {
    size_t outerLocals = locals.size();
    uint8_t behaviors = resolveStatements(cast<BlockStmt>(stmt));
    locals.truncate(outerLocals);
    return behaviors;
  }
  case Stmt::Kind::Decl:
    resolveDecl(*cast<DeclStmt>(stmt).decl);
    locals.push_back(cast<DeclStmt>(stmt).decl);
    return Next;
  case Stmt::Kind::Assign:
    resolveAssignment(cast<AssignStmt>(stmt));
    return Next;
  case Stmt::Kind::Call:
    resolveCallStmt(*cast<CallStmt>(stmt).call);
    return Next;
  case Stmt::Kind::If:
    return resolveIf(cast<IfStmt>(stmt));
  case Stmt::Kind::Switch:
    return resolveSwitch(cast<SwitchStmt>(stmt));
  case Stmt::Kind::Loop:
    return resolveLoop(cast<LoopStmt>(stmt));
  case Stmt::Kind::Break:
  case Stmt::Kind::Continue:
    resolveJump(stmt);
    return isa<BreakStmt>(stmt) ? Breaks : Continues;
  case Stmt::Kind::Return:
    resolveReturn(cast<ReturnStmt>(stmt));
    return Returns;
  case Stmt::Kind::Discard:
    if (function->isUsed)
      fail(stmt.loc, "'discard' belongs in fragment shaders; a compute shader "
                     "ends with 'return'");
    return Next;
  }
  llvm_unreachable("every statement has a case");
}

/// Unreachable statements are checked, but add no behaviour.
uint8_t Resolver::resolveStatements(const BlockStmt &block) {
  uint8_t behaviors = Next;
  for (Stmt *stmt : block.statements) {
    uint8_t added = resolveStmt(*stmt);
    if (behaviors & Next)
      behaviors = (behaviors & ~Next) | added;
  }
  return behaviors;
}

void Resolver::resolveCondition(Expr &condition) {
  if (resolveValue(condition))
    convert(condition, types.get(Type::Bool), "the condition");
}

void Resolver::resolveAssignment(AssignStmt &stmt) {
  if (!stmt.target) {
    // Nothing is copied, so a buffer of any size may be named.
    Expr &value = *stmt.value;
    if (resolve(value) && !(value.address && value.type->isConstructible()))
      load(value);
    return;
  }
  Expr &target = *stmt.target;
  bool isAssignable = resolve(target) && checkAssignable(target);
  if (stmt.form == AssignStmt::Form::Simple) {
    resolveValue(*stmt.value);
  } else {
    auto &value = cast<BinaryExpr>(*stmt.value);
    if (!resolveValue(*value.rhs) || !isAssignable || !load(target))
      return;
    if (stmt.form == AssignStmt::Form::Increment && !target.type->isInteger()) {
      fail(stmt.loc,
           "only an integer can be stepped by one, not " + quote(target.type));
      return;
    }
    value.type = finishBinary(value);
  }
  if (!isAssignable || !stmt.value->type)
    return;
  convert(*stmt.value, target.type, "the assigned value");
  accesses.push_back({target.root, /*writes=*/true});
}

/// `target` picks components of `vector`, a reference or a pointer.
bool Resolver::checkSwizzleAssignable(Expr &target, const Expr &vector) {
  for (const Expr *part = &target; part != &vector; part = baseOf(*part)) {
    const auto *member = dyn_cast<MemberExpr>(part);
    if (member && llvm::any_of(member->indices, [&](uint32_t index) {
          return llvm::count(member->indices, index) > 1;
        })) {
      fail(member->loc, quote(member->name) + " names a component twice, so it "
                                              "cannot be assigned to");
      return false;
    }
  }
  target.root = vector.root;
  return checkWritable(vector, vector.address ? vector.address : vector.type);
}

bool Resolver::checkAssignable(Expr &target) {
  if (!target.address) {
    const Expr *part = &target;
    while (const Expr *base = baseOf(*part)) {
      // Only a swizzle makes a value of what lies in memory.
      if (base->address || base->type->kind == Type::Pointer)
        return checkSwizzleAssignable(target, *base);
      part = base;
    }
    const auto *name = dyn_cast<NameExpr>(part);
    if (!name)
      fail(target.begin(), "this is a value and cannot be assigned to");
    else if (target.type->kind == Type::Pointer)
      fail(name->loc, "a pointer cannot be assigned to; write " +
                          quote("*" + name->name.str()));
    else
      diags.error(name->loc, quote(name->name) + " cannot be assigned to")
          .note(name->decl->loc, "only what is declared with 'var' can change");
    return false;
  }
  if (!checkWritable(target, target.address))
    return false;
  if (target.type->kind == Type::Atomic && target.type->element->isScalar()) {
    diags.lenient(target.begin(),
                  "an atomic must be written with 'atomicStore'");
    target.type = target.type->element;
  }
  if (!target.type->isConstructible())
    fail(target.begin(), quote(target.type) + " cannot be assigned as a whole");
  return target.type->isConstructible();
}

/// `view` is a reference or a pointer.
bool Resolver::checkWritable(const Expr &view, const Type *pointer) {
  if (!pointer->isWritable())
    diags.error(view.begin(), quote(view.root->name) + " is read-only")
        .note(view.root->loc,
              "only a 'storage' buffer that is 'read_write' can be written");
  return pointer->isWritable();
}

void Resolver::resolveCallStmt(CallExpr &call) {
  const Type *type = resolve(call);
  if (!type || type->kind == Type::Void)
    return;
  bool mayIgnore = call.target == CallExpr::Target::Function
                       ? !cast<FunctionDecl>(call.callee->decl)->has("must_use")
                       : call.target == CallExpr::Target::Builtin &&
                             classOf(call.builtin) == BuiltinClass::Atomic;
  if (!mayIgnore)
    diags.lenient(call.loc, "the result of " + quote(call.callee->name) +
                                " must be used; write '_ = ' to drop it");
}

uint8_t Resolver::resolveIf(IfStmt &stmt) {
  uint8_t behaviors = 0;
  for (const IfStmt::Clause &clause : stmt.clauses) {
    resolveCondition(*clause.condition);
    behaviors |= resolveStmt(*clause.body);
  }
  return behaviors |
         (stmt.otherwise ? resolveStmt(*stmt.otherwise) : uint8_t{Next});
}

uint8_t Resolver::resolveSwitch(SwitchStmt &stmt) {
  resolveCaseValues(stmt);
  uint8_t behaviors = 0;
  SMLoc defaultLoc;
  enclosing.push_back({Enclosing::Switch});
  for (const SwitchStmt::Clause &clause : stmt.clauses) {
    if (clause.defaultLoc.isValid() && defaultLoc.isValid())
      diags.error(clause.defaultLoc, "a switch has only one 'default'")
          .note(defaultLoc, "the other is here");
    else if (clause.defaultLoc.isValid())
      defaultLoc = clause.defaultLoc;
    behaviors |= resolveStmt(*clause.body);
  }
  enclosing.pop_back();
  if (!defaultLoc.isValid())
    fail(stmt.loc, "a switch needs a 'default'");
  return behaviors & Breaks ? (behaviors & ~Breaks) | Next : behaviors;
}

void Resolver::resolveCaseValues(SwitchStmt &stmt) {
  const Type *type = resolveValue(*stmt.selector);
  if (type && !type->isInteger())
    type = fail(stmt.selector->begin(),
                "a switch selects by an integer, not by " + quote(type));
  SmallVector<Expr *> values;
  for (const SwitchStmt::Clause &clause : stmt.clauses)
    for (Expr *value : clause.values)
      if (resolveValue(*value) &&
          requireStage(*value, Stage::Const, "a case")) {
        values.push_back(value);
        if (type && type->hasAbstract && value->type->isInteger())
          type = value->type;
      }
  if (!type || !materialize(*stmt.selector, type = types.concrete(type)))
    return;

  std::map<uint64_t, SMLoc> seen;
  for (Expr *value : values) {
    if (!convert(*value, type, "a case"))
      continue;
    if (auto [first, isNew] =
            seen.try_emplace(value->constant->bits, value->begin());
        !isNew)
      diags
          .error(value->begin(),
                 "the case " + value->constant->str() + " is given twice")
          .note(first->second, "the other is here");
  }
}

uint8_t Resolver::resolveLoop(LoopStmt &stmt) {
  size_t outerLocals = locals.size();
  if (stmt.init)
    resolveStmt(*stmt.init);
  if (stmt.condition)
    resolveCondition(*stmt.condition);

  enclosing.push_back({Enclosing::Loop, &stmt});
  checkAttributes(stmt.body->attributes, {"diagnostic"}, "a statement");
  uint8_t behaviors = stmt.body->behaviors = resolveStatements(*stmt.body);
  enclosing.back().kind = Enclosing::Continuing;
  if (stmt.continuing)
    resolveStmt(*stmt.continuing);
  if (stmt.breakIf)
    resolveCondition(*stmt.breakIf);
  enclosing.pop_back();
  locals.truncate(outerLocals);

  bool leaves = stmt.condition || stmt.breakIf || (behaviors & Breaks);
  behaviors = (behaviors & Returns) | (leaves ? Next : 0);
  if (!behaviors && !module.hasHoles)
    diags.lenient(stmt.loc, "this loop never ends");
  return behaviors;
}

void Resolver::resolveJump(Stmt &stmt) {
  bool isBreak = isa<BreakStmt>(stmt);
  for (Enclosing &outer : llvm::reverse(enclosing)) {
    if (outer.kind == Enclosing::Switch && !isBreak)
      continue;
    if (outer.kind == Enclosing::Continuing)
      fail(stmt.loc, isBreak
                         ? "only 'break if' can leave a 'continuing' block"
                         : "'continue' cannot stand in a 'continuing' block");
    else if (!isBreak && !outer.firstContinue.isValid())
      outer.firstContinue = stmt.loc;
    return;
  }
  fail(stmt.loc, isBreak ? "'break' must be inside a loop or a switch"
                         : "'continue' must be inside a loop");
}

void Resolver::resolveReturn(ReturnStmt &stmt) {
  if (llvm::any_of(enclosing, [](const Enclosing &outer) {
        return outer.kind == Enclosing::Continuing;
      }))
    fail(stmt.loc, "'return' cannot stand in a 'continuing' block");
  if ((stmt.value && !resolveValue(*stmt.value)) || !function->type)
    return;
  if (stmt.value && !function->returnType)
    fail(stmt.value->begin(),
         quote(function->name) + " is declared to return no value");
  else if (stmt.value)
    convert(*stmt.value, function->type,
            "the result of " + quote(function->name));
  else if (function->returnType)
    fail(stmt.loc,
         quote(function->name) + " must return " + quote(function->type));
}

/// A continuing block may not use a name whose declaration a `continue` skips.
void Resolver::checkNotBypassed(const NameExpr &name) {
  const char *declared = name.decl->loc.getPointer();
  for (const Enclosing &outer : enclosing) {
    if (outer.kind != Enclosing::Continuing || !outer.firstContinue.isValid() ||
        !llvm::isa_and_present<BlockStmt>(outer.loop->continuing))
      continue;
    if (outer.firstContinue.getPointer() < declared &&
        declared < outer.loop->continuing->loc.getPointer())
      diags
          .error(outer.firstContinue,
                 "this 'continue' skips the declaration of " + quote(name.name))
          .note(name.loc, "the 'continuing' block uses it here");
  }
}

} // namespace coral::wgsl
