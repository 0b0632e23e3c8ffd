// A kernel that only prints has no parameters. AMD's chips that can preload arguments must not.

// RUN: coral run %s --groups 1,2 --device cpu | FileCheck %s
// RUN: coral run %s --groups 1,2 --device emu:sm_120 | FileCheck %s
// RUN: coral compile %s --target gfx942 --emit asm | grep 'kernarg_preload_length 0'

// CHECK:      0, 0, 0 of 1, 2, 1
// CHECK-NEXT: 0, 1, 0 of 1, 2, 1

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u) {
  debugPrintf("%u of %u", group, groups);
}
