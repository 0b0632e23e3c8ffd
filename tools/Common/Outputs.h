//===- Outputs.h - Keeps a command from writing over its input ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_COMMON_OUTPUTS_H
#define CORAL_TOOLS_COMMON_OUTPUTS_H

#include "RunOptions.h"

namespace coral::tools {

/// Fails if one of the outputs is the file `input`, under any of its names.
Status checkOutputs(const std::string &input,
                    const std::vector<std::string> &outputs);

/// The same for all that a run writes. It may still replace a binding's source.
Status checkRunOutputs(const std::string &input, const RunOptions &options);

} // namespace coral::tools

#endif // CORAL_TOOLS_COMMON_OUTPUTS_H
