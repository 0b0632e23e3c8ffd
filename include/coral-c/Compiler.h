//===- Compiler.h - The C interface of the compiler -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Link libcoral.so, which keeps its LLVM to itself. Any thread may call these.

#ifndef CORAL_C_COMPILER_H
#define CORAL_C_COMPILER_H

#include "coral-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTNEXTLINE(modernize-use-using): this is C.
typedef struct CoralCompilation CoralCompilation;

/// Such as "0.1.0".
const char *coralCompilerVersion(void);

/// Compiles source for `target`, or finds the result in the cache. It needs no
/// device. `name` is for diagnostics, and its extension gives the language.
/// Several targets, as in "sm_70,sm_86,cpu", give a bundle, from which
/// coralModuleLoad takes the binary that suits its device.
///
/// `options` is null, or a null-terminated list such as {"--fma=separate",
/// "--override", "n=4", NULL}: the source and code options of `coral compile`,
/// its `--entry` and `--emit`, and `--no-cache`. An error's message holds the
/// diagnostics.
CoralError *coralCompile(const char *target, const char *name,
                         const void *source, size_t bytes,
                         const char *const *options,
                         CoralCompilation **compilation);

/// Wraps a binary that was compiled earlier, to ask for its reflection.
CoralError *coralCompilationFromBinary(const void *binary, size_t bytes,
                                       CoralCompilation **compilation);

/// The binary, or the text of `--emit`. Like the strings below, it lasts as
/// long as the compilation.
const void *coralCompilationData(const CoralCompilation *compilation);
size_t coralCompilationSize(const CoralCompilation *compilation);
/// Ready to print, or empty.
const char *coralCompilationWarnings(const CoralCompilation *compilation);
/// The JSON that `coral compile --reflect` writes.
const char *coralCompilationReflection(const CoralCompilation *compilation);
int coralCompilationWasCached(const CoralCompilation *compilation);
void coralCompilationRelease(CoralCompilation *compilation);

/// coralCompile for the device's target, and then coralModuleLoad. Warnings
/// alone are not reported.
CoralError *coralModuleCompile(CoralDevice *device, const char *name,
                               const void *source, size_t bytes,
                               const char *const *options,
                               CoralModule **module);

#ifdef __cplusplus
}
#endif

#endif // CORAL_C_COMPILER_H
