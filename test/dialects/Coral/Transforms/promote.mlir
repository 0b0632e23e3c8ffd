// RUN: coral-opt %s --coral-promote | FileCheck %s

// CHECK-LABEL: @loop
// CHECK-NOT: coral.
// CHECK: cf.br ^bb1(%arg0 : f64)
// CHECK: ^bb1(%[[OLD:.*]]: f64):
// CHECK-NEXT: %[[NEW:.*]] = arith.addf %[[OLD]], %[[OLD]]
// CHECK-NEXT: cf.cond_br %arg1, ^bb1(%[[NEW]] : f64), ^bb2
// CHECK: return %[[NEW]]
func.func @loop(%x: f64, %again: i1) -> f64 {
  %sum = coral.variable size 16 align 8 : <function>
  coral.store %x, %sum + 8 : <function>, f64
  cf.br ^loop
^loop:
  %old = coral.load %sum + 8 : <function>, f64
  %new = arith.addf %old, %old : f64
  coral.store %new, %sum + 8 : <function>, f64
  // Written in the loop but never read.
  coral.store %new, %sum : <function>, f64
  cf.cond_br %again, ^loop, ^done
^done:
  %result = coral.load %sum + 8 : <function>, f64
  return %result : f64
}

// CHECK-LABEL: @only_the_indexed_member_stays
// CHECK-NOT: + 16
// CHECK: coral.store %arg0, %{{.*}} + 4
// CHECK-NOT: + 16
// CHECK: %[[ELEMENT:.*]] = coral.load
// CHECK-NEXT: return %[[ELEMENT]], %arg0
func.func @only_the_indexed_member_stays(%i: i32) -> (i32, i32) {
  %four = arith.constant 4 : i32
  %v = coral.variable size 20 align 4 : <function>
  coral.store %i, %v + 4 : <function>, i32
  coral.store %i, %v + 16 : <function>, i32
  %p = coral.index %v[%i of %four] stride 4 : <function>, i32
  %element = coral.load %p : <function>, i32
  %last = coral.load %v + 16 : <function>, i32
  return %element, %last : i32, i32
}

// CHECK-LABEL: @same_size
// CHECK-NEXT: %[[BITS:.*]] = arith.bitcast %arg0 : i32 to f32
// CHECK-NEXT: return %[[BITS]]
func.func @same_size(%x: i32) -> f32 {
  %v = coral.variable size 4 align 4 : <function>
  coral.store %x, %v : <function>, i32
  %y = coral.load %v : <function>, f32
  return %y : f32
}

// CHECK-LABEL: @overlapping
// CHECK: coral.store
// CHECK: coral.load
func.func @overlapping(%x: f64) -> i32 {
  %v = coral.variable size 8 align 8 : <function>
  coral.store %x, %v : <function>, f64
  %y = coral.load %v + 4 : <function>, i32
  return %y : i32
}

// CHECK-LABEL: @through_a_stored_pointer
// CHECK-NEXT: return %arg0
func.func @through_a_stored_pointer(%x: i32) -> i32 {
  %v = coral.variable size 4 align 4 : <function>
  %holder = coral.variable size 8 align 8 : <function>
  coral.store %v, %holder : <function>, !coral.ptr<function>
  %p = coral.load %holder : <function>, !coral.ptr<function>
  coral.store %x, %p : <function>, i32
  %y = coral.load %v : <function>, i32
  return %y : i32
}

// CHECK-LABEL: @never_written
// CHECK-NEXT: arith.constant 0.0
func.func @never_written() -> f32 {
  %v = coral.variable size 4 align 4 : <function>
  %y = coral.load %v : <function>, f32
  return %y : f32
}
