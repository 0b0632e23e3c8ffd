//===- CoralToLLVM.h - From the coral dialect to the waist ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_CONVERSION_CORALTOLLVM_H
#define CORAL_CONVERSION_CORALTOLLVM_H

#include <memory>

namespace mlir {
class Pass;
} // namespace mlir

namespace coral {

/// `--coral-to-llvm`: turns each kernel into an `llvm.func` at the waist
/// (docs/waist.md). It first does whatever the semantics need and earlier
/// passes have not done: it flattens, calls the math library, zeroes workgroup
/// memory and computes lane masks. It neither checks bounds nor contracts.
std::unique_ptr<mlir::Pass> createCoralToLLVMPass();

} // namespace coral

#endif // CORAL_CONVERSION_CORALTOLLVM_H
