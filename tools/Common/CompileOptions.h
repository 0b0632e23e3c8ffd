//===- CompileOptions.h - The options that say how to compile -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_COMPILEOPTIONS_H
#define CORAL_TOOLS_COMMON_COMPILEOPTIONS_H

#include "CommandLine.h"

#include "coral/Compiler/Compiler.h"

namespace coral::tools {

/// The entry point and what to write.
void addOutputOptions(CommandLine &line, CompileOptions &options);

/// All but the target, the entry point and what to write.
void addCompileOptions(CommandLine &line, CompileOptions &options);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_COMPILEOPTIONS_H
