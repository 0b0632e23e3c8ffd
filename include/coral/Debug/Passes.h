//===- Passes.h - Printing and sanitizing, in the waist -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_DEBUG_PASSES_H
#define CORAL_DEBUG_PASSES_H

#include "coral/Support/Result.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace coral::debug {

/// Makes the calls that print, or that report a failed assertion, write to the
/// log. They must all stand in kernels. A module without any stays as it is.
Status lowerPrints(llvm::Module &module);

struct SanitizeOptions {
  /// A shader checks its own indices, and cannot write what it declares as
  /// read-only.
  bool isShader = false;
  /// False for a language that zeroes all variables.
  bool hasUnwrittenMemory = true;
  /// The source line of a place with a caret under it, or nothing.
  llvm::function_ref<std::string(llvm::StringRef file, unsigned line,
                                 unsigned column)>
      getExcerpt;
};

/// Makes the kernels report each of coral/Debug/Events.h to a function of the
/// host. The module must not be optimised yet, and then only suits `cpu`.
Status sanitize(llvm::Module &module, const SanitizeOptions &options);

} // namespace coral::debug

#endif // CORAL_DEBUG_PASSES_H
