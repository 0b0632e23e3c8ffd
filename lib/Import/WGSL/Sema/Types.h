//===- Types.h - WGSL's types and their memory layout ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_SEMA_TYPES_H
#define CORAL_LIB_IMPORT_WGSL_SEMA_TYPES_H

#include "Syntax/AST.h"

#include <map>

namespace coral::wgsl {

enum class AddressSpace : uint8_t {
  Function,
  Private,
  Workgroup,
  Uniform,
  Storage,
  PushConstant,
  /// Where textures and samplers live.
  Handle,
};
enum class AccessMode : uint8_t { Read, Write, ReadWrite };

StringRef spelling(AddressSpace space);
StringRef spelling(AccessMode mode);
AccessMode defaultAccess(AddressSpace space);

struct Member {
  StringRef name;
  const Type *type;
  uint64_t offset;
};

/// Types are unique, so pointers to them compare as they do.
struct Type {
  /// The numbers stand in the order in which an abstract one prefers them.
  enum Kind : uint8_t {
    AbstractInt,
    I32,
    U32,
    I64,
    U64,
    AbstractFloat,
    F32,
    F16,
    F64,
    Bool,
    Vector,
    Matrix,
    Array,
    Struct,
    Atomic,
    /// Untyped bytes, which only views reach.
    Buffer,
    Pointer,
    /// A texture or its like, which can be declared but not used.
    Opaque,
    /// What a function without a result returns.
    Void,
  };
  /// Which built-in function returns this struct, if any.
  enum class Origin : uint8_t { Source, Frexp, Modf, CompareExchange };

  Kind kind = Void;
  Origin origin = Origin::Source;
  AddressSpace space = AddressSpace::Function;
  AccessMode access = AccessMode::ReadWrite;
  /// A matrix's column, a pointer's target, the argument that a built-in's
  /// struct stems from, and so on.
  const Type *element = nullptr;
  /// Of components, columns, elements or members; 0 for a runtime-sized array.
  /// A buffer counts its bytes likewise.
  uint32_t count = 0;
  /// Of a struct, or what an opaque type is.
  StringRef name;
  ArrayRef<Member> members;
  /// Of a struct from the source.
  const StructDecl *decl = nullptr;

  /// A runtime-sized array counts with one element.
  uint64_t size = 0;
  uint32_t alignment = 1;
  uint32_t nesting = 0;
  uint64_t scalarCount = 0;
  /// Roughly the operations that a copy of a value takes.
  uint64_t copyCost = 1;
  /// The type of all its scalars, if they have one.
  const Type *scalar = nullptr;
  bool hasAbstract = false;
  bool hasAtomic = false;
  bool hasBool = false;
  bool hasRuntimeArray = false;

  bool isScalar() const { return kind <= Bool; }
  bool isNumber() const { return kind < Bool; }
  bool isInteger() const { return kind <= U64; }
  bool isUnsigned() const { return kind == U32 || kind == U64; }
  bool isFloat() const { return kind >= AbstractFloat && kind <= F64; }
  bool isScalarOrVector() const { return kind <= Vector; }
  bool isComposite() const { return kind >= Vector && kind <= Struct; }
  /// Whether it can lie in memory.
  bool isPlain() const { return kind <= Atomic; }
  /// Whether there are values of it to copy around.
  bool isConstructible() const {
    return isPlain() && !hasAtomic && !hasRuntimeArray;
  }
  bool isWritable() const { return access != AccessMode::Read; }

  unsigned bitWidth() const { return kind == Bool ? 1 : 8 * size; }
  /// Of a vector, or 1 for a scalar.
  uint32_t width() const { return kind == Vector ? count : 1; }
  uint64_t stride() const {
    return llvm::alignTo(element->size, element->alignment);
  }
  const Type *child(uint32_t i) const {
    return kind == Struct ? members[i].type : element;
  }
  uint64_t offsetOf(uint32_t i) const {
    return kind == Struct ? members[i].offset : i * stride();
  }
  /// The runtime-sized array that this type is or ends in, and its offset.
  std::pair<const Type *, uint64_t> runtimeArray() const {
    if (kind == Struct)
      return {members.back().type, members.back().offset};
    return {this, 0};
  }
  /// Unlike `size`, this leaves out any padding after a runtime-sized array.
  uint64_t leastViewBytes() const {
    auto [array, offset] = runtimeArray();
    return hasRuntimeArray ? offset + array->size : size;
  }

  std::string str() const;
};

inline std::string quote(const Type *type) { return quote(type->str()); }

/// Whether a value of type `from` may stand where a `to` is wanted.
bool convertsTo(const Type *from, const Type *to);
/// The one of the two types that the other converts to, or null.
const Type *commonType(const Type *a, const Type *b);

/// Makes and owns types. Callers check that the parts fit together.
class Types {
public:
  explicit Types(Arena &arena);

  /// A scalar type, or Void.
  const Type *get(Type::Kind kind) const { return basic[kind]; }
  /// A width of 1 gives the scalar itself.
  const Type *vector(const Type *scalar, uint32_t width);
  const Type *matrix(const Type *scalar, uint32_t columns, uint32_t rows);
  const Type *array(const Type *element, uint32_t count);
  const Type *atomic(const Type *scalar);
  const Type *buffer(uint32_t bytes);
  const Type *pointer(const Type *target, AddressSpace space,
                      AccessMode access);
  /// Each call makes a new type, as in the next.
  const Type *opaque(StringRef feature);
  const Type *structure(const StructDecl &decl, ArrayRef<Member> members,
                        uint64_t size, uint32_t alignment);
  const Type *builtinResult(Type::Origin origin, const Type *argument);

  /// The type of the same shape with other scalars.
  const Type *withScalar(const Type *type, const Type *scalar);
  /// What an abstract value becomes where nothing asks for a type.
  const Type *concrete(const Type *type);

private:
  const Type *sequence(Type::Kind kind, const Type *element, uint32_t count);

  Arena &arena;
  std::array<const Type *, Type::Void + 1> basic{};
  std::map<std::tuple<Type::Kind, const Type *, uint32_t>, const Type *> unique;
};

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SEMA_TYPES_H
