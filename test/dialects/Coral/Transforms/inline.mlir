// RUN: coral-opt %s --coral-inline --split-input-file --verify-diagnostics | FileCheck %s

// Kernels that share a function each get a copy, with private variables of its own.
// CHECK-NOT: coral.global
// CHECK: coral.kernel "a" = @main
// CHECK: coral.kernel "b" = @main_0
// CHECK-COUNT-2: coral.variable size 4
// CHECK-NOT: call
coral.global @count private size 4 align 4
coral.kernel "a" = @main workgroup_size [1, 1, 1]
coral.kernel "b" = @main workgroup_size [2, 1, 1]
func.func @reset(%p: !coral.ptr<private>) {
  %zero = arith.constant 0 : i32
  coral.store %zero, %p : <private>, i32
  return
}
func.func @main() {
  %p = coral.address_of @count : <private>
  call @reset(%p) : (!coral.ptr<private>) -> ()
  return
}

// -----

// The innermost attribute wins, and callees inherit it.
// CHECK-LABEL: @policies
// CHECK-NEXT: arith.mulf %{{.*}} {coral.fma = "separate", coral.native_f64}
// CHECK-NEXT: arith.mulf %{{.*}} {coral.fma = "fused", coral.native_f64}
// CHECK-NEXT: arith.mulf %{{[0-9]+}}, %{{[0-9]+}} : f64
func.func @square(%x: f64) -> f64 {
  %y = arith.mulf %x, %x : f64
  return %y : f64
}
func.func @quick(%x: f64) -> f64 attributes {coral.fma = "fused"} {
  %y = call @square(%x) : (f64) -> f64
  return %y : f64
}
func.func @careful(%x: f64) -> f64 attributes {coral.fma = "separate", coral.native_f64} {
  %y = call @square(%x) : (f64) -> f64
  %z = call @quick(%y) : (f64) -> f64
  return %z : f64
}
func.func @policies(%x: f64) -> f64 {
  %y = call @careful(%x) : (f64) -> f64
  %z = call @square(%y) : (f64) -> f64
  return %z : f64
}

// -----

// A call is a construct: lanes that return early rejoin the others after it.
// CHECK-LABEL: @rejoins
// CHECK-NEXT: %[[CALL:.*]] = coral.diverge
// CHECK: ^bb3(%[[RESULT:.*]]: i1):
// CHECK-NEXT: coral.reconverge %[[CALL]]
// CHECK-NEXT: coral.subgroup_ballot %[[RESULT]]
func.func @pick(%c: i1, %x: i1) -> i1 {
  cf.cond_br %c, ^first, ^second
^first:
  return %x : i1
^second:
  return %c : i1
}
func.func @rejoins(%c: i1, %x: i1) -> i32 {
  %y = call @pick(%c, %x) : (i1, i1) -> i1
  %lanes = coral.subgroup_ballot %y
  return %lanes : i32
}

// -----

coral.kernel "main" = @main workgroup_size [1, 1, 1]
func.func @main() {
  // expected-error @+1 {{the call of 'main' is recursive}}
  call @main() : () -> ()
  return
}

// -----

// expected-error @+1 {{a workgroup of 65536 x 65536 x 1 invocations is too large; the limit is 1024 in all}}
coral.kernel "main" = @main workgroup_size [65536, 65536, 1]
func.func @main() { return }
