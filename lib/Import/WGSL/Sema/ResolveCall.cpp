//===- ResolveCall.cpp - Calls of functions and built-ins -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Resolver.h"

#include "llvm/ADT/StringExtras.h"

namespace coral::wgsl {

const Type *Resolver::resolveCall(CallExpr &call) {
  NameExpr &name = *call.callee;
  auto *callee = dyn_cast_if_present<FunctionDecl>(name.decl);
  std::optional<Builtin> builtin =
      name.decl ? std::nullopt : findBuiltin(name.name);
  bool isBitcast = !name.decl && name.name == "bitcast";
  bool isCallable = callee || builtin || isBitcast || namesType(name);
  if (!isCallable && name.decl)
    diags.error(name.loc, quote(name.name) + " is not a function")
        .note(name.decl->loc, isPredeclared(name.name)
                                  ? "this declaration hides the built-in"
                                  : "it is declared here");
  else if (!isCallable)
    reportUnknown(name);

  bool argsAreSound = true;
  for (Expr *arg : call.args)
    argsAreSound &= resolveValue(*arg) != nullptr;
  if (!isCallable || !argsAreSound)
    return nullptr;
  if (!builtin && !call.format.empty())
    return fail(call.loc, "the shader's own 'debugPrintf' takes no string");
  if (callee)
    return resolveFunctionCall(call, *callee);
  if (builtin)
    return resolveBuiltinCall(call, *builtin);
  return isBitcast ? resolveBitcast(call) : resolveConstructor(call);
}

/// A pointer to a buffer may be passed as one to a smaller or an unsized
/// buffer.
static bool isLargerBuffer(const Type *arg, const Type *param) {
  auto pointsToBuffer = [](const Type *type) {
    return type->kind == Type::Pointer && type->element->kind == Type::Buffer;
  };
  return pointsToBuffer(arg) && pointsToBuffer(param) &&
         arg->space == param->space && arg->access == param->access &&
         arg->element->count >= param->element->count;
}

const Type *Resolver::resolveFunctionCall(CallExpr &call,
                                          FunctionDecl &callee) {
  if (!function)
    return fail(call.loc,
                quote(callee.name) + " can only be called inside a function");
  if (callee.isCompute())
    return fail(call.loc,
                "the entry point " + quote(callee.name) + " cannot be called");
  if (!call.callee->templateArgs.empty())
    return fail(call.loc, quote(callee.name) + " takes no template list here");
  if (call.args.size() != callee.params.size()) {
    diags
        .error(call.loc, quote(callee.name) + " takes " +
                             countOf(callee.params.size(), "argument") +
                             ", but is given " + Twine(call.args.size()))
        .note(callee.loc, "it is declared here");
    return callee.type;
  }
  for (auto [arg, param] : llvm::zip(call.args, callee.params)) {
    if (param->isRead || param->isWritten)
      accesses.push_back({arg->root, param->isWritten});
    if (param->type && !isLargerBuffer(arg->type, param->type))
      convert(*arg, param->type,
              "the argument for " + quote(param->name) + " of " +
                  (callee.inPrelude ? "the prelude's " : "") +
                  quote(callee.name));
    if (param->isWidened)
      checkWidening(*arg, call.loc);
  }
  call.target = CallExpr::Target::Function;
  calls.push_back(&call);
  operations += callee.inlinedOperations;
  return callee.type;
}

const Type *Resolver::resolveBuiltinCall(CallExpr &call, Builtin builtin) {
  call.target = CallExpr::Target::Builtin;
  call.builtin = builtin;
  BuiltinClass kind = classOf(builtin);
  call.stage =
      kind == BuiltinClass::Pure ? latestStage(call.args) : Stage::Runtime;
  if (kind == BuiltinClass::Subgroup)
    requireExtension("subgroups", call.loc);
  if (kind == BuiltinClass::Debugging && options.strict)
    return fail(call.loc, quote(call.callee->name) +
                              " is Coral's addition, which --strict refuses");
  if (builtin == Builtin::DebugPrintf)
    return resolvePrint(call);

  SmallVector<const Type *> argTypes;
  for (const Expr *arg : call.args)
    argTypes.push_back(arg->type);
  std::optional<Signature> signature =
      matchOverload(builtin, argTypes, call.stage == Stage::Const, types);
  if (!signature)
    return reportOverloads(call, argTypes);
  for (auto [arg, param] : llvm::zip(call.args, signature->params))
    if (!materialize(*arg, param))
      return nullptr;
  if (builtin == Builtin::BufferView || builtin == Builtin::BufferArrayView)
    return resolveBufferView(call);
  checkConstantArguments(call);
  inheritRoundedLiteral(call, call.args);

  bool writes = kind == BuiltinClass::Atomic && builtin != Builtin::AtomicLoad;
  if (writes && !checkWritable(*call.args[0], call.args[0]->type))
    return nullptr;
  if (kind == BuiltinClass::Atomic || builtin == Builtin::WorkgroupUniformLoad)
    accesses.push_back({call.args[0]->root, writes});
  if (builtin == Builtin::WorkgroupUniformLoad &&
      !checkValueSize(signature->result, call.loc))
    return nullptr;
  if (kind == BuiltinClass::Barrier || kind == BuiltinClass::Subgroup)
    calls.push_back(&call);
  call.type = signature->result;
  return call.stage == Stage::Runtime ? call.type : foldCall(call);
}

std::nullptr_t Resolver::reportOverloads(const CallExpr &call,
                                         ArrayRef<const Type *> args) {
  SmallVector<std::string> names;
  for (const Type *type : args.take_front(8))
    names.push_back(type->str());
  Diagnostic &error = diags.error(
      call.loc, "there is no " + quote(call.callee->name.str() + "(" +
                                       llvm::join(names, ", ") + ")"));
  for (const std::string &overload : describeOverloads(call.builtin))
    error.note({}, "there is " + overload);
  return nullptr;
}

/// The specification forbids some constant arguments, although it defines the
/// result for the same values at run time.
void Resolver::checkConstantArguments(const CallExpr &call) {
  auto anyComponent = [&](BinaryOp op, const Expr *lhs, const Expr *rhs) {
    return lhs->constant && rhs->constant &&
           !evaluatorAt(call.loc)
                .binary(op, lhs->constant, rhs->constant,
                        types.withScalar(lhs->type, types.get(Type::Bool)))
                ->isZero;
  };
  switch (call.builtin) {
  case Builtin::Clamp:
    if (anyComponent(BinaryOp::Gt, call.args[1], call.args[2]))
      constantDiags->lenient(call.loc,
                             "the lower limit of 'clamp' is above the upper");
    break;
  case Builtin::Smoothstep:
    if (anyComponent(BinaryOp::Eq, call.args[0], call.args[1]))
      constantDiags->lenient(call.loc,
                             "the two edges of 'smoothstep' are equal");
    break;
  case Builtin::ExtractBits:
  case Builtin::InsertBits: {
    const Constant *offset = call.args.end()[-2]->constant,
                   *count = call.args.back()->constant;
    if (offset && count &&
        offset->bits + count->bits > call.args[0]->type->scalar->bitWidth())
      constantDiags->lenient(call.loc,
                             "this bit field reaches beyond the value");
    break;
  }
  case Builtin::SubgroupBroadcast:
  case Builtin::QuadBroadcast:
    if (call.args[1]->stage != Stage::Const)
      diags.lenient(call.args[1]->begin(),
                    "the lane of " + quote(call.callee->name) +
                        " must be a constant expression");
    break;
  default:
    break;
  }
}

const Type *Resolver::foldCall(CallExpr &call) {
  std::optional<SmallVector<uint64_t>> bits = foldBuiltin(call);
  if (!bits) {
    constantDiags->error(call.loc, "this " + quote(call.callee->name) +
                                       " does not fit in " + quote(call.type));
    return setConstant(call, nullptr, call.type);
  }
  ArrayRef<uint64_t> rest = *bits;
  call.constant = constants.assemble(call.type, rest);
  if (!call.constant->isFinite() &&
      llvm::all_of(call.args,
                   [](const Expr *arg) { return arg->constant->isFinite(); }))
    constantDiags->lenient(call.loc, "this constant " +
                                         quote(call.callee->name) +
                                         " is infinite or not a number");
  return call.type;
}

const Type *Resolver::resolveBitcast(CallExpr &call) {
  if (call.callee->templateArgs.size() != 1 || call.args.size() != 1)
    return fail(call.loc, "a bitcast is written 'bitcast<T>(value)'");
  const Type *to = resolveType(*call.callee->templateArgs[0]);
  if (!to)
    return nullptr;
  Expr &arg = *call.args[0];
  auto isBits = [](const Type *type) {
    return type->isScalarOrVector() && type->scalar->isNumber();
  };
  if (!isBits(to) || !isBits(arg.type))
    return fail(call.loc,
                "cannot bitcast " + quote(arg.type) + " to " + quote(to));

  if (arg.type->hasAbstract) {
    // An abstract number takes the width that the result needs.
    bool isWide = to->size == 8 * arg.type->width();
    Type::Kind kind = isWide ? Type::F64 : Type::F32;
    if (arg.type->scalar->isInteger()) {
      bool isNegative = arg.constant->anyScalar(
          [](const Constant &part) { return part.asIndex() < 0; });
      kind = isWide ? Type::I64 : isNegative ? Type::I32 : Type::U32;
    }
    if (!materialize(arg, types.withScalar(arg.type, types.get(kind))))
      return nullptr;
  }
  if (arg.type->size != to->size)
    return fail(call.loc, "cannot bitcast " + quote(arg.type) + " of " +
                              Twine(8 * arg.type->size) + " bits to " +
                              quote(to) + " of " + Twine(8 * to->size));
  call.target = CallExpr::Target::Bitcast;
  call.stage = arg.stage;
  if (arg.constant)
    call.constant = evaluatorAt(call.loc).bitcast(arg.constant, to);
  return to;
}

} // namespace coral::wgsl
