// RUN: coral-opt %s --coral-lane-masks --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=coral.diverge --implicit-check-not=coral.reconverge

// CHECK-LABEL: func.func @branch
// CHECK: %[[ALL:.*]] = arith.constant -1 : i32
// CHECK: %[[YES:.*]] = coral.subgroup_ballot %[[C:.*]] mask %[[ALL]]
// CHECK: %[[MINE:.*]] = arith.select %[[C]], %[[YES]]
// CHECK: coral.subgroup_barrier mask %[[MINE]]
// CHECK: coral.subgroup_barrier mask %[[ALL]]
coral.kernel "main" = @branch workgroup_size [64, 1, 1]
func.func @branch() {
  %lane = coral.builtin lane_id
  %odd = arith.trunci %lane : i32 to i1
  %if = coral.diverge
  cf.cond_br %odd, ^then, ^merge
^then:
  coral.subgroup_barrier
  cf.br ^merge
^merge:
  coral.reconverge %if
  coral.subgroup_barrier
  return
}

// -----

// CHECK-LABEL: func.func @uniform_branch
// CHECK: %[[FIVE:.*]] = arith.constant 31 : i32
// CHECK-NOT: ballot
// CHECK: coral.subgroup_barrier mask %[[FIVE]]
coral.kernel "main" = @uniform_branch workgroup_size [5, 1, 1]
func.func @uniform_branch() {
  %group = coral.builtin workgroup_id
  %odd = arith.trunci %group : i32 to i1
  %if = coral.diverge
  cf.cond_br %odd, ^then, ^merge
^then:
  coral.subgroup_barrier
  cf.br ^merge
^merge:
  coral.reconverge %if
  return
}

// -----

// Every lane comes to the break, but not in the same iteration.
// CHECK-LABEL: func.func @only_break
// CHECK: %[[MASK:.*]] = arith.select
// CHECK: coral.subgroup_barrier mask %[[MASK]]
coral.kernel "main" = @only_break workgroup_size [32, 1, 1]
func.func @only_break() {
  %lane = coral.builtin lane_id
  %one = arith.constant 1 : i32
  %loop = coral.diverge
  cf.br ^header(%lane : i32)
^header(%left: i32):
  %done = arith.cmpi ult, %left, %one : i32
  %next = arith.subi %left, %one : i32
  cf.cond_br %done, ^break, ^header(%next : i32)
^break:
  coral.subgroup_barrier
  cf.br ^merge
^merge:
  coral.reconverge %loop
  return
}

// -----

// The other lanes wait after the construct, so a split subgroup must not wait in it.
// CHECK-LABEL: func.func @divergent_barrier
// CHECK: cf.cond_br
// CHECK: cf.cond_br %{{.*}}, ^[[WAIT:bb[0-9]+]], ^
// CHECK: ^[[WAIT]]:
// CHECK-NEXT: coral.barrier
coral.kernel "main" = @divergent_barrier workgroup_size [64, 1, 1]
func.func @divergent_barrier() {
  %lane = coral.builtin lane_id
  %odd = arith.trunci %lane : i32 to i1
  %if = coral.diverge
  cf.cond_br %odd, ^then, ^merge
^then:
  coral.barrier
  cf.br ^merge
^merge:
  coral.reconverge %if
  coral.subgroup_barrier
  return
}

// -----

coral.kernel "main" = @sideways workgroup_size [32, 1, 1]
func.func @sideways() {
  %lane = coral.builtin lane_id
  %odd = arith.trunci %lane : i32 to i1
  %if = coral.diverge
  cf.cond_br %odd, ^inside, ^merge
^inside:
  coral.subgroup_barrier
  return
^merge:
  coral.reconverge %if
  // expected-error @+1 {{subgroup operations need structured control flow, but this enters a construct sideways}}
  cf.br ^inside
}

// -----

// expected-error @+1 {{only a kernel has subgroups}}
func.func @loose() {
  coral.subgroup_barrier
  return
}
