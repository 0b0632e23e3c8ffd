//===- FuzzSupport.h - What the fuzzers share -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FUZZ_FUZZSUPPORT_H
#define CORAL_TEST_FUZZ_FUZZSUPPORT_H

#include "coral/Import/ImportOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace coral {

using Importer = mlir::OwningOpRef<mlir::ModuleOp> (*)(llvm::SourceMgr &,
                                                       mlir::MLIRContext &,
                                                       const ImportOptions &);

/// Aborts unless the importer either gives valid IR or reports an error.
void fuzzImporter(Importer importer, llvm::ArrayRef<uint8_t> input);

} // namespace coral

#endif // CORAL_TEST_FUZZ_FUZZSUPPORT_H
