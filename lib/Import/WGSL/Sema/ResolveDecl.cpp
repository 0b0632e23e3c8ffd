//===- ResolveDecl.cpp - Variables, constants and overrides ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

#include "llvm/ADT/StringExtras.h"

namespace coral::wgsl {

using Form = ValueDecl::Form;

void Resolver::resolveDecl(Decl &decl) {
  if (auto *callable = dyn_cast<FunctionDecl>(&decl))
    return resolveFunction(*callable);
  if (auto *structure = dyn_cast<StructDecl>(&decl)) {
    decl.type = resolveStruct(*structure);
    return;
  }
  auto *value = dyn_cast<ValueDecl>(&decl);
  if (value && value->form == Form::Var) {
    decl.type = resolveVar(*value);
    return;
  }
  if (value && value->form == Form::Override) {
    decl.type = resolveOverride(*value);
    return;
  }

  checkAttributes(decl.attributes, {}, "this declaration");
  if (auto *assertion = dyn_cast<AssertionDecl>(&decl)) {
    resolveAssertion(*assertion);
  } else if (auto *alias = dyn_cast<AliasDecl>(&decl)) {
    decl.type = resolveAlias(*alias);
  } else if (value->form == Form::Let) {
    decl.type = resolveInitializer(*value, Stage::Runtime);
  } else if ((decl.type = resolveInitializer(*value, Stage::Const))) {
    value->constant = value->init->constant;
  }
}

/// Returns the type of the declaration. A wrong initializer does not take away
/// a type that is written out, unless later code would need the value.
const Type *Resolver::resolveInitializer(ValueDecl &decl, Stage latest) {
  bool isWorkgroup = !decl.templateArgs.empty() &&
                     cast<NameExpr>(decl.templateArgs[0])->name == "workgroup";
  const Type *declared = !decl.typeExpr ? nullptr
                         : isWorkgroup  ? resolveWorkgroupType(*decl.typeExpr)
                                        : resolveType(*decl.typeExpr);
  if (!decl.init)
    return decl.typeExpr
               ? declared
               : fail(decl.loc, quote(decl.name) + " needs a type or a value");
  Expr &init = *decl.init;
  if (!resolveValue(init) || (decl.typeExpr && !declared))
    return decl.form == Form::Var ? declared : nullptr;

  std::string what = "the value of " + quote(decl.name);
  bool fits = requireStage(init, latest, what) &&
              (declared ? convert(init, declared, what)
                        : decl.form == Form::Const || concretize(init));
  if (fits)
    return init.type;
  return latest == Stage::Runtime && declared && declared->isPlain() ? declared
                                                                     : nullptr;
}

const Type *Resolver::resolveVar(ValueDecl &var) {
  checkAttributes(var.attributes, {"group", "binding"}, "a variable");
  const Type *type =
      resolveInitializer(var, var.isGlobal ? Stage::Override : Stage::Runtime);
  if (!type || type->kind == Type::Opaque)
    return type;

  AddressSpace space = AddressSpace::Function;
  AccessMode access = AccessMode::ReadWrite;
  ArrayRef<Expr *> args = var.templateArgs;
  if (args.size() > 2)
    return fail(args[2]->loc,
                "'var' takes at most an address space and an access mode");
  if (!args.empty() &&
      !resolveSpace(*args[0], args.size() == 2 ? args[1] : nullptr, space,
                    access))
    return nullptr;
  if (var.isGlobal && space == AddressSpace::Function)
    return fail(var.loc, "outside a function, " + quote(var.name) +
                             " needs an address space such as 'var<private>'");
  if (!var.isGlobal && space != AddressSpace::Function)
    return fail(var.loc, "a " + quote(spelling(space)) +
                             " variable must be declared outside functions");
  if (var.init && space > AddressSpace::Private)
    return fail(var.init->begin(),
                "a " + quote(spelling(space)) +
                    " variable cannot have an initial value");
  if (!checkStorable(type, space, access, var.loc) ||
      !resolveBindingPoint(var, space))
    return nullptr;
  var.address = types.pointer(type, space, access);
  operations += type->copyCost;
  return type;
}

bool Resolver::resolveBindingPoint(ValueDecl &var, AddressSpace space) {
  const Attribute *group = findAttribute(var.attributes, "group");
  const Attribute *binding = findAttribute(var.attributes, "binding");
  if (space != AddressSpace::Storage && space != AddressSpace::Uniform) {
    if (group || binding)
      fail(var.loc, "only 'storage' and 'uniform' variables take '@group' and "
                    "'@binding'");
    return true;
  }
  if (!group || !binding) {
    fail(var.loc,
         "the buffer " + quote(var.name) + " needs '@group' and '@binding'");
    return true;
  }
  std::optional<uint32_t> groupIndex =
      resolveAttributeValue(*group, 0, INT32_MAX);
  std::optional<uint32_t> bindingIndex =
      resolveAttributeValue(*binding, 0, INT32_MAX);
  var.bindingPoint = {groupIndex.value_or(0), bindingIndex.value_or(0)};
  return groupIndex && bindingIndex;
}

const Type *Resolver::resolveOverride(ValueDecl &decl) {
  checkAttributes(decl.attributes, {"id"}, "an override");
  std::optional<uint32_t> id;
  if (const Attribute *attribute = findAttribute(decl.attributes, "id"))
    id = resolveAttributeValue(*attribute, 0, UINT16_MAX);
  overrideKeys.push_back(decl.name.str());
  if (id) {
    overrideKeys.push_back(std::to_string(*id));
    if (auto [first, isNew] = overrideIds.try_emplace(*id, &decl); !isNew)
      diags.error(decl.loc, "two overrides have the id " + Twine(*id))
          .note(first->second->loc, "the other is here");
  }

  const Type *type = resolveInitializer(decl, Stage::Override);
  if (!type)
    return nullptr;
  if (!type->isScalar())
    return fail(decl.loc, "an override must be a scalar, not " + quote(type));
  decl.constant = findOverrideValue(decl, type, id);
  return decl.constant ? type : nullptr;
}

const Constant *Resolver::findOverrideValue(const ValueDecl &decl,
                                            const Type *type,
                                            std::optional<uint32_t> id) {
  for (const auto &[key, text] : llvm::reverse(options.overrides)) {
    if (key != decl.name && (!id || key != std::to_string(*id)))
      continue;
    if (const Constant *value = parseOverrideValue(text, type))
      return value;
    return fail(decl.loc, quote(text) + " is not a value for the override " +
                              quote(decl.name) + " of type " + quote(type));
  }
  if (decl.init)
    return decl.init->constant;

  // One serves as a length, a workgroup size and a divisor.
  const Constant *one = parseOverrideValue("1", type);
  bool isError = options.strict || options.requireOverrides;
  if (decl.isUsed)
    diags.report(isError ? Severity::Error : Severity::Warning, decl.loc,
                 "the override " + quote(decl.name) + " has no value" +
                     (isError ? "" : ", so " + one->str() + " is compiled in") +
                     "; pass '--override " + decl.name + "=VALUE'");
  return one;
}

/// Takes a WGSL literal with an optional sign, or 0 and 1 for a bool.
const Constant *Resolver::parseOverrideValue(StringRef text, const Type *type) {
  Diagnostics complaints(/*strict=*/true);
  Evaluator evaluator(types, constants, complaints, {});
  text = text.trim();
  if (type->kind == Type::Bool) {
    bool isTrue = text == "true" || text == "1";
    return isTrue || text == "false" || text == "0"
               ? constants.scalar(type, isTrue)
               : nullptr;
  }
  // The far ends of the 64-bit types are no abstract integers.
  if (int64_t value; type->kind == Type::I64 && !text.starts_with("0") &&
                     !text.starts_with("-0") && !text.getAsInteger(10, value))
    return constants.scalar(type, value);
  bool isNegative = text.consume_front("-");
  if (!isNegative)
    text.consume_front("+");
  if (text.empty() || !(llvm::isDigit(text[0]) || text[0] == '.'))
    return nullptr;
  const Constant *value = evaluator.literal(
      type->kind == Type::U64 && !text.ends_with("u") ? text.str() + "lu"
                                                      : text.str());
  if (!value || !convertsTo(value->type, type) ||
      (isNegative && type->isUnsigned()))
    return nullptr;
  return evaluator.convert(
      isNegative ? evaluator.unary(UnaryOp::Negate, value) : value, type);
}

void Resolver::checkOverrideNames() {
  for (const auto &[key, text] : options.overrides)
    if (!llvm::is_contained(overrideKeys, key))
      fail({}, "the shader has no override " + quote(key) +
                   Speller(key).considerAll(overrideKeys).hint());
}

void Resolver::resolveAssertion(AssertionDecl &decl) {
  Expr &condition = *decl.condition;
  if (resolveValue(condition) &&
      convert(condition, types.get(Type::Bool), "the condition") &&
      requireStage(condition, Stage::Const, "the condition") &&
      condition.constant->isZero)
    fail(decl.loc, "this assertion is false");
}

} // namespace coral::wgsl
