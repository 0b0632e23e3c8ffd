// RUN: mlir-opt-22 --load-pass-plugin=%plugin %s --pass-pipeline='builtin.module(coral-fma)' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FLAGS
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(any(coral-fma{assume-contract}))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ASSUME

// CHECK-NOT: coral.flat
// CHECK-LABEL: func.func private @vectors
// CHECK-NEXT: arith.negf %arg2
// CHECK-NEXT: math.fma {{.*}} : vector<4xf32>
// CHECK-NEXT: return
func.func private @vectors(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>) -> vector<4xf32> {
  %p = arith.mulf %a, %b fastmath<contract> : vector<4xf32>
  %s = arith.subf %p, %c fastmath<contract> : vector<4xf32>
  return %s : vector<4xf32>
}

// CHECK-LABEL: func.func @calls_stay
// CHECK-NEXT: call @vectors
func.func @calls_stay(%a: vector<4xf32>) -> vector<4xf32> {
  %r = func.call @vectors(%a, %a, %a) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: func.func @without_flags
// CHECK: scf.for
// FLAGS-NEXT: arith.mulf
// FLAGS-NEXT: arith.addf
// ASSUME-NEXT: math.fma
// CHECK-NEXT: scf.yield
func.func @without_flags(%a: f64, %n: index, %step: index) -> f64 {
  %r = scf.for %i = %step to %n step %step iter_args(%sum = %a) -> f64 {
    %p = arith.mulf %a, %a : f64
    %s = arith.addf %sum, %p : f64
    scf.yield %s : f64
  }
  return %r : f64
}

// CHECK-LABEL: func.func @seen_rounded
// CHECK-NOT: math.fma
func.func @seen_rounded(%a: f64, %b: f64) -> (f64, f64) {
  %p = arith.mulf %a, %b fastmath<contract> : f64
  %s = arith.addf %p, %b fastmath<contract> : f64
  return %p, %s : f64, f64
}

// CHECK-LABEL: func.func @own_policy
// CHECK-NOT: math.fma
func.func @own_policy(%a: f64) -> f64 attributes {coral.fma = "separate"} {
  %p = arith.mulf %a, %a fastmath<contract> : f64
  %s = arith.addf %p, %a fastmath<contract> : f64
  return %s : f64
}

// CHECK-LABEL: gpu.func @kernel
// CHECK-NEXT: math.fma
gpu.module @kernels {
  gpu.func @kernel(%a: f64, %out: memref<f64>) kernel {
    %p = arith.mulf %a, %a fastmath<fast> : f64
    %s = arith.addf %a, %p fastmath<fast> : f64
    memref.store %s, %out[] : memref<f64>
    gpu.return
  }
}
