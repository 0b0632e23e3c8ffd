//===- Analyses.h - Checks on a module that has resolved ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// naga makes neither check, and Coral gives such programs a meaning, so both
// report through Diagnostics::lenient. Code generation relies on neither.

#ifndef CORAL_LIB_IMPORT_WGSL_SEMA_ANALYSES_H
#define CORAL_LIB_IMPORT_WGSL_SEMA_ANALYSES_H

#include "Sema/Builtins.h"

namespace coral::wgsl {

/// The specification's alias analysis: a call must not reach one variable by
/// two names if it writes through either.
void checkAliases(const Module &module, Diagnostics &diags);

/// The specification's uniformity analysis, for barriers and for subgroup
/// operations.
void checkUniformity(const Module &module, Diagnostics &diags);

/// Whether any function calls a built-in of the given class, which must be
/// Barrier or Subgroup.
bool callsAny(const Module &module, BuiltinClass kind);

} // namespace coral::wgsl

#endif // CORAL_LIB_IMPORT_WGSL_SEMA_ANALYSES_H
