//===- Functions.h - The call graph ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_IMPORT_SPIRV_FUNCTIONS_H
#define CORAL_LIB_IMPORT_SPIRV_FUNCTIONS_H

#include "Body.h"

namespace coral::spirv {

/// Imports the functions that entry points reach, each once.
class Functions {
public:
  explicit Functions(Globals &globals);

  /// Imports an entry point's function with all that it calls. The result
  /// initialises the private variables and then runs it.
  FailureOr<mlir::func::FuncOp> importEntry(const Instruction &entryPoint);

private:
  BodyImporter::Shared shared;
};

} // namespace coral::spirv

#endif // CORAL_LIB_IMPORT_SPIRV_FUNCTIONS_H
