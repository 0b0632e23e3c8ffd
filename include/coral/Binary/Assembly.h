//===- Assembly.h - Whole cubins as text ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_BINARY_ASSEMBLY_H
#define CORAL_BINARY_ASSEMBLY_H

#include "coral/Binary/Cubin.h"

namespace coral::binary {

struct DisassemblyOptions {
  /// Print each instruction's stall count and scoreboards.
  bool control = true;
};

/// Text that `assemble` reads; docs/sass.md gives its form. Instructions and
/// labels are spelled as nvdisasm spells them.
std::string disassemble(const Cubin &cubin, DisassemblyOptions options = {});

/// `fileName` is for messages.
Result<Cubin> assemble(std::string_view text, std::string_view fileName);

} // namespace coral::binary

#endif // CORAL_BINARY_ASSEMBLY_H
