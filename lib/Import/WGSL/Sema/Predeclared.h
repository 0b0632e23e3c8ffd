//===- Predeclared.h - Names that need no declaration ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_WGSL_SEMA_PREDECLARED_H
#define CORAL_LIB_IMPORT_WGSL_SEMA_PREDECLARED_H

#include "Sema/Types.h"

namespace coral::wgsl {

/// What a predeclared type name such as `f32`, `vec3`, `mat2x2f` or `array`
/// says by itself.
struct TypeName {
  Type::Kind kind;
  /// Of a vector or a matrix.
  uint32_t count = 0;
  uint32_t rows = 0;
  /// Given by the suffix of `vec3f` and its kin.
  std::optional<Type::Kind> scalar;
};

std::optional<TypeName> findTypeName(StringRef name);
std::optional<AddressSpace> findAddressSpace(StringRef name);
std::optional<AccessMode> findAccessMode(StringRef name);

/// If `name` is a type or a function of a feature that Coral refuses, that
/// feature in the plural; else empty.
StringRef findUnsupportedFeature(StringRef name);

bool isPredeclared(StringRef name);
/// Offers the names of types to a speller.
void considerTypeNames(Speller &speller);
/// "; WGSL calls it 'x'" for a name from C, GLSL or HLSL, or nothing.
std::string hintAtForeignName(StringRef name);

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SEMA_PREDECLARED_H
