// RUN: coral-opt %s --coral-lower-f64 | FileCheck %s --check-prefixes=CHECK,NATIVE
// RUN: coral-opt %s --coral-lower-f64=mode=df64 | FileCheck %s --check-prefixes=CHECK,DF64

// CHECK-LABEL: @library
// CHECK: %[[LN2:.*]] = arith.constant 0.69314718055994529 : f64
// CHECK: call @__coral_pow_f64(%arg0, %[[LN2]])
func.func @library(%x: f64) -> f64 {
  %two = arith.constant 2.0 : f64
  %ln2 = coral.math log(%two) : (f64) -> f64
  %y = coral.math pow(%x, %ln2) : (f64, f64) -> f64
  return %y : f64
}

// A pair stays one around a loop and in a variable, and is joined at the end.
// CHECK-LABEL: @stays_a_pair
// NATIVE: arith.mulf %{{.*}} : f64
// DF64-NOT: arith.{{add|sub|mul}}f {{.*}} f64
// DF64: ^bb1(%{{.*}}: f32, %{{.*}}: f32):
// DF64-NOT: f64
// DF64: coral.store %{{.*}} + 4 : <function>, f32
// DF64-NOT: f64
// DF64-COUNT-2: coral.load %{{.*}} : <function>, f32
// DF64-COUNT-2: arith.extf
// DF64-NEXT: arith.addf %{{.*}} : f64
func.func @stays_a_pair(%x: f64, %i: i32, %again: i1) -> f64 {
  %n = arith.constant 4 : i32
  %v = coral.variable size 32 align 8 : <function>
  %p = coral.index %v[%i of %n] stride 8 : <function>, i32
  cf.br ^loop(%x : f64)
^loop(%y: f64):
  %z = arith.mulf %y, %y : f64
  coral.store %z, %p : <function>, f64
  cf.cond_br %again, ^loop(%z : f64), ^done
^done:
  %result = coral.load %v : <function>, f64
  return %result : f64
}

// CHECK-LABEL: @native_sum
// CHECK: ^bb1(%[[SUM:.*]]: f64):
// CHECK-NEXT: arith.addf %[[SUM]], %{{.*}} {coral.native_f64} : f64
func.func @accumulate(%sum: f64, %x: f64) -> f64 attributes {coral.native_f64} {
  %next = arith.addf %sum, %x : f64
  return %next : f64
}
func.func @native_sum(%x: f64, %again: i1) -> f64 {
  %square = arith.mulf %x, %x : f64
  cf.br ^loop(%square : f64)
^loop(%sum: f64):
  %next = call @accumulate(%sum, %square) : (f64, f64) -> f64
  cf.cond_br %again, ^loop(%next : f64), ^done
^done:
  return %next : f64
}

// CHECK-LABEL: @copies_keep_every_bit
// CHECK-NEXT: coral.load
// CHECK-NEXT: arith.negf
// CHECK-NEXT: coral.store
func.func @copies_keep_every_bit(%p: !coral.ptr<storage>) {
  %x = coral.load %p : <storage>, f64
  %y = arith.negf %x : f64
  coral.store %y, %p + 8 : <storage>, f64
  return
}
