//===- ResolveType.cpp - Type expressions and structs ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Limits.h"
#include "Sema/Resolver.h"

namespace coral::wgsl {

bool Resolver::namesType(const NameExpr &name) const {
  return name.decl ? isa<StructDecl, AliasDecl>(name.decl)
                   : findTypeName(name.name).has_value();
}

static bool hasOverrideLength(const NameExpr &type) {
  if (const auto *alias = dyn_cast_if_present<AliasDecl>(type.decl))
    return alias->hasOverrideLength;
  return !type.templateArgs.empty() &&
         type.templateArgs.back()->stage == Stage::Override;
}

const Type *Resolver::resolveType(Expr &expr) {
  const Type *type = resolveWorkgroupType(expr);
  if (type && hasOverrideLength(cast<NameExpr>(expr)))
    diags.lenient(expr.loc, "only a 'workgroup' variable can be an array whose "
                            "length is an override");
  return type;
}

const Type *Resolver::resolveAlias(AliasDecl &decl) {
  const Type *type = resolveWorkgroupType(*decl.typeExpr);
  decl.hasOverrideLength =
      type && hasOverrideLength(cast<NameExpr>(*decl.typeExpr));
  return type;
}

/// Resolves any type, and lets an override give the length of an array.
const Type *Resolver::resolveWorkgroupType(Expr &expr) {
  auto *name = dyn_cast<NameExpr>(&expr);
  if (!name)
    return fail(expr.begin(), "expected a type");
  if (!namesType(*name)) {
    if (name->decl) {
      diags.error(name->loc, quote(name->name) + " is not a type")
          .note(name->decl->loc, "it is declared here");
      return nullptr;
    }
    if (StringRef feature = findUnsupportedFeature(name->name);
        !feature.empty())
      return function ? reportUnknown(*name) : types.opaque(feature);
    return isPredeclared(name->name)
               ? fail(name->loc, quote(name->name) + " is not a type")
               : reportUnknown(*name);
  }

  std::optional<TypeName> predeclared =
      name->decl ? std::nullopt : findTypeName(name->name);
  bool isGenerator =
      predeclared && predeclared->kind > Type::Bool && !predeclared->scalar;
  if (!isGenerator && !name->templateArgs.empty())
    return fail(name->loc, quote(name->name) + " takes no template list here");
  if (!predeclared)
    return name->decl->type;
  if (predeclared->scalar.value_or(predeclared->kind) == Type::F16)
    requireExtension("f16", name->loc);
  return predeclared->kind <= Type::Bool
             ? types.get(predeclared->kind)
             : resolveGenerator(*name, *predeclared);
}

const Type *Resolver::resolveGenerator(NameExpr &name,
                                       const TypeName &generator) {
  if (generator.kind == Type::Array)
    return resolveArrayType(name);
  if (generator.kind == Type::Pointer)
    return resolvePointerType(name);
  if (generator.kind == Type::Buffer)
    return resolveBufferType(name);
  if (!generator.scalar && name.templateArgs.size() != 1)
    return fail(name.loc, quote(name.name) + " needs one scalar type, as in " +
                              quote(name.name.str() +
                                    (generator.rows ? "<f32>" : "<u32>")));
  const Type *scalar = generator.scalar ? types.get(*generator.scalar)
                                        : resolveType(*name.templateArgs[0]);
  if (!scalar)
    return nullptr;

  auto refuse = [&](StringRef wanted) {
    return fail(name.templateArgs[0]->begin(), quote(name.name) + " holds " +
                                                   wanted + ", not " +
                                                   quote(scalar));
  };
  if (generator.kind == Type::Vector)
    return scalar->isScalar() ? types.vector(scalar, generator.count)
                              : refuse("scalars");
  if (generator.kind == Type::Matrix)
    return scalar->isFloat()
               ? types.matrix(scalar, generator.count, generator.rows)
               : refuse("floats");
  if (scalar == types.vector(types.get(Type::U32), 2)) {
    requireExtension("atomic_vec2u_min_max", name.loc);
    return types.atomic(scalar);
  }
  return scalar->isNumber() && scalar->size >= 4
             ? types.atomic(scalar)
             : refuse("a number of 32 or 64 bits");
}

const Type *Resolver::resolveArrayType(NameExpr &name) {
  ArrayRef<Expr *> args = name.templateArgs;
  if (args.empty() || args.size() > 2)
    return fail(name.loc, "an array type is 'array<T>' or 'array<T, N>'");
  const Type *element = resolveType(*args[0]);
  if (!element || element->kind == Type::Opaque)
    return element;
  if (!element->isPlain() || element->hasRuntimeArray)
    return fail(args[0]->begin(), "an array cannot hold " + quote(element));
  if (args.size() == 1)
    return checkLimits(types.array(element, 0), name.loc);

  Expr &count = *args[1];
  if (!resolveValue(count) ||
      !requireStage(count, Stage::Override, "the length of an array"))
    return nullptr;
  if (!count.type->isInteger())
    return fail(count.begin(),
                "the length of an array must be an integer, not " +
                    quote(count.type));
  int64_t length = count.constant->asIndex();
  if (length < 1 || length > UINT32_MAX)
    return fail(count.begin(), "the length of an array must be from 1 to " +
                                   Twine(UINT32_MAX) + ", not " +
                                   count.constant->str());
  return checkLimits(types.array(element, length), name.loc);
}

const Type *Resolver::resolvePointerType(NameExpr &name) {
  ArrayRef<Expr *> args = name.templateArgs;
  if (args.size() < 2 || args.size() > 3)
    return fail(
        name.loc,
        "a pointer type is 'ptr<space, T>' or 'ptr<storage, T, access>'");
  AddressSpace space;
  AccessMode access;
  if (!resolveSpace(*args[0], args.size() == 3 ? args[2] : nullptr, space,
                    access))
    return nullptr;
  const Type *target = resolveWorkgroupType(*args[1]);
  if (!target || target->kind == Type::Opaque)
    return target;
  if (!target->isPlain() && target->kind != Type::Buffer)
    return fail(args[1]->begin(), "a pointer cannot point to " + quote(target));
  return types.pointer(target, space, access);
}

bool Resolver::resolveSpace(Expr &spaceExpr, Expr *accessExpr,
                            AddressSpace &space, AccessMode &access) {
  static constexpr StringRef spaces[] = {"function",  "private",
                                         "workgroup", "uniform",
                                         "storage",   "push_constant"};
  auto word = [](Expr &expr) {
    auto *name = dyn_cast<NameExpr>(&expr);
    return name ? name->name : StringRef();
  };
  std::optional<AddressSpace> foundSpace = findAddressSpace(word(spaceExpr));
  if (!foundSpace) {
    fail(spaceExpr.begin(),
         "expected an address space" +
             Speller(word(spaceExpr)).considerAll(spaces).hint());
    return false;
  }
  space = *foundSpace;
  access = defaultAccess(space);
  if (!accessExpr)
    return true;

  std::optional<AccessMode> foundAccess = findAccessMode(word(*accessExpr));
  if (space != AddressSpace::Storage) {
    fail(accessExpr->begin(),
         "only the 'storage' address space takes an access mode");
    return false;
  }
  if (!foundAccess || foundAccess == AccessMode::Write) {
    fail(accessExpr->begin(),
         "the access mode of a buffer is 'read' or 'read_write'");
    return false;
  }
  access = *foundAccess;
  return true;
}

const Type *Resolver::resolveStruct(StructDecl &decl) {
  checkAttributes(decl.attributes, {}, "a struct");
  SmallVector<Member> members;
  llvm::DenseMap<StringRef, const Decl *> names;
  uint64_t end = 0;
  uint32_t alignment = 1;
  for (ValueDecl *member : decl.members) {
    checkAttributes(member->attributes,
                    {"align", "size", "builtin", "location", "interpolate",
                     "invariant", "blend_src"},
                    "a member");
    if (auto [first, isNew] = names.try_emplace(member->name, member); !isNew)
      diags.error(member->loc, "redeclaration of " + quote(member->name))
          .note(first->second->loc, "the first declaration is here");
    const Type *type = member->type = resolveType(*member->typeExpr);
    if (!type)
      continue;
    if (type->kind == Type::Opaque)
      return type;
    if (!type->isPlain() ||
        (type->hasRuntimeArray && type->kind == Type::Struct))
      return fail(member->typeExpr->loc, "a struct cannot hold " + quote(type));
    if (type->hasRuntimeArray && member != decl.members.back())
      return fail(member->loc,
                  "only the last member can be a runtime-sized array");

    uint64_t size = type->size;
    uint32_t align = type->alignment;
    if (const Attribute *attribute =
            findAttribute(member->attributes, "align")) {
      align = resolveAttributeValue(*attribute, 1, 1 << 30).value_or(align);
      if (!llvm::isPowerOf2_32(align) || align < type->alignment)
        return fail(attribute->loc, "the alignment of " + quote(type) +
                                        " must be a power of two, at least " +
                                        Twine(type->alignment));
    }
    if (const Attribute *attribute =
            findAttribute(member->attributes, "size")) {
      if (type->hasRuntimeArray)
        return fail(attribute->loc, "a runtime-sized array takes no '@size'");
      size = resolveAttributeValue(*attribute, size, UINT32_MAX).value_or(size);
    }
    members.push_back({member->name, type, llvm::alignTo(end, align)});
    end = members.back().offset + size;
    alignment = std::max(alignment, align);
  }
  if (members.size() != decl.members.size())
    return nullptr;

  return checkLimits(types.structure(decl, members, end, alignment), decl.loc);
}

const Type *Resolver::checkLimits(const Type *type, SMLoc loc) {
  if (type->nesting > limits::typeNesting)
    return fail(loc, "this type is nested deeper than the limit of " +
                         Twine(limits::typeNesting) + " levels");
  if (type->size > limits::typeBytes)
    return fail(loc, "this type is larger than the limit of " +
                         Twine(limits::typeBytes) + " bytes");
  return type;
}

bool Resolver::checkValueSize(const Type *type, SMLoc loc) {
  uint64_t size = types.concrete(type)->size;
  if (size <= limits::valueBytes)
    return true;
  fail(loc,
       quote(type) + " takes " + Twine(size) +
           " bytes, but one invocation's values and variables are limited to " +
           Twine(limits::valueBytes) + " each; use a storage buffer");
  return false;
}

bool Resolver::checkStorable(const Type *type, AddressSpace space,
                             AccessMode access, SMLoc loc) {
  auto refuse = [&](const Twine &why) {
    fail(loc, "a " + quote(spelling(space)) + " variable cannot hold " +
                  quote(type) + why);
    return false;
  };
  bool isBuffer = space >= AddressSpace::Uniform;
  if (!type->isPlain() &&
      (type->kind != Type::Buffer || space <= AddressSpace::Private ||
       space == AddressSpace::PushConstant))
    return refuse("");
  if (type->hasRuntimeArray && space != AddressSpace::Storage)
    return refuse(type->kind == Type::Buffer
                      ? ": only in 'storage' may it lack a size"
                      : ": runtime-sized arrays belong in 'storage'");
  if (type->hasAtomic && space != AddressSpace::Storage &&
      space != AddressSpace::Workgroup)
    return refuse(": atomics belong in 'storage' or 'workgroup'");
  if (type->hasBool && isBuffer)
    return refuse(
        ": a 'bool' has no layout that a host could share; use 'u32'");
  if (space == AddressSpace::Workgroup && type->size > limits::workgroupBytes)
    return refuse(": it is larger than the limit of " +
                  Twine(limits::workgroupBytes) + " bytes");
  if (type->hasAtomic && access == AccessMode::Read)
    diags.lenient(loc, "a buffer that holds atomics must be 'read_write'");
  if (space == AddressSpace::Uniform &&
      !extensionsSeen.contains("uniform_buffer_standard_layout"))
    checkUniformLayout(type, loc);
  return space > AddressSpace::Private || checkValueSize(type, loc);
}

/// The extra rules change no offset: they only forbid some layouts.
void Resolver::checkUniformLayout(const Type *type, SMLoc loc) {
  constexpr uint64_t unit = 16;
  auto isAggregate = [](const Type *part) {
    return part->kind == Type::Array || part->kind == Type::Struct;
  };
  if (!isAggregate(type) || !uniformLayoutsSeen.insert(type).second)
    return;
  if (type->kind == Type::Array) {
    if (type->stride() % unit)
      diags.lenient(loc, "in a uniform buffer the stride of " + quote(type) +
                             " must be a multiple of 16, but it is " +
                             Twine(type->stride()));
    return checkUniformLayout(type->element, loc);
  }
  uint64_t earliest = 0;
  for (const Member &member : type->members) {
    if (member.offset < earliest ||
        (isAggregate(member.type) && member.offset % unit))
      diags.lenient(loc, "in a uniform buffer the member " +
                             quote(member.name) + " of " + quote(type) +
                             " needs '@align(16)'; it lies at byte " +
                             Twine(member.offset));
    if (member.type->kind == Type::Struct)
      earliest = member.offset + llvm::alignTo(member.type->size, unit);
    checkUniformLayout(member.type, loc);
  }
}

} // namespace coral::wgsl
