//===- Outline.h - Where the kernels of a PTX text are --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SHIM_DRIVER_OUTLINE_H
#define CORAL_RUNTIME_SHIM_DRIVER_OUTLINE_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace coral::shim {

struct KernelText {
  std::string name;
  /// From `.maxntid`, or zero.
  uint64_t maxThreads = 0;
  /// The definition, from its linkage to its last brace.
  size_t begin = 0, end = 0;
};

struct ManagedVariable {
  std::string name;
  /// Its `.attribute(.managed)`.
  size_t begin = 0, end = 0;
};

struct Outline {
  /// From `.target`.
  unsigned sm = 0;
  std::vector<KernelText> kernels;
  /// Some initialiser names a variable or a function.
  bool holdsAddresses = false;
  std::vector<ManagedVariable> managed;
};

/// It checks nothing: that is for the compiler.
Outline outlinePTX(std::string_view text);

} // namespace coral::shim

#endif // CORAL_RUNTIME_SHIM_DRIVER_OUTLINE_H
