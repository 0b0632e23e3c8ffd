// RUN: coral-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @math
// CHECK-DAG: arith.constant 2.7182818284590451 : f64
// CHECK-DAG: arith.constant 0x7F800000 : f32
// CHECK-DAG: arith.constant 3.000000e+00 : f16
// CHECK-DAG: arith.constant 1 : i32
// CHECK-NOT: coral.math
func.func @math() -> (f64, f32, f16, i32) {
  %one = arith.constant 1.0 : f64
  %single = arith.constant 1.0 : f32
  %eight = arith.constant 8.0 : f16
  %most = arith.constant 2147483647 : i32
  %e = coral.math exp(%one) : (f64) -> f64
  %huge = coral.math ldexp(%single, %most) : (f32, i32) -> f32
  %three = coral.math log2(%eight) : (f16) -> f16
  %exponent = coral.math frexp_exp(%one) : (f64) -> i32
  return %e, %huge, %three, %exponent : f64, f32, f16, i32
}

// CHECK-LABEL: @offset
// CHECK-NEXT: return %arg0
func.func @offset(%p: !coral.ptr<storage>) -> !coral.ptr<storage> {
  %q = coral.offset %p + 0 : <storage>
  return %q : !coral.ptr<storage>
}
