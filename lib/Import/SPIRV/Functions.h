//===- Functions.h - Functions and their control flow ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_FUNCTIONS_H
#define CORAL_LIB_IMPORT_SPIRV_FUNCTIONS_H

#include "Globals.h"

namespace coral::spirv {

/// Imports the functions that entry points reach, each once.
class Functions {
public:
  explicit Functions(Globals &globals);

  /// Imports an entry point's function with all that it calls. The result
  /// initialises the private variables and then runs it.
  FailureOr<mlir::func::FuncOp> importEntry(const Instruction &entryPoint);

private:
  class BodyImporter;

  struct Imported {
    mlir::func::FuncOp op;
    /// The private variables with an initial value that it names.
    SmallVector<const Instruction *> privates;
    /// Its scalar operations once every call is inlined.
    uint64_t inlinedSize = 0;
  };

  /// The functions that `root` reaches, each after those that it calls.
  FailureOr<std::vector<Id>> sortCallees(const Instruction &entryPoint,
                                         Id root);

  Globals &globals;
  /// Whether the module needs its structure marked, for lane masks.
  bool marksStructure;
  std::unordered_map<Id, Imported> functions;
  uint64_t totalSize = 0;
};

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_FUNCTIONS_H
