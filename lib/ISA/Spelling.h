//===- Spelling.h - Names that the printer and the parser share -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_ISA_SPELLING_H
#define CORAL_LIB_ISA_SPELLING_H

#include "coral/ISA/Instruction.h"

namespace coral::isa {

/// Indexed by Swizzle.
constexpr std::string_view swizzleSuffixes[] = {
    "",    ".H0_H0", ".H1_H1", ".H1", ".B1", ".B2",
    ".B3", ".F32",   ".X4",    ".X8", ".X16"};

constexpr std::string_view getSuffix(Swizzle swizzle) {
  return swizzleSuffixes[unsigned(swizzle)];
}

} // namespace coral::isa

#endif // CORAL_LIB_ISA_SPELLING_H
