//===- Passes.td - The conversion to the waist ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "mlir/Pass/PassBase.td"

def CoralToLLVMPass : Pass<"coral-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert kernels to NVVM-flavoured LLVM dialect";
  let description = [{
    Turns each `coral.kernel` into an `llvm.func`. It first does what the
    semantics need and earlier passes have not done: it flattens, calls the math
    library, zeroes workgroup memory and computes lane masks. It neither checks
    bounds nor contracts.
  }];
  let constructor = "::coral::createCoralToLLVMPass()";
  let dependentDialects = ["::coral::ir::CoralDialect",
                           "::mlir::LLVM::LLVMDialect"];
}
