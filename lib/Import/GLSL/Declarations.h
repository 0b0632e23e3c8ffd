//===- Declarations.h - The built-in functions that a shader gets ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_GLSL_DECLARATIONS_H
#define CORAL_LIB_IMPORT_GLSL_DECLARATIONS_H

#include "llvm/ADT/StringSet.h"

#include <string>

namespace coral::glsl {

/// The identifiers of a shader, after preprocessing.
struct Vocabulary {
  llvm::StringSet<> names;
  /// Those before a parenthesis, inside a function and at the top level.
  llvm::StringSet<> called;
  llvm::StringSet<> declared;
};

/// `declarations` without the prototypes that the shader cannot call. Adds the
/// names that it declares to `allNames`.
std::string pruneDeclarations(llvm::StringRef declarations,
                              const Vocabulary &vocabulary,
                              llvm::StringSet<> &allNames);

/// Prototypes of what Coral adds to GLSL: the transcendentals of doubles, and
/// the rest of the math library where the shader has no function of that name.
std::string declareExtensions(const Vocabulary &vocabulary);

} // namespace coral::glsl

#endif // CORAL_LIB_IMPORT_GLSL_DECLARATIONS_H
