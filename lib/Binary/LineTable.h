//===- LineTable.h - DWARF line information for a cubin -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_BINARY_LINETABLE_H
#define CORAL_LIB_BINARY_LINETABLE_H

#include "coral/Binary/Cubin.h"

namespace coral::binary {

struct LineTable {
  /// The content of .debug_line.
  std::vector<uint8_t> bytes;
  /// For each kernel with lines, where its address goes.
  std::vector<std::optional<uint64_t>> addressOffsets;
};

LineTable buildLineTable(const Cubin &cubin);

} // namespace coral::binary

#endif // CORAL_LIB_BINARY_LINETABLE_H
