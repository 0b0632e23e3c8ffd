//===- ResolveConstructor.cpp - Value constructors and conversions --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

namespace coral::wgsl {

/// Whether `to(value)` converts each scalar of a value of type `from`.
static bool hasSameShape(const Type *from, const Type *to) {
  if (from->isScalar() || to->isScalar())
    return from->isScalar() && to->isScalar();
  return from->kind <= Type::Matrix && from->kind == to->kind &&
         from->count == to->count && hasSameShape(from->element, to->element);
}

const Type *Resolver::resolveConstructor(CallExpr &call) {
  NameExpr &name = *call.callee;
  std::optional<TypeName> generator =
      name.decl ? std::nullopt : findTypeName(name.name);
  bool isInferred = generator && generator->kind >= Type::Vector &&
                    generator->kind <= Type::Array && !generator->scalar &&
                    name.templateArgs.empty();
  const Type *type =
      isInferred ? inferConstructedType(call, *generator) : resolveType(name);
  if (!type)
    return nullptr;
  if (type->kind == Type::Opaque)
    return refuseFeature(call.loc, type->name, name.name);
  if (!type->isConstructible())
    return fail(call.loc,
                "there are no values of " + quote(type) + " to construct");
  if (!checkValueSize(type, call.loc))
    return nullptr;

  call.target = CallExpr::Target::Constructor;
  call.stage = latestStage(call.args);
  if (call.args.empty())
    return setConstant(call, constants.zero(type), type);
  if (call.args.size() == 1 && hasSameShape(call.args[0]->type, type))
    return resolveConversion(call, type);
  if (type->isScalar())
    return call.args.size() == 1
               ? fail(call.loc, "cannot convert " + quote(call.args[0]->type) +
                                    " to " + quote(type))
               : fail(call.loc, quote(type) + " takes one argument");

  if (!(type->kind == Type::Vector ? matchComponents(call, type)
                                   : matchElements(call, type)))
    return nullptr;
  if (type->kind != Type::Struct)
    inheritRoundedLiteral(call, call.args);
  if (call.stage != Stage::Runtime)
    call.constant = buildConstant(call, type);
  return type;
}

const Type *Resolver::inferConstructedType(CallExpr &call,
                                           const TypeName &generator) {
  bool isArray = generator.kind == Type::Array;
  const Type *common = nullptr;
  for (const Expr *arg : call.args) {
    if (isArray ? !arg->type->isConstructible()
                : arg->type->kind > Type::Matrix)
      return fail(arg->begin(), quote(call.callee->name) +
                                    " cannot be made from " + quote(arg->type));
    const Type *part = isArray ? arg->type : arg->type->scalar;
    const Type *next = common ? commonType(common, part) : part;
    if (!next)
      return fail(arg->begin(), quote(call.callee->name) +
                                    " cannot hold both " + quote(common) +
                                    " and " + quote(part));
    common = next;
  }
  if (generator.kind == Type::Vector)
    return types.vector(common ? common : types.get(Type::AbstractInt),
                        generator.count);
  if (!common)
    return fail(call.loc, quote(call.callee->name) +
                              " needs a template list or arguments");
  if (isArray)
    return checkLimits(types.array(common, call.args.size()), call.loc);
  if (common->kind == Type::AbstractInt)
    common = types.get(Type::AbstractFloat);
  if (!common->isFloat())
    return fail(call.loc, quote(call.callee->name) + " holds floats, not " +
                              quote(common));
  return types.matrix(common, generator.count, generator.rows);
}

const Type *Resolver::resolveConversion(CallExpr &call, const Type *type) {
  Expr &arg = *call.args[0];
  if (convertsTo(arg.type, type)) {
    if (!materialize(arg, type))
      return nullptr;
    // `f32(0.1)` says that f32 is meant.
    call.roundedLiteral =
        arg.roundedLiteral == &arg ? nullptr : arg.roundedLiteral;
    call.constant = arg.constant;
    return type;
  }
  if (type->scalar->kind == Type::F64 && arg.type->scalar->kind == Type::F32)
    checkWidening(arg, call.loc);
  if (arg.constant)
    return setConstant(
        call, evaluatorAt(arg.begin()).convert(arg.constant, type), type);
  return type;
}

/// `value` becomes f64 at `loc`, or inside the function that is called there.
void Resolver::checkWidening(const Expr &value, SMLoc loc) {
  if (const auto *name = dyn_cast<NameExpr>(&value))
    cast<ValueDecl>(name->decl)->isWidened = true;
  if (!value.roundedLiteral ||
      !roundedLiteralsSeen.insert(value.roundedLiteral).second)
    return;
  diags
      .warning(loc, "a literal passes through 'f32' on its way to 'f64', and "
                    "loses digits")
      .note(value.roundedLiteral->begin(),
            "it is rounded here; make it 'f64' from the start, as in '0.1lf'");
}

bool Resolver::matchComponents(CallExpr &call, const Type *type) {
  uint64_t components = 0;
  for (Expr *arg : call.args) {
    const Type *wanted = types.vector(type->element, arg->type->width());
    if (!convert(*arg, wanted, "this part of a " + quote(type)))
      return false;
    components += wanted->width();
  }
  if (components == type->count || components == 1)
    return true;
  fail(call.loc, quote(type) + " has " + Twine(type->count) +
                     " components, but is given " + Twine(components));
  return false;
}

bool Resolver::matchElements(CallExpr &call, const Type *type) {
  bool byScalar = type->kind == Type::Matrix && call.args[0]->type->isScalar();
  uint64_t wanted = byScalar ? type->scalarCount : type->count;
  if (call.args.size() != wanted) {
    fail(call.loc, quote(type) + " takes " + countOf(wanted, "value") +
                       ", but is given " + Twine(call.args.size()));
    return false;
  }
  bool fits = true;
  std::string whole = quote(type);
  for (auto [i, arg] : llvm::enumerate(call.args))
    fits &= convert(*arg, byScalar ? type->scalar : type->child(i),
                    (type->kind == Type::Struct
                         ? "the member " + quote(type->members[i].name)
                         : "each element") +
                        " of " + whole);
  return fits;
}

const Constant *Resolver::buildConstant(const CallExpr &call,
                                        const Type *type) {
  if (type->kind > Type::Matrix || call.args.size() == 1) {
    SmallVector<const Constant *> elements;
    for (const Expr *arg : call.args)
      elements.push_back(arg->constant);
    return constants.composite(type, elements);
  }
  SmallVector<uint64_t, 16> bits;
  for (const Expr *arg : call.args)
    arg->constant->forEachScalar(
        [&](const Constant &scalar, uint64_t) { bits.push_back(scalar.bits); });
  ArrayRef<uint64_t> rest = bits;
  return constants.assemble(type, rest);
}

} // namespace coral::wgsl
