//===- Normalize.h - Other compilers' IR to the waist ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// See docs/llvm-ir.md.

#ifndef CORAL_IMPORT_LLVM_NORMALIZE_H
#define CORAL_IMPORT_LLVM_NORMALIZE_H

#include "coral/Support/Result.h"

#include <cstdint>

namespace llvm {
class Module;
} // namespace llvm

namespace coral {

struct NormalizeOptions {
  /// If a kernel has this name, the others are dropped unseen.
  std::string entry;
  /// What an invocation sets aside for each recursion, in bytes.
  uint32_t recursionStack = 4096;
};

/// Brings a valid module for `nvptx64` or `spir64` to the form that every back
/// end takes (docs/waist.md), but leaves its contractions open.
Status normalizeModule(llvm::Module &module, const NormalizeOptions &options);

} // namespace coral

#endif // CORAL_IMPORT_LLVM_NORMALIZE_H
