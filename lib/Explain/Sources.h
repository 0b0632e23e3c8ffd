//===- Sources.h - The files that a report refers to ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_EXPLAIN_SOURCES_H
#define CORAL_LIB_EXPLAIN_SOURCES_H

#include "coral/Explain/Report.h"

#include "llvm/ADT/StringMap.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace coral::explain {

class Sources {
public:
  /// Makes the input the first of `files`.
  Sources(std::vector<SourceFile> &files, llvm::StringRef name,
          llvm::StringRef bytes);

  /// Reads a file when it is first named.
  Place locate(llvm::StringRef file, unsigned line);
  /// Without a line of its own, that of a neighbour.
  Place locate(const llvm::Instruction &inst);
  Place locate(const llvm::Function &function);

private:
  std::vector<SourceFile> &files;
  llvm::StringMap<unsigned> indices;
};

} // namespace coral::explain

#endif // CORAL_LIB_EXPLAIN_SOURCES_H
