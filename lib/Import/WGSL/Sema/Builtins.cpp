//===- Builtins.cpp - Overload resolution ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An overload has at most one free scalar type and one free shape. Matching
// binds both from the arguments, builds the parameter types, and then asks only
// whether each argument converts to its parameter.

#include "Sema/Builtins.h"

#include "llvm/ADT/StringExtras.h"

namespace coral::wgsl {
namespace {

/// A set of scalar kinds.
using Domain = uint16_t;

template <typename... Kinds>
constexpr Domain domainOf(Kinds... kinds) {
  return ((1 << kinds) | ...);
}

constexpr Domain onlyBool = domainOf(Type::Bool);
constexpr Domain onlyI32 = domainOf(Type::I32);
constexpr Domain onlyU32 = domainOf(Type::U32);
constexpr Domain onlyF32 = domainOf(Type::F32);
constexpr Domain abstracts = domainOf(Type::AbstractInt, Type::AbstractFloat);
constexpr Domain integers =
    domainOf(Type::I32, Type::U32, Type::I64, Type::U64);
constexpr Domain floats =
    domainOf(Type::AbstractFloat, Type::F16, Type::F32, Type::F64);
constexpr Domain signedNumbers =
    floats | domainOf(Type::AbstractInt, Type::I32, Type::I64);
constexpr Domain numbers = signedNumbers | integers;
constexpr Domain scalars = numbers | onlyBool;

enum Pattern : uint8_t {
  none,
  // Those that bind the scalar type.
  s,
  t,
  v,
  v2,
  v3,
  v4,
  matrix,
  squareMatrix,
  atomicPointer,
  // The shape of `t` with other scalars.
  boolLike,
  i32Like,
  boolean,
  i32,
  u32,
  // A pointer, and what it points to.
  runtimeArrayPointer,
  workgroupPointer,
  atomicPairPointer,
  bufferPointer,
  target,
  /// Stands for the pointer that the template list describes.
  view,
  transposed,
  frexpResult,
  modfResult,
  exchangeResult,
};

constexpr StringRef patternNames[] = {"",
                                      "S",
                                      "T",
                                      "vecN<S>",
                                      "vec2<S>",
                                      "vec3<S>",
                                      "vec4<S>",
                                      "matCxR<S>",
                                      "matNxN<S>",
                                      "ptr<AS, atomic<S>, read_write>",
                                      "vecN<bool>",
                                      "i32 or vecN<i32>",
                                      "bool",
                                      "i32",
                                      "u32",
                                      "ptr<storage, array<E>, AM>",
                                      "ptr<workgroup, E>",
                                      "ptr<AS, atomic<vec2<u32>>, read_write>",
                                      "ptr<AS, buffer, AM>",
                                      "E",
                                      "ptr<AS, E, AM>",
                                      "matRxC<S>",
                                      "__frexp_result<T>",
                                      "__modf_result<T>",
                                      "__atomic_compare_exchange_result<S>"};

struct Overload {
  /// False if it continues the function of the row above.
  bool isFirst;
  Domain domain;
  Pattern result;
  Pattern padded[4];

  ArrayRef<Pattern> params() const {
    return ArrayRef(padded).take_until([](Pattern p) { return p == none; });
  }
};

constexpr Overload overloads[] = {
#define BUILTIN(Id, name, Class, domain, result, ...)                          \
  {true, domain, result, {__VA_ARGS__}},
#define OVERLOAD(domain, result, ...) {false, domain, result, {__VA_ARGS__}},
#include "Sema/Builtins.def"
};

constexpr StringRef names[] = {
#define BUILTIN(Id, name, ...) name,
#include "Sema/Builtins.def"
};

constexpr BuiltinClass classes[] = {
#define BUILTIN(Id, name, Class, ...) BuiltinClass::Class,
#include "Sema/Builtins.def"
};

ArrayRef<Overload> overloadsOf(Builtin builtin) {
  static constexpr auto starts = [] {
    std::array<size_t, std::size(names) + 1> starts{};
    for (size_t row = 0, next = 0; row < std::size(overloads); ++row)
      if (overloads[row].isFirst)
        starts[next++] = row;
    starts.back() = std::size(overloads);
    return starts;
  }();
  auto index = static_cast<size_t>(builtin);
  return {overloads + starts[index], overloads + starts[index + 1]};
}

class Matcher {
public:
  explicit Matcher(Types &types) : types(types) {}

  std::optional<Signature> match(const Overload &overload,
                                 ArrayRef<const Type *> args, bool isConstant) {
    if (args.size() != overload.params().size())
      return std::nullopt;
    for (auto [pattern, arg] : llvm::zip(overload.params(), args))
      if (!bind(pattern, arg))
        return std::nullopt;
    if (!chooseScalar(isConstant ? overload.domain
                                 : overload.domain & ~abstracts))
      return std::nullopt;

    Signature signature{{}, instantiate(overload.result)};
    for (auto [pattern, arg] : llvm::zip(overload.params(), args))
      if (!convertsTo(arg, signature.params.emplace_back(instantiate(pattern))))
        return std::nullopt;
    return signature;
  }

private:
  static bool hasForm(Pattern pattern, const Type *arg) {
    const Type *pointee = arg->kind == Type::Pointer ? arg->element : nullptr;
    switch (pattern) {
    case v:
      return arg->kind == Type::Vector;
    case matrix:
      return arg->kind == Type::Matrix;
    case squareMatrix:
      return arg->kind == Type::Matrix && arg->count == arg->element->count;
    case atomicPointer:
    case atomicPairPointer:
      return pointee && pointee->kind == Type::Atomic &&
             pointee->element->isScalar() == (pattern == atomicPointer);
    case bufferPointer:
      return pointee && pointee->kind == Type::Buffer;
    case runtimeArrayPointer:
      return pointee && pointee->kind == Type::Array && pointee->count == 0;
    case workgroupPointer:
      return pointee && arg->space == AddressSpace::Workgroup &&
             (pointee->isConstructible() || hasForm(atomicPointer, arg));
    default:
      return arg->isScalarOrVector();
    }
  }

  bool bind(Pattern pattern, const Type *arg) {
    if (!hasForm(pattern, arg))
      return false;
    if (!first)
      first = arg;
    if (pattern > atomicPointer)
      return true;
    const Type *found =
        pattern == atomicPointer ? arg->element->scalar : arg->scalar;
    scalar = scalar ? commonType(scalar, found) : found;
    return scalar != nullptr;
  }

  bool chooseScalar(Domain domain) {
    for (int kind = 0; kind <= Type::Bool; ++kind) {
      const Type *candidate = types.get(static_cast<Type::Kind>(kind));
      if ((domain >> kind & 1) && (!scalar || convertsTo(scalar, candidate))) {
        scalar = candidate;
        return true;
      }
    }
    return false;
  }

  const Type *instantiate(Pattern pattern) {
    switch (pattern) {
    case none:
      return types.get(Type::Void);
    case s:
      return scalar;
    case t:
    case v:
    case matrix:
    case squareMatrix:
      return types.withScalar(first, scalar);
    case v2:
    case v3:
    case v4:
      return types.vector(scalar, pattern - v2 + 2);
    case boolLike:
      return types.withScalar(first, types.get(Type::Bool));
    case i32Like:
      return types.withScalar(first, types.get(Type::I32));
    case boolean:
      return types.get(Type::Bool);
    case i32:
      return types.get(Type::I32);
    case u32:
      return types.get(Type::U32);
    case atomicPointer:
    case runtimeArrayPointer:
    case workgroupPointer:
    case atomicPairPointer:
    case bufferPointer:
    case view:
      return first;
    case target:
      return first->element->kind == Type::Atomic ? first->element->scalar
                                                  : first->element;
    case transposed:
      return types.matrix(scalar, first->element->count, first->count);
    case frexpResult:
      return types.builtinResult(Type::Origin::Frexp, instantiate(t));
    case modfResult:
      return types.builtinResult(Type::Origin::Modf, instantiate(t));
    case exchangeResult:
      return types.builtinResult(Type::Origin::CompareExchange, scalar);
    }
    llvm_unreachable("every pattern has a case");
  }

  Types &types;
  /// The first argument, which fixes the shape.
  const Type *first = nullptr;
  const Type *scalar = nullptr;
};

std::string describe(Domain domain) {
  Arena arena;
  Types types(arena);
  SmallVector<StringRef> kinds;
  for (int kind = 0; kind <= Type::Bool; ++kind)
    if ((domain & ~abstracts) >> kind & 1)
      kinds.push_back(types.get(static_cast<Type::Kind>(kind))->name);
  StringRef last = kinds.pop_back_val();
  return kinds.empty() ? last.str()
                       : llvm::join(kinds, ", ") + " or " + last.str();
}

} // namespace

StringRef spelling(Builtin builtin) { return names[static_cast<int>(builtin)]; }

BuiltinClass classOf(Builtin builtin) {
  return classes[static_cast<int>(builtin)];
}

ArrayRef<StringRef> builtinNames() { return names; }

std::optional<Builtin> findBuiltin(StringRef name) {
  const StringRef *found = llvm::find(names, name);
  if (found == std::end(names))
    return std::nullopt;
  return static_cast<Builtin>(found - names);
}

std::optional<Signature> matchOverload(Builtin builtin,
                                       ArrayRef<const Type *> args,
                                       bool isConstant, Types &types) {
  for (const Overload &overload : overloadsOf(builtin))
    if (auto signature = Matcher(types).match(overload, args, isConstant))
      return signature;
  return std::nullopt;
}

std::vector<std::string> describeOverloads(Builtin builtin) {
  std::vector<std::string> lines;
  for (const Overload &overload : overloadsOf(builtin)) {
    SmallVector<StringRef> params;
    for (Pattern pattern : overload.params())
      params.push_back(patternNames[pattern]);
    std::string line =
        spelling(builtin).str() + "(" + llvm::join(params, ", ") + ")";
    if (overload.result != none)
      line += " -> " + patternNames[overload.result].str();

    bool hasT = llvm::is_contained(overload.params(), t);
    auto hasS = [](Pattern pattern) {
      return pattern >= s && pattern <= atomicPointer;
    };
    if (hasS(overload.result) || llvm::any_of(overload.params(), hasS))
      line += std::string(", where ") +
              (hasT ? "T is S or vecN<S>, and " : "") + "S is " +
              describe(overload.domain);
    lines.push_back(std::move(line));
  }
  return lines;
}

ArrayRef<StringRef> builtinValueNames() {
  static constexpr StringRef valueNames[] = {
      "local_invocation_id",    "global_invocation_id",
      "workgroup_id",           "num_workgroups",
      "local_invocation_index", "subgroup_size",
      "subgroup_invocation_id", "subgroup_id",
      "num_subgroups",          "global_invocation_index",
      "workgroup_index"};
  return valueNames;
}

} // namespace coral::wgsl
