// Vector code must not grow without bound in kernels with many subgroup operations.

// Beyond a number of scattered accesses in one block, they are loops over the lanes.
// RUN: coral run %s --device cpu --groups 1 --bind 0:0=zeros:4096 -D SCATTER --check-against emu
// RUN: coral compile %s --target cpu -o %t.so -D SCATTER --switch print-host-ir 2> %t.ll
// RUN: FileCheck %s --check-prefix=SCATTER < %t.ll
// A shuffle with constant sources stays in registers.
// SCATTER-NOT: %lanes{{.*}} = alloca
// SCATTER: shufflevector {{.*}} <i32 5, i32 4, i32 7, i32 6, i32 1,
// SCATTER: lanes.done

// RUN: coral compile %s --target cpu -o %t.so --switch print-simd 2>&1 | FileCheck %s
// CHECK: "reason": "its lanes suspend one by one at more than 64 places"
// CHECK: "width": 1{{$}}

#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint8_t bytes[4096]; };

#define TWICE(step) step step
#define TIMES16(step) TWICE(TWICE(TWICE(TWICE(step))))

void main() {
  uint lane = gl_LocalInvocationID.x, at = lane * 64;
  uint x = subgroupShuffleXor(lane + bytes[at + 2048], 5);
#ifdef SCATTER
  TWICE(TIMES16(x = x * 7 + 1 + bytes[at + 1]; bytes[at] = uint8_t(x); at += 2;))
#else
  if (lane < 16) {
    x = subgroupShuffleXor(x, 2);
    TWICE(TWICE(TIMES16(x = subgroupShuffleXor(x, 1) * 7 + lane;)))
  }
  bytes[at] = uint8_t(x);
#endif
}
