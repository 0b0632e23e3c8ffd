//===- Builtins.h - Built-in functions and values -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_SEMA_BUILTINS_H
#define CORAL_LIB_IMPORT_WGSL_SEMA_BUILTINS_H

#include "Sema/Types.h"

namespace coral::wgsl {

enum class Builtin : uint8_t {
#define BUILTIN(Id, ...) Id,
#include "Sema/Builtins.def"
};

enum class BuiltinClass : uint8_t {
  /// Usable in constant expressions.
  Pure,
  Query,
  Atomic,
  /// All invocations of the workgroup must call it together.
  Barrier,
  Subgroup,
  Debugging,
};

StringRef spelling(Builtin builtin);
BuiltinClass classOf(Builtin builtin);
std::optional<Builtin> findBuiltin(StringRef name);
ArrayRef<StringRef> builtinNames();

struct Signature {
  SmallVector<const Type *, 4> params;
  const Type *result;
};

/// Finds the overload for arguments of the given types. It works on abstract
/// numbers only if `isConstant`.
std::optional<Signature> matchOverload(Builtin builtin,
                                       ArrayRef<const Type *> args,
                                       bool isConstant, Types &types);
/// One line for each overload.
std::vector<std::string> describeOverloads(Builtin builtin);

/// The inputs of a compute shader. The first four are vec3<u32>, the rest u32.
enum class BuiltinValue : uint8_t {
  LocalInvocationId,
  GlobalInvocationId,
  WorkgroupId,
  NumWorkgroups,
  LocalInvocationIndex,
  SubgroupSize,
  SubgroupInvocationId,
  SubgroupId,
  NumSubgroups,
  GlobalInvocationIndex,
  WorkgroupIndex,
};

/// In the order of BuiltinValue.
ArrayRef<StringRef> builtinValueNames();

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SEMA_BUILTINS_H
