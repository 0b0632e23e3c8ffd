// RUN: coral compile %s --emit mlir -o - | FileCheck %s
#version 450

// CHECK-DAG: coral.binding @In storage(0, 0) size 8 element "f64"
layout(binding = 0) readonly buffer In { double scale; double values[]; };
// CHECK-DAG: coral.binding @mixed storage(2, 1) writable size 8 element ""
layout(set = 2, binding = 1) coherent buffer Mixed { uint flag; float value; } mixed;

// A constant array is read where it is; one that changes is a variable.
// CHECK-NOT: coral.variable size 12
// CHECK: coral.variable size 8
// CHECK: coral.atomic_load
// CHECK-NOT: coral.fence
// CHECK: coral.barrier
// CHECK: coral.fence device
// CHECK: coral.table @{{.*}} = [1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0]
void main() {
  uint table[] = {1, 2, 3};
  uint changed[] = {4, 5};
  changed[mixed.flag] = table[mixed.flag];
  memoryBarrierShared();
  barrier();
  mixed.value = float(values[changed[0]]);
  memoryBarrierBuffer();
}
