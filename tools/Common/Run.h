//===- Run.h - The command that runs a kernel -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_RUN_H
#define CORAL_TOOLS_COMMON_RUN_H

#include "Program.h"
#include "RunOptions.h"

namespace coral::tools {

/// Does all that the options ask for. `tool` starts the messages.
Status runProgram(std::string_view tool, const Program &program,
                  const RunOptions &options);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_RUN_H
