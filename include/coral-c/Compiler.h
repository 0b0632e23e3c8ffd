//===- Compiler.h - The C interface of the compiler -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Link libcoral.so, which keeps its LLVM to itself.

#ifndef CORAL_C_COMPILER_H
#define CORAL_C_COMPILER_H

#include "coral-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Compiles source for the device and loads it. `name` is for diagnostics, and
/// its extension gives the language. `options` is null, or a null-terminated
/// list of the source and code options of `coral compile`, such as
/// {"--fma=separate", "--override", "n=4", NULL}. An error's message holds the
/// diagnostics; warnings alone are not reported. Any thread may call it.
CoralError *coralModuleCompile(CoralDevice *device, const char *name,
                               const void *source, size_t bytes,
                               const char *const *options,
                               CoralModule **module);

#ifdef __cplusplus
}
#endif

#endif // CORAL_C_COMPILER_H
