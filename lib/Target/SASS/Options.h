//===- Options.h - The back end's switches --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_TARGET_SASS_OPTIONS_H
#define CORAL_LIB_TARGET_SASS_OPTIONS_H

#include "coral/Target/Target.h"

#include "llvm/ADT/StringSet.h"

namespace coral::sass {

/// docs/debugging.md describes each.
struct Options {
  static Result<Options> parse(const TargetOptions &target);

  bool runs(llvm::StringRef pass) const { return !disabled.contains(pass); }

  /// The most registers that a kernel may declare; zero for no limit.
  unsigned maxRegisters = 0;
  /// The registers to schedule for, in place of the back end's own choice.
  unsigned registerBudget = 0;
  bool fullWaits = false;
  bool lineTable = true;
  bool verifyEach = false;
  llvm::StringSet<> disabled, printAfter;
};

} // namespace coral::sass

#endif // CORAL_LIB_TARGET_SASS_OPTIONS_H
