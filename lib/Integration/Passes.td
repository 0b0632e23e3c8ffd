//===- Passes.td - Passes over the gpu dialect ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "mlir/Pass/PassBase.td"

def AttachTargetPass : Pass<"coral-attach-target"> {
  let summary = "Give each gpu.module a #coral.target";
  let description = [{
    The attribute is added to the module's other targets.
    `gpu-module-to-binary` then compiles the module with Coral.
  }];
  let options = [
    Option<"chip", "chip", "std::string", [{"sm_90"}],
           "Any target of coral compile">,
    ListOption<"codeOptions", "options", "std::string",
               "Code options of coral compile">,
    Option<"moduleMatcher", "module", "std::string", "",
           "A regular expression for the names of the modules; default: all">];
}

def LowerVectorsPass : Pass<"coral-lower-vectors"> {
  let summary = "Rewrite vector operations to those that convert-gpu-to-nvvm takes";
  let description = [{
    Lowers contractions, transposes, transfers of one dimension and the like.
    A masked access becomes an `scf.if` for each element.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"];
}
