// RUN: coral-opt %s --coral-bounds-check --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @one_check_for_an_aggregate
// CHECK: %[[OUTER:.*]] = arith.cmpi ult, %arg1, %arg2
// CHECK: %[[INNER:.*]] = arith.cmpi ult, %arg2, %c3_i32
// CHECK: %[[BOTH:.*]] = arith.andi %[[OUTER]], %[[INNER]]
// CHECK: coral.load %{{.*}} if %[[BOTH]]
// CHECK: coral.store %{{.*}} + 8 if %[[BOTH]]
// CHECK: coral.atomic_rmw add %{{.*}} if %[[OUTER]]
func.func @one_check_for_an_aggregate(%base: !coral.ptr<storage>, %i: i32, %n: i32) {
  %three = arith.constant 3 : i32
  %row = coral.index %base[%i of %n] stride 48 : <storage>, i32
  %cell = coral.index %row[%n of %three] stride 16 : <storage>, i32
  %re = coral.load %cell : <storage>, f64
  coral.store %re, %cell + 8 : <storage>, f64
  %old = coral.atomic_rmw add %row, %i : <storage>, i32
  return
}

// CHECK-LABEL: @through_a_block_argument
// CHECK: %[[OK:.*]] = arith.cmpi ult
// CHECK: cf.cond_br %arg2, ^bb1(%{{.*}}, %[[OK]] : {{.*}}), ^bb1(%arg0, %true :
// CHECK: ^bb1(%[[P:.*]]: !coral.ptr<storage>, %[[EITHER:.*]]: i1):
// CHECK: coral.store %arg1, %[[P]] if %[[EITHER]]
func.func @through_a_block_argument(%base: !coral.ptr<storage>, %i: i32, %c: i1) {
  %n = arith.constant 7 : i32
  %p = coral.index %base[%i of %n] stride 4 : <storage>, i32
  cf.cond_br %c, ^use(%p : !coral.ptr<storage>), ^use(%base : !coral.ptr<storage>)
^use(%q: !coral.ptr<storage>):
  coral.store %i, %q : <storage>, i32
  return
}

// A signed counter from zero is in range inside its loop, but not after it.
// CHECK-LABEL: @counted_loop
// CHECK: coral.store %{{[0-9]+}}, %{{[0-9]+}} : <workgroup>
// CHECK: coral.store %{{.*}} if
func.func @counted_loop(%base: !coral.ptr<workgroup>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = arith.constant 8 : i32
  cf.br ^head(%zero : i32)
^head(%i: i32):
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^body, ^done
^body:
  %p = coral.index %base[%i of %n] stride 4 : <workgroup>, i32
  coral.store %i, %p : <workgroup>, i32
  %next = arith.addi %i, %one : i32
  cf.br ^head(%next : i32)
^done:
  %q = coral.index %base[%i of %n] stride 4 : <workgroup>, i32
  coral.store %i, %q : <workgroup>, i32
  return
}

// CHECK-LABEL: @may_be_negative
// CHECK: coral.store %{{.*}} if
func.func @may_be_negative(%base: !coral.ptr<workgroup>, %i: i32) {
  %n = arith.constant 8 : i32
  %below = arith.cmpi slt, %i, %n : i32
  cf.cond_br %below, ^store, ^done
^store:
  %p = coral.index %base[%i of %n] stride 4 : <workgroup>, i32
  coral.store %i, %p : <workgroup>, i32
  cf.br ^done
^done:
  return
}

// -----

// CHECK-LABEL: func.func @local_ids
// CHECK: coral.store %{{[0-9]+}}, %{{[0-9]+}} : <workgroup>
// CHECK: coral.store %{{.*}} if
coral.global @tile workgroup size 512 align 4
coral.kernel "main" = @local_ids workgroup_size [16, 8, 1]
func.func @local_ids() {
  %tile = coral.address_of @tile : <workgroup>
  %x = coral.builtin local_id
  %y = coral.builtin local_id axis 1
  %width = arith.constant 16 : i32
  %enough = arith.constant 128 : i32
  %short = arith.constant 127 : i32
  %row = arith.muli %y, %width : i32
  %i = arith.addi %row, %x : i32
  %p = coral.index %tile[%i of %enough] stride 4 : <workgroup>, i32
  coral.store %i, %p : <workgroup>, i32
  %q = coral.index %tile[%i of %short] stride 4 : <workgroup>, i32
  coral.store %i, %q : <workgroup>, i32
  return
}

// -----

func.func @pointer_in_an_array(%base: !coral.ptr<storage>, %slot: !coral.ptr<function>, %i: i32) {
  %p = coral.index %base[%i of %i] stride 4 : <storage>, i32
  // expected-error @+1 {{cannot check the bounds of a pointer that is kept in an array}}
  coral.store %p, %slot : <function>, !coral.ptr<storage>
  return
}
