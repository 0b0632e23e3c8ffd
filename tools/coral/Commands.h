//===- Commands.h - The commands of coral ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_CORAL_COMMANDS_H
#define CORAL_TOOLS_CORAL_COMMANDS_H

#include "CommandLine.h"

namespace coral {
struct CompileOptions;
} // namespace coral

namespace coral::tools {

/// Each takes the words after its name.
Status compileCommand(Words words);
Status runCommand(Words words);
Status tuneCommand(Words words);
Status explainCommand(Words words);
Status diffCommand(Words words);
Status disassembleCommand(Words words);
Status doctorCommand(Words words);
Status serveCommand(Words words);
Status cacheCommand(Words words);
Status ptxasCommand(Words words);
Status execCommand(Words words);

/// The machine code that a file holds: a binary, assembled SASS, or a bundle's
/// member for the options' target. Empty if the file is source.
Result<std::vector<uint8_t>> readMachineCode(const std::string &path,
                                             std::span<const uint8_t> bytes,
                                             const CompileOptions &options);

} // namespace coral::tools

#endif // CORAL_TOOLS_CORAL_COMMANDS_H
