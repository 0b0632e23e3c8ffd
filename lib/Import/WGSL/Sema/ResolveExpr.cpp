//===- ResolveExpr.cpp - Names, accesses and automatic conversions --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

namespace coral::wgsl {

using Form = ValueDecl::Form;

/// The result may be a reference, or nothing at all.
const Type *Resolver::resolve(Expr &expr) {
  const Type *type = nullptr;
  switch (expr.kind) {
  case Expr::Kind::Literal:
    type = resolveLiteral(cast<LiteralExpr>(expr));
    break;
  case Expr::Kind::Name:
    type = resolveName(cast<NameExpr>(expr));
    break;
  case Expr::Kind::Call:
    type = resolveCall(cast<CallExpr>(expr));
    break;
  case Expr::Kind::Unary:
    type = resolveUnary(cast<UnaryExpr>(expr));
    break;
  case Expr::Kind::Binary:
    type = resolveOperatorChain(cast<BinaryExpr>(expr));
    break;
  case Expr::Kind::Index:
    type = resolveIndex(cast<IndexExpr>(expr));
    break;
  case Expr::Kind::Member:
    type = resolveMember(cast<MemberExpr>(expr));
    break;
  }
  return expr.type = type;
}

const Type *Resolver::resolveValue(Expr &expr) {
  return expr.type = resolve(expr) ? load(expr) : nullptr;
}

/// The specification's load rule.
const Type *Resolver::load(Expr &expr) {
  if (expr.type->kind == Type::Void)
    return fail(expr.loc,
                quote(cast<CallExpr>(expr).callee->name) + " returns no value");
  if (expr.address) {
    if (expr.type->kind == Type::Atomic && expr.type->element->isScalar()) {
      diags.lenient(expr.begin(), "an atomic must be read with 'atomicLoad'");
      expr.type = expr.type->element;
    }
    if (!expr.type->isConstructible())
      return fail(expr.begin(),
                  quote(expr.type) +
                      " cannot be read as a whole; index it, or take "
                      "its address with '&'");
    if (!checkValueSize(expr.type, expr.begin()))
      return nullptr;
    accesses.push_back({expr.root, /*writes=*/false});
  }
  operations += expr.type->copyCost;
  return expr.type;
}

bool Resolver::convert(Expr &expr, const Type *to, const Twine &what) {
  if (convertsTo(expr.type, to))
    return materialize(expr, to);
  suggestConversion(diags.error(expr.begin(), what + " must be " + quote(to) +
                                                  ", but is " +
                                                  quote(expr.type)),
                    expr, to);
  return false;
}

void Resolver::suggestConversion(Diagnostic &error, const Expr &expr,
                                 const Type *to) {
  if (to->kind == Type::Pointer && expr.address == to) {
    error.note(expr.begin(), "take its address with '&'");
    return;
  }
  const Type *from = expr.type;
  if (!from->isScalarOrVector() || !to->isScalarOrVector() || to->hasAbstract ||
      from->width() != to->width() || !to->scalar->isNumber())
    return;
  const auto *name = dyn_cast<NameExpr>(&expr);
  error.note(expr.begin(), "WGSL does not convert implicitly; write " +
                               quote(to->str() + "(" +
                                     (name ? name->name.str() : "...") + ")"));
}

/// Whether `value`, a constant of few scalars, is not exactly an f32.
static bool losesDigitsInF32(const Constant &value) {
  return value.type->scalarCount <= 64 &&
         value.anyScalar([](const Constant &scalar) {
           bool losesInfo = false;
           if (scalar.type->isFloat())
             scalar.asFloat().convert(llvm::APFloat::IEEEsingle(),
                                      llvm::APFloat::rmNearestTiesToEven,
                                      &losesInfo);
           return losesInfo;
         });
}

/// Records what an evaluation gave. In code that is skipped, a failure is none.
const Type *Resolver::setConstant(Expr &expr, const Constant *value,
                                  const Type *type) {
  if (!value && constantDiags == &diags)
    return nullptr;
  expr.constant = value ? value : constants.zero(type);
  return expr.type = type;
}

/// Gives `expr` the type `to`, which its own converts to.
bool Resolver::materialize(Expr &expr, const Type *to) {
  if (expr.type == to)
    return true;
  if (to->scalar == types.get(Type::F32) && losesDigitsInF32(*expr.constant))
    expr.roundedLiteral = &expr;
  return setConstant(expr, evaluatorAt(expr.begin()).convert(expr.constant, to),
                     to) != nullptr;
}

const Type *Resolver::concretize(Expr &expr) {
  return materialize(expr, types.concrete(expr.type)) ? expr.type : nullptr;
}

bool Resolver::requireStage(const Expr &expr, Stage latest, const Twine &what) {
  if (expr.stage <= latest)
    return true;
  fail(expr.begin(), what + " must be a constant expression, but depends on " +
                         (expr.stage == Stage::Override ? "an override"
                                                        : "a run-time value"));
  return false;
}

/// A result stems from a rounded literal if all that goes into it does, apart
/// from constants and conditions. Mixed with other f32 data, it is just f32.
void Resolver::inheritRoundedLiteral(Expr &expr, ArrayRef<Expr *> operands) {
  const Expr *literal = nullptr;
  for (const Expr *operand : operands) {
    if (operand->roundedLiteral)
      literal = operand->roundedLiteral;
    else if (!operand->constant &&
             operand->type->scalar != types.get(Type::Bool))
      return;
  }
  expr.roundedLiteral = literal;
}

const Type *Resolver::resolveLiteral(LiteralExpr &expr) {
  expr.constant =
      Evaluator(types, constants, diags, expr.loc).literal(expr.text);
  if (!expr.constant)
    return nullptr;
  expr.stage = Stage::Const;
  const Type *type = expr.constant->type;
  if (type->kind == Type::F16)
    requireExtension("f16", expr.loc);
  if (double exact; type->kind == Type::F32 &&
                    !expr.text.drop_back().getAsDouble(exact) &&
                    exact != expr.constant->asFloat().convertToDouble())
    expr.roundedLiteral = &expr;
  return type;
}

const Type *Resolver::resolveName(NameExpr &expr) {
  auto *decl = dyn_cast_if_present<ValueDecl>(expr.decl);
  if (!decl) {
    if (namesType(expr))
      return fail(expr.loc, quote(expr.name) + " is a type, not a value");
    if (expr.decl || findBuiltin(expr.name))
      return fail(expr.loc, quote(expr.name) + " is a function, not a value");
    return reportUnknown(expr);
  }
  if (!expr.templateArgs.empty())
    return fail(expr.loc, quote(expr.name) + " takes no template list here");
  if (!decl->type)
    return nullptr;
  if (decl->type->kind == Type::Opaque)
    return refuseFeature(expr.loc, decl->type->name, expr.name);
  if (!decl->isGlobal)
    checkNotBypassed(expr);

  // A variable of a declared type may well hold something else by now.
  if (decl->init && (decl->form != Form::Var || !decl->typeExpr) &&
      (decl->form != Form::Override || decl->constant == decl->init->constant))
    expr.roundedLiteral = decl->init->roundedLiteral;
  expr.constant = decl->constant;
  expr.address = decl->address;
  expr.stage = decl->form == Form::Const      ? Stage::Const
               : decl->form == Form::Override ? Stage::Override
                                              : Stage::Runtime;
  if (decl->address || decl->type->kind == Type::Pointer)
    expr.root = decl->form == Form::Let ? decl->init->root : decl;
  return decl->type;
}

/// Returns the type that `base[i]` or `base.m` looks into.
const Type *Resolver::resolveAccessBase(Expr &base) {
  const Type *type = resolve(base);
  if (type && type->kind == Type::Void)
    return load(base);
  return type && type->kind == Type::Pointer ? type->element : type;
}

/// A part of a reference, or of what a pointer points to, is a reference.
const Type *Resolver::finishAccess(Expr &expr, const Expr &base,
                                   const Type *type) {
  if (const Type *whole =
          base.type->kind == Type::Pointer ? base.type : base.address) {
    expr.address = types.pointer(type, whole->space, whole->access);
    expr.root = base.root;
  }
  expr.roundedLiteral = base.roundedLiteral;
  return type;
}

/// Notes that the `let` or the parameter behind `expr` is indexed at run time.
static void markIndexed(Expr *expr) {
  while (Expr *base = baseOf(*expr))
    expr = base;
  if (auto *name = dyn_cast<NameExpr>(expr); name && name->type->isComposite())
    cast<ValueDecl>(name->decl)->isIndexedAtRunTime = true;
}

const Type *Resolver::resolveIndex(IndexExpr &expr) {
  Expr &base = *expr.base, &index = *expr.index;
  const Type *whole = resolveAccessBase(base);
  if (!resolveValue(index) || !whole)
    return nullptr;
  if (!whole->isComposite() || whole->kind == Type::Struct)
    return fail(expr.loc, quote(whole) + " cannot be indexed");
  if (!index.type->isInteger())
    return fail(index.begin(),
                "an index must be an integer, not " + quote(index.type));

  expr.stage = latestStage({&base, &index});
  if (expr.stage != Stage::Const && whole->hasAbstract &&
      !(whole = concretize(base)))
    return nullptr;
  if (!index.constant) {
    if (whole->kind != Type::Vector)
      markIndexed(&base);
    operations += base.address || isa<NameExpr>(base) ? 1 : whole->copyCost;
    return finishAccess(expr, base, whole->element);
  }

  int64_t position = index.constant->asIndex();
  bool inRange =
      position >= 0 && position < (whole->count ? whole->count : UINT32_MAX);
  if (!inRange) {
    // An override may put an index out of range in code that it also disables.
    constantDiags->report(index.stage == Stage::Const ? Severity::Error
                                                      : diags.lenientSeverity(),
                          index.begin(),
                          "the index " + index.constant->str() +
                              " is out of range for " + quote(whole));
  }
  if (base.constant)
    expr.constant = inRange ? base.constant->element(position)
                            : constants.zero(whole->element);
  return finishAccess(expr, base, whole->element);
}

const Type *Resolver::resolveMember(MemberExpr &expr) {
  const Type *whole = resolveAccessBase(*expr.base);
  if (!whole)
    return nullptr;
  expr.stage = expr.base->stage;
  if (whole->kind == Type::Vector)
    return resolveSwizzle(expr, whole);

  if (whole->kind == Type::Struct &&
      !memberIndices.contains({whole, whole->members[0].name}))
    for (auto [i, member] : llvm::enumerate(whole->members))
      memberIndices[{whole, member.name}] = i;
  auto found = memberIndices.find({whole, expr.name});
  if (found == memberIndices.end()) {
    Speller speller(expr.name);
    for (const Member &member :
         diags.isFull() ? ArrayRef<Member>() : whole->members)
      speller.consider(member.name);
    return fail(expr.loc, quote(whole) + " has no member " + quote(expr.name) +
                              speller.hint());
  }
  expr.indices = arena.copy(found->second);
  if (expr.base->constant)
    expr.constant = expr.base->constant->element(found->second);
  return finishAccess(expr, *expr.base, whole->child(found->second));
}

const Type *Resolver::resolveSwizzle(MemberExpr &expr, const Type *vector) {
  StringRef letters =
      StringRef("xyzw").contains(expr.name[0]) ? "xyzw" : "rgba";
  SmallVector<uint32_t, 4> indices;
  for (char letter : expr.name) {
    if (letters.find(letter) >= vector->count || indices.size() == 4)
      return fail(expr.loc, quote(vector) + " has no component or swizzle " +
                                quote(expr.name));
    indices.push_back(letters.find(letter));
  }
  expr.indices = arena.copy(indices);
  const Type *type = types.vector(vector->element, indices.size());

  Expr &base = *expr.base;
  if (base.constant) {
    SmallVector<const Constant *, 4> parts;
    for (uint32_t index : indices)
      parts.push_back(base.constant->element(index));
    expr.constant =
        parts.size() == 1 ? parts[0] : constants.composite(type, parts);
  }
  if (indices.size() == 1)
    return finishAccess(expr, base, type);
  // Several components are a value, never a reference.
  if (base.address || base.type->kind == Type::Pointer)
    accesses.push_back({base.root, /*writes=*/false});
  expr.roundedLiteral = base.roundedLiteral;
  return type;
}

} // namespace coral::wgsl
