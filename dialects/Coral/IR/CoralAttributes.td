//===- CoralAttributes.td - The attributes of the dialect -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include "CoralDialect.td"

def Coral_TargetAttr : AttrDef<Coral_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "makes Coral the compiler of a gpu.module";
  let description = [{
    `gpu-module-to-binary` compiles the module, which is in the LLVM and NVVM
    dialects, for `chip`: any target of `coral compile`. `options` are that
    command's code options.

    ```mlir
    gpu.module @kernels [#coral.target<chip = "sm_90", options = ["-O2"]>] {}
    ```
  }];
  let parameters = (ins StringRefParameter<"the target">:$chip,
                        OptionalParameter<"::mlir::ArrayAttr">:$options);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}
