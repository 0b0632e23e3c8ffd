//===- Import.h - WGSL to the coral dialect -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_IMPORT_WGSL_IMPORT_H
#define CORAL_IMPORT_WGSL_IMPORT_H

#include "coral/Import/ImportOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace coral {

/// Imports the compute entry points of the WGSL in the main buffer; see
/// docs/wgsl.md. So that diagnostics can quote them, `sources` may gain buffers
/// for the prelude and for the decoded text.
mlir::OwningOpRef<mlir::ModuleOp> importWGSL(llvm::SourceMgr &sources,
                                             mlir::MLIRContext &context,
                                             const ImportOptions &options);

} // namespace coral

#endif // CORAL_IMPORT_WGSL_IMPORT_H
