//===- Sandbox.h - What a worker may no longer do -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_SANDBOX_H
#define CORAL_LIB_SERVICE_SANDBOX_H

#include <string>

namespace coral::service {

/// Which of the kernel's means took effect.
struct Confinement {
  /// Landlock: no file outside the folder can be opened.
  bool ofFiles = false;
  /// seccomp: no program can be run, no socket made, and no other process
  /// traced.
  bool ofCalls = false;
};

/// Confines this thread, and those that it starts, for good. The compiler
/// refuses such requests by itself; this is for a fault in the compiler.
Confinement confineTo(const std::string &folder);

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_SANDBOX_H
