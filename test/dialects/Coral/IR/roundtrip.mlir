// RUN: coral-opt %s | coral-opt | FileCheck %s
// RUN: coral-opt %s --mlir-print-op-generic | coral-opt | FileCheck %s

// CHECK: coral.binding @x storage(1, 2) writable size 8 element "f64" {source_name = "data"}
coral.binding @x storage(1, 2) writable size 8 element "f64" {source_name = "data"}
// CHECK: coral.global @tile workgroup size 64 align 4 zeroed
coral.global @tile workgroup size 64 align 4 zeroed
// CHECK: coral.table @k = [1, 0, 0, 0]
coral.table @k = [1, 0, 0, 0]
// CHECK: coral.override "n" = "4"
coral.override "n" = "4"
// CHECK: coral.kernel "main" = @main workgroup_size [8, 4, 1]
coral.kernel "main" = @main workgroup_size [8, 4, 1]

// CHECK-LABEL: func.func @main() attributes {coral.fma = "separate", coral.native_f64}
func.func @main() attributes {coral.fma = "separate", coral.native_f64} {
  // CHECK: coral.builtin local_id axis 1
  %i = coral.builtin local_id axis 1
  %yes = arith.constant true
  %x = coral.address_of @x : <storage>
  // CHECK: coral.array_length %{{.*}} stride 8 : <storage>
  %n = coral.array_length %x stride 8 : <storage>
  // CHECK: coral.index %{{.*}}[%{{.*}} of %{{.*}}] stride 8 : <storage>, i32
  %p = coral.index %x[%i of %n] stride 8 : <storage>, i32
  // CHECK: coral.load %{{.*}} + 8 if %true align 16 : <storage>, f64
  %v = coral.load %p + 8 if %yes align 16 : <storage>, f64
  // CHECK: coral.math ldexp(%{{.*}}, %{{.*}}) : (f64, i32) -> f64
  %w = coral.math ldexp(%v, %i) : (f64, i32) -> f64
  // CHECK: coral.atomic_rmw fmax %{{.*}}, %{{.*}} : <storage>, f64
  %old = coral.atomic_rmw fmax %p, %w : <storage>, f64
  // CHECK: coral.subgroup_reduce add exclusive %{{.*}} cluster 4 : f64
  %sum = coral.subgroup_reduce add exclusive %old cluster 4 : f64
  // CHECK: coral.float_to_int signed %{{.*}} : f64 to i16
  %small = coral.float_to_int signed %sum : f64 to i16
  %local = coral.variable size 16 align 8 : <function>
  // CHECK: coral.copy %{{.*}} to %{{.*}}, 2 of f64 : <storage>, <function>
  coral.copy %p to %local, 2 of f64 : <storage>, <function>
  // CHECK: coral.fence device
  coral.fence device
  // CHECK: coral.exit
  coral.exit
}
