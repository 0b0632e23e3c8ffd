//===- ResolveFunction.cpp - Functions and entry points -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Limits.h"
#include "Sema/Linker.h"
#include "Sema/Resolver.h"

#include "llvm/ADT/StringExtras.h"

namespace coral::wgsl {

void Resolver::resolveFunction(FunctionDecl &decl) {
  if (decl.isGraphics()) {
    fail(decl.loc, "vertex and fragment shaders are not supported (" +
                       quote(decl.name) + ")");
    return;
  }
  function = &decl;
  accesses.clear();
  calls.clear();
  operations = 0;
  resolveSignature(decl);
  if (decl.isCompute())
    resolveEntryPoint(decl);
  else if (decl.has("workgroup_size") || decl.has("subgroup_size"))
    fail(decl.loc, quote(decl.name) + " has a " +
                       (decl.has("workgroup_size") ? "workgroup" : "subgroup") +
                       " size, but is not marked '@compute'");

  locals.assign(decl.params.begin(), decl.params.end());
  if ((resolveStmt(*decl.body) & Next) && decl.returnType && decl.type &&
      !module.hasHoles)
    fail(decl.body->end,
         quote(decl.name) + " can reach its end without returning a value");
  locals.clear();
  function = nullptr;

  for (auto [root, writes] : accesses)
    if (root && root->form == ValueDecl::Form::Parameter)
      (writes ? root->isWritten : root->isRead) = true;
  decl.accesses = arena.copy(accesses);
  decl.calls = arena.copy(calls);
  decl.inlinedOperations = std::min(operations, limits::inlinedOperations + 1);
  if (decl.isCompute() && operations > limits::inlinedOperations)
    fail(decl.loc, "with its calls inlined, " + quote(decl.name) +
                       " exceeds the limit of " +
                       Twine(limits::inlinedOperations) + " operations");
}

void Resolver::resolveSignature(FunctionDecl &decl) {
  checkAttributes(decl.attributes,
                  {"compute", "workgroup_size", "must_use", "diagnostic", "fma",
                   "native_f64", "subgroup_size"},
                  "a function");
  checkAttributes(decl.returnAttributes, {}, "this function's result");
  if (const Attribute *attribute = findAttribute(decl.attributes, "fma"))
    resolveFmaPolicy(decl, *attribute);
  if (decl.has("must_use") && !decl.returnType)
    fail(decl.loc, "a function with '@must_use' must return a value");

  auto resolvePassed = [&](Expr &expr, bool mayPoint) -> const Type * {
    const Type *type = resolveType(expr);
    if (!type || (mayPoint && type->kind == Type::Pointer))
      return type;
    if (type->kind == Type::Opaque)
      return refuseFeature(expr.loc, type->name, cast<NameExpr>(expr).name);
    if (!type->isConstructible())
      return fail(expr.loc, Twine("a function cannot ") +
                                (mayPoint ? "take " : "return ") + quote(type));
    return checkValueSize(type, expr.loc) ? type : nullptr;
  };
  for (ValueDecl *param : decl.params) {
    if (decl.isCompute())
      checkAttributes(param->attributes, {"builtin"},
                      "a compute shader's parameter");
    else
      checkAttributes(param->attributes, {},
                      "an ordinary function's parameter");
    if ((param->type = resolvePassed(*param->typeExpr, true)))
      operations += param->type->copyCost;
  }
  decl.type = decl.returnType ? resolvePassed(*decl.returnType, false)
                              : types.get(Type::Void);
}

void Resolver::resolveFmaPolicy(FunctionDecl &decl,
                                const Attribute &attribute) {
  StringRef policy =
      attribute.args.size() == 1 ? cast<NameExpr>(attribute.args[0])->name : "";
  if (llvm::is_contained({"auto", "fused", "separate"}, policy))
    decl.fmaPolicy = policy;
  else
    fail(attribute.loc, "'@fma' takes 'auto', 'fused' or 'separate'");
}

void Resolver::resolveEntryPoint(FunctionDecl &decl) {
  if (const Attribute *attribute =
          findAttribute(decl.attributes, "workgroup_size"))
    resolveWorkgroupSize(decl, *attribute);
  else
    fail(decl.loc,
         "the entry point " + quote(decl.name) + " needs '@workgroup_size'");
  if (const Attribute *attribute =
          findAttribute(decl.attributes, "subgroup_size"))
    checkSubgroupSize(*attribute);
  if (decl.returnType)
    fail(decl.returnType->loc, "a compute shader returns no value");

  uint32_t seen = 0;
  for (ValueDecl *param : decl.params) {
    const StructDecl *structure = param->type ? param->type->decl : nullptr;
    if (!structure || !param->attributes.empty()) {
      resolveInput(*param, seen);
      continue;
    }
    for (ValueDecl *member : structure->members)
      resolveInput(*member, seen);
  }
}

void Resolver::resolveWorkgroupSize(FunctionDecl &decl,
                                    const Attribute &attribute) {
  if (attribute.args.empty() || attribute.args.size() > 3) {
    fail(attribute.loc, "'@workgroup_size' takes one to three sizes");
    return;
  }
  const Type *common = types.get(Type::AbstractInt);
  uint64_t invocations = 1;
  for (auto [arg, size] : llvm::zip(attribute.args, decl.workgroupSize)) {
    if (!resolveValue(*arg) ||
        !requireStage(*arg, Stage::Override, "a workgroup size"))
      return;
    if (!arg->type->isInteger() || arg->constant->asIndex() < 1) {
      fail(arg->begin(), "a workgroup size must be a positive integer");
      return;
    }
    if (common && !(common = commonType(common, arg->type)))
      diags.lenient(arg->begin(),
                    "the sizes of a workgroup must all have one type");
    size = arg->constant->asIndex();
    invocations = llvm::SaturatingMultiply<uint64_t>(invocations,
                                                     arg->constant->asIndex());
  }
  if (invocations > limits::workgroupInvocations)
    fail(attribute.loc, "a workgroup of " + Twine(invocations) +
                            " invocations exceeds the limit of " +
                            Twine(limits::workgroupInvocations));
}

void Resolver::checkSubgroupSize(const Attribute &attribute) {
  requireExtension("subgroup_size_control", attribute.loc);
  if (attribute.args.size() != 1) {
    fail(attribute.loc, "'@subgroup_size' takes one argument");
    return;
  }
  Expr &size = *attribute.args.front();
  if (resolveValue(size) &&
      requireStage(size, Stage::Override, "a subgroup size") &&
      function->isUsed &&
      (!size.type->isInteger() || size.constant->asIndex() != 32))
    fail(size.begin(), "a subgroup has 32 invocations on every device, not " +
                           size.constant->str());
}

/// `seen` has a bit for each BuiltinValue that the entry point has asked for.
void Resolver::resolveInput(ValueDecl &input, uint32_t &seen) {
  const Attribute *attribute = findAttribute(input.attributes, "builtin");
  if (!attribute || attribute->args.size() != 1) {
    fail(input.loc, "the input " + quote(input.name) +
                        " needs '@builtin' with one name, such as "
                        "'@builtin(global_invocation_id)'");
    return;
  }
  const auto *name = cast<NameExpr>(attribute->args[0]);
  ArrayRef<StringRef> names = builtinValueNames();
  size_t index = llvm::find(names, name->name) - names.begin();
  if (index == names.size()) {
    fail(name->loc, "a compute shader has no built-in value " +
                        quote(name->name) +
                        Speller(name->name).considerAll(names).hint());
    return;
  }
  input.builtin = static_cast<BuiltinValue>(index);
  if (seen >> index & 1)
    fail(name->loc, quote(name->name) + " is asked for twice");
  seen |= 1 << index;
  if (name->name.contains("subgroup"))
    requireExtension("subgroups", name->loc);
  const Type *wanted =
      types.vector(types.get(Type::U32),
                   input.builtin <= BuiltinValue::NumWorkgroups ? 3 : 1);
  if (input.type && input.type != wanted)
    fail(input.typeExpr->loc, quote(name->name) + " has the type " +
                                  quote(wanted) + ", not " + quote(input.type));
}

void Resolver::checkBindingsAreDistinct(FunctionDecl &entry) {
  std::map<std::tuple<bool, uint32_t, uint32_t>, const ValueDecl *> taken;
  for (const Decl *decl : collectUses(&entry)) {
    const auto *var = dyn_cast<ValueDecl>(decl);
    if (!var || !var->address || var->address->space < AddressSpace::Uniform)
      continue;
    bool isPush = var->address->space == AddressSpace::PushConstant;
    auto [group, binding] = var->bindingPoint;
    auto [other, isNew] = taken.try_emplace({isPush, group, binding}, var);
    if (isNew)
      continue;
    // Two views of one buffer make sense; two kinds of buffer do not.
    bool isClear = other->second->address->space == var->address->space;
    std::string place = isPush ? "are push constants"
                               : "have the binding " + llvm::utostr(group) +
                                     ":" + llvm::utostr(binding);
    diags
        .report(isClear ? diags.lenientSeverity() : Severity::Error, var->loc,
                quote(entry.name) + " uses both " + quote(other->second->name) +
                    " and " + quote(var->name) + ", which " + place)
        .note(other->second->loc,
              quote(other->second->name) + " is declared here");
  }
}

} // namespace coral::wgsl
