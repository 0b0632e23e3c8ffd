// RUN: coral-opt %s --coral-lower-reductions | FileCheck %s

coral.binding @out storage(0, 0) writable size 16 element ""
coral.kernel "full" = @main workgroup_size [32, 1, 1]
coral.kernel "partial" = @main workgroup_size [30, 1, 1]

// CHECK-LABEL: func.func @main()
// CHECK: coral.subgroup_reduce umax reduce
// CHECK-COUNT-2: coral.subgroup_shuffle xor
// CHECK-NOT: coral.subgroup
// CHECK-LABEL: func.func @main_0()
// CHECK: coral.subgroup_reduce umax reduce
// CHECK-COUNT-4: coral.subgroup_shuffle index
// CHECK-NOT: coral.subgroup
func.func @main() {
  %out = coral.address_of @out : <storage>
  %lane = coral.builtin lane_id
  %most = coral.subgroup_reduce umax reduce %lane : i32
  %real = arith.uitofp %most : i32 to f64
  %sum = coral.subgroup_reduce add reduce %real cluster 4 : f64
  coral.store %sum, %out : <storage>, f64
  return
}
