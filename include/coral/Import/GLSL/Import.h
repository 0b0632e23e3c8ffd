//===- Import.h - GLSL to the coral dialect -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_IMPORT_GLSL_IMPORT_H
#define CORAL_IMPORT_GLSL_IMPORT_H

#include "coral/Import/ImportOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace coral {

/// Imports the compute shader in the main buffer. Afterwards `sources` holds
/// the decoded text of that file and of those that it includes. Without
/// `mayInclude`, an `#include` is an error and no file is looked at.
mlir::OwningOpRef<mlir::ModuleOp> importGLSL(llvm::SourceMgr &sources,
                                             mlir::MLIRContext &context,
                                             const ImportOptions &options,
                                             bool mayInclude = true);

} // namespace coral

#endif // CORAL_IMPORT_GLSL_IMPORT_H
