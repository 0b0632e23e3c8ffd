//===- Compiler.h - Compiling PTX in another process ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SHIM_DRIVER_COMPILER_H
#define CORAL_RUNTIME_SHIM_DRIVER_COMPILER_H

#include "Shim/Errors.h"
#include "coral/Support/Bytes.h"

namespace coral::shim {

struct Compiled {
  /// Success, InvalidPTX or NoCompiler.
  Code code = Success;
  OwnedBytes binary;
  /// Errors or warnings, ready to print.
  std::string diagnostics;
};

/// Runs `coral compile` with the cache. Diagnostics call the text `name`. If
/// `entry` is not empty, only that kernel is compiled.
Compiled compilePTX(std::string_view name, std::string_view text,
                    const std::string &target, const std::string &entry = "");

} // namespace coral::shim

#endif // CORAL_RUNTIME_SHIM_DRIVER_COMPILER_H
