//===- Types.cpp - WGSL's types and their memory layout -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sema/Types.h"

namespace coral::wgsl {

StringRef spelling(AddressSpace space) {
  static constexpr StringRef spellings[] = {
      "function", "private",       "workgroup", "uniform",
      "storage",  "push_constant", "handle"};
  return spellings[static_cast<int>(space)];
}

StringRef spelling(AccessMode mode) {
  static constexpr StringRef spellings[] = {"read", "write", "read_write"};
  return spellings[static_cast<int>(mode)];
}

AccessMode defaultAccess(AddressSpace space) {
  return space <= AddressSpace::Workgroup ? AccessMode::ReadWrite
                                          : AccessMode::Read;
}

std::string Type::str() const {
  switch (kind) {
  case Vector:
    return "vec" + std::to_string(count) + "<" + element->str() + ">";
  case Matrix:
    return "mat" + std::to_string(count) + "x" +
           std::to_string(element->count) + "<" + scalar->str() + ">";
  case Array:
    return "array<" + element->str() +
           (count ? ", " + std::to_string(count) : "") + ">";
  case Atomic:
    return "atomic<" + element->str() + ">";
  case Buffer:
    return count ? "buffer<" + std::to_string(count) + ">" : "buffer";
  case Pointer:
    return "ptr<" + spelling(space).str() + ", " + element->str() +
           (space == AddressSpace::Storage ? ", " + spelling(access).str()
                                           : "") +
           ">";
  default:
    return name.str() + (element ? "<" + element->str() + ">" : "");
  }
}

bool convertsTo(const Type *from, const Type *to) {
  if (from == to)
    return true;
  if (from->kind == Type::AbstractInt)
    return to->isNumber();
  if (from->kind == Type::AbstractFloat)
    return to->isFloat();
  return from->hasAbstract && from->kind == to->kind &&
         from->count == to->count && from->origin == to->origin &&
         convertsTo(from->element, to->element);
}

const Type *commonType(const Type *a, const Type *b) {
  return convertsTo(a, b) ? b : convertsTo(b, a) ? a : nullptr;
}

Types::Types(Arena &arena) : arena(arena) {
  static constexpr std::tuple<Type::Kind, StringRef, unsigned> scalars[] = {
      {Type::AbstractInt, "abstract-int", 8},
      {Type::I32, "i32", 4},
      {Type::U32, "u32", 4},
      {Type::I64, "i64", 8},
      {Type::U64, "u64", 8},
      {Type::AbstractFloat, "abstract-float", 8},
      {Type::F32, "f32", 4},
      {Type::F16, "f16", 2},
      {Type::F64, "f64", 8},
      {Type::Bool, "bool", 4}};
  for (auto [kind, name, size] : scalars) {
    Type *type = arena.make(Type{.kind = kind,
                                 .name = name,
                                 .size = size,
                                 .alignment = size,
                                 .scalarCount = 1});
    type->scalar = type;
    type->hasAbstract =
        kind == Type::AbstractInt || kind == Type::AbstractFloat;
    type->hasBool = kind == Type::Bool;
    basic[kind] = type;
  }
  basic[Type::Void] = arena.make(Type{.kind = Type::Void, .name = "no value"});
}

static void inheritTraits(Type &whole, const Type &part) {
  whole.nesting = std::max(whole.nesting, part.nesting + 1);
  whole.hasAbstract |= part.hasAbstract;
  whole.hasAtomic |= part.hasAtomic;
  whole.hasBool |= part.hasBool;
  whole.hasRuntimeArray |= part.hasRuntimeArray;
}

const Type *Types::sequence(Type::Kind kind, const Type *element,
                            uint32_t count) {
  const Type *&known = unique[{kind, element, count}];
  if (known)
    return known;
  // A long array is copied by a loop.
  constexpr uint64_t loopCost = 64;
  uint64_t least = std::max(count, 1u);
  Type type{.kind = kind, .element = element, .count = count};
  inheritTraits(type, *element);
  type.size = llvm::SaturatingMultiply(least, type.stride());
  type.alignment =
      kind == Type::Vector ? llvm::PowerOf2Ceil(type.size) : element->alignment;
  type.scalarCount = llvm::SaturatingMultiply(least, element->scalarCount);
  type.copyCost = std::min(type.scalarCount, element->copyCost + loopCost);
  type.scalar = element->scalar;
  type.hasAtomic |= kind == Type::Atomic;
  type.hasRuntimeArray |= count == 0;
  return known = arena.make(type);
}

const Type *Types::vector(const Type *scalar, uint32_t width) {
  return width == 1 ? scalar : sequence(Type::Vector, scalar, width);
}

const Type *Types::matrix(const Type *scalar, uint32_t columns, uint32_t rows) {
  return sequence(Type::Matrix, vector(scalar, rows), columns);
}

const Type *Types::array(const Type *element, uint32_t count) {
  return sequence(Type::Array, element, count);
}

const Type *Types::atomic(const Type *scalar) {
  return sequence(Type::Atomic, scalar, 1);
}

const Type *Types::buffer(uint32_t bytes) {
  const Type *&known = unique[{Type::Buffer, nullptr, bytes}];
  if (!known)
    known = arena.make(Type{.kind = Type::Buffer,
                            .count = bytes,
                            .size = bytes ? bytes : 4,
                            .alignment = 16,
                            .hasRuntimeArray = bytes == 0});
  return known;
}

const Type *Types::pointer(const Type *target, AddressSpace space,
                           AccessMode access) {
  uint32_t key =
      static_cast<uint32_t>(space) << 8 | static_cast<uint32_t>(access);
  const Type *&known = unique[{Type::Pointer, target, key}];
  if (!known)
    known = arena.make(Type{.kind = Type::Pointer,
                            .space = space,
                            .access = access,
                            .element = target,
                            .scalarCount = 1});
  return known;
}

const Type *Types::opaque(StringRef feature) {
  return arena.make(Type{.kind = Type::Opaque, .name = feature});
}

static Type makeStruct(StringRef name, ArrayRef<Member> members, uint64_t size,
                       uint32_t alignment) {
  Type type{.kind = Type::Struct,
            .count = static_cast<uint32_t>(members.size()),
            .name = name,
            .members = members,
            .size = llvm::alignTo(size, alignment),
            .alignment = alignment,
            .copyCost = 0,
            .scalar = members.front().type->scalar};
  for (const Member &member : members) {
    inheritTraits(type, *member.type);
    type.scalarCount += member.type->scalarCount;
    type.copyCost += member.type->copyCost;
    if (member.type->scalar != type.scalar)
      type.scalar = nullptr;
  }
  return type;
}

const Type *Types::structure(const StructDecl &decl, ArrayRef<Member> members,
                             uint64_t size, uint32_t alignment) {
  Type type = makeStruct(decl.name, arena.copy(members), size, alignment);
  type.decl = &decl;
  return arena.make(type);
}

const Type *Types::builtinResult(Type::Origin origin, const Type *argument) {
  const Type *&known =
      unique[{Type::Struct, argument, static_cast<uint32_t>(origin)}];
  if (known)
    return known;
  StringRef name = "__modf_result";
  std::array<Member, 2> members{{{"fract", argument}, {"whole", argument}}};
  if (origin == Type::Origin::Frexp) {
    name = "__frexp_result";
    const Type *exponent =
        get(argument->hasAbstract ? Type::AbstractInt : Type::I32);
    members[1] = {"exp", withScalar(argument, exponent)};
  } else if (origin == Type::Origin::CompareExchange) {
    name = "__atomic_compare_exchange_result";
    members = {{{"old_value", argument}, {"exchanged", get(Type::Bool)}}};
  }
  const Type *second = members[1].type;
  members[1].offset = llvm::alignTo(argument->size, second->alignment);
  Type type =
      makeStruct(name, arena.copy(members), members[1].offset + second->size,
                 std::max(argument->alignment, second->alignment));
  type.origin = origin;
  type.element = argument;
  return known = arena.make(type);
}

const Type *Types::withScalar(const Type *type, const Type *scalar) {
  if (type->isScalar())
    return scalar;
  const Type *element = withScalar(type->element, scalar);
  return type->kind == Type::Struct
             ? builtinResult(type->origin, element)
             : sequence(type->kind, element, type->count);
}

const Type *Types::concrete(const Type *type) {
  if (!type->hasAbstract)
    return type;
  return withScalar(
      type,
      get(type->scalar == get(Type::AbstractInt) ? Type::I32 : Type::F32));
}

} // namespace coral::wgsl
