// RUN: split-file %s %t
// RUN: %mlir-opt %t/store.mlir --gpu-module-to-binary | FileCheck %s --check-prefix=BINARY
// RUN: %mlir-opt %t/store.mlir --gpu-module-to-binary=format=isa | FileCheck %s --check-prefix=FUSED
// RUN: %mlir-opt %t/store.mlir --gpu-module-to-binary='format=isa opts=--fma=separate' \
// RUN:   | FileCheck %s --check-prefix=SEPARATE
// RUN: not %mlir-opt %t/store.mlir --gpu-module-to-binary=opts=--quick 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION
// RUN: not %mlir-opt %t/store.mlir --gpu-module-to-binary=l=libdevice.bc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIBRARY
// RUN: not %mlir-opt %t/undefined.mlir --gpu-module-to-binary 2>&1 | FileCheck %s --check-prefix=UNDEFINED
// RUN: mlir-opt-22 --load-pass-plugin=%plugin %t/plain.mlir \
// RUN:   --pass-pipeline='builtin.module(coral-attach-target{module=^a options=-O1},coral-attach-target{chip=cpu})' \
// RUN:   | FileCheck %s --check-prefix=ATTACH

// BINARY: gpu.binary @kernels [#gpu.object<#nvvm.target<chip = "sm_90">, properties = {compiler = "coral"}, bin = "\7FELF
// FUSED: assembly = "{{.*}}DFMA{{.*}}STG.E.64
// SEPARATE: assembly = "{{.*}}DMUL{{.*}}DADD
// OPTION: store.mlir:1:1: error: Coral cannot compile this module for sm_90: {{.*}}--quick
// LIBRARY: error: #coral.target links no libraries
// UNDEFINED: undefined.mlir:1:1: error: Coral cannot compile this module for sm_90: {{.*}}elsewhere
// ATTACH: gpu.module @a [#coral.target<chip = "sm_90", options = ["-O1"]>, #coral.target<chip = "cpu">]
// ATTACH: gpu.module @b [#coral.target<chip = "cpu">]

//--- store.mlir
gpu.module @kernels [#coral.target<chip = "sm_90", options = ["-O2"]>] {
  llvm.func @store(%to: !llvm.ptr<1>, %x: f64) attributes {gpu.kernel, nvvm.kernel} {
    %p = llvm.fmul %x, %x {fastmathFlags = #llvm.fastmath<contract>} : f64
    %s = llvm.fadd %p, %x {fastmathFlags = #llvm.fastmath<contract>} : f64
    llvm.store %s, %to : f64, !llvm.ptr<1>
    llvm.return
  }
}

//--- undefined.mlir
gpu.module @kernels [#coral.target<chip = "sm_90">] {
  llvm.func @elsewhere()
  llvm.func @kernel() attributes {gpu.kernel, nvvm.kernel} {
    llvm.call @elsewhere() : () -> ()
    llvm.return
  }
}

//--- plain.mlir
gpu.module @a {}
gpu.module @b {}
