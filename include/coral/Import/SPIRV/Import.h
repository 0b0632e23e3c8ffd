//===- Import.h - SPIR-V to the coral dialect -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_IMPORT_SPIRV_IMPORT_H
#define CORAL_IMPORT_SPIRV_IMPORT_H

#include "coral/Import/ImportOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace coral {

/// Imports the Vulkan compute module, of either byte order, in the main buffer.
mlir::OwningOpRef<mlir::ModuleOp> importSPIRV(llvm::SourceMgr &sources,
                                              mlir::MLIRContext &context,
                                              const ImportOptions &options);

/// SPIR-V that another front end has just made.
struct GeneratedSPIRV {
  std::vector<uint32_t> words;
  /// Where messages about the whole module point.
  mlir::Location origin;
  /// Turns the file and line of an OpLine into a location.
  llvm::function_ref<mlir::Location(llvm::StringRef, unsigned)> locate;
  /// True if the front end's own checks make the validator needless.
  bool trusted;
};

mlir::OwningOpRef<mlir::ModuleOp> importSPIRV(GeneratedSPIRV generated,
                                              const ImportOptions &options);

} // namespace coral

#endif // CORAL_IMPORT_SPIRV_IMPORT_H
