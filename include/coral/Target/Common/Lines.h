//===- Lines.h - Source lines without other debug data --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TARGET_COMMON_LINES_H
#define CORAL_TARGET_COMMON_LINES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Module.h"

namespace coral {

/// Line zero is no position.
struct SourcePosition {
  llvm::StringRef file;
  unsigned line = 0;
};

/// Replaces all debug information by one position for each instruction. The
/// result is valid whatever passes have moved code between functions.
void setLines(llvm::Module &module,
              llvm::function_ref<SourcePosition(llvm::Instruction &)> locate);

/// Drops all debug information, or with the switch `line-table` all but lines.
void reduceDebugInfo(llvm::Module &module,
                     llvm::ArrayRef<std::string> switches);

} // namespace coral

#endif // CORAL_TARGET_COMMON_LINES_H
