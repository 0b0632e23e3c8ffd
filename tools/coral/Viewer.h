//===- Viewer.h - A report in the terminal, to browse ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TOOLS_CORAL_VIEWER_H
#define CORAL_TOOLS_CORAL_VIEWER_H

#include "coral/Explain/Report.h"
#include "coral/Support/Result.h"

namespace coral::tools {

/// Returns when the user quits. Standard input and output must be a terminal.
Status browse(const explain::Report &report, bool colour);

} // namespace coral::tools

#endif // CORAL_TOOLS_CORAL_VIEWER_H
