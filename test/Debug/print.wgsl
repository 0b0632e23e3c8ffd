// Every device prints the same text, in the order of workgroups, barriers and invocations.

// DEFINE: %{launch} = --groups 2 --bind 0:0=f64:0.1,-2.5 --print 0:0
// DEFINE: %{check} = FileCheck %s --match-full-lines
// RUN: coral run %s %{launch} --device cpu | %{check}
// RUN: coral run %s %{launch} --device cpu --sanitize | %{check}
// RUN: coral run %s %{launch} --device cpu --repeat 3 | %{check}
// RUN: coral run %s %{launch} --device emu -O0 | %{check}
// RUN: coral compile %s --target sm_90 -o %t.cubin
// RUN: coral-run %t.cubin %{launch} --device emu | %{check}
// RUN: coral-run-on-fake %t.cubin %{launch} --device nvidia | %{check}
// RUN: %with-fake-libcuda coral-run %t.cubin %{launch} --device cuda | %{check}
// RUN: coral compile %s --target gfx1100 -o %t.hsaco
// RUN: coral-translate --import-wgsl %s | coral-opt --coral-bounds-check --coral-to-llvm > %t.mlir
// RUN: coral run %t.mlir %{launch} --device emu | %{check}

// CHECK:      100% "quoted" -3 4000000000 ff 1 A
// CHECK-NEXT: -5000000000 18446744073709551615 0.10000000000000001 1.50 2.5e+10
// CHECK-NEXT: (1.0, 2.0, 3.0) [0007, 0008] 1, 2, 3, 4
// CHECK-NEXT: before 0 5
// CHECK-NEXT: before 0 37
// CHECK-NEXT: after 0: 31
// CHECK-NEXT: before 1 5
// CHECK-NEXT: before 1 37
// CHECK-NEXT: after 1: 31
// CHECK-NEXT: 0.1 -2.5

// JSON keeps standard output to itself, and a full log says so.
// RUN: coral run %s %{launch} --device cpu --json | %python -m json.tool
// RUN: env CORAL_PRINT_BYTES=200 %exits 0 coral-run %t.cubin %{launch} --device emu \
// RUN:   | FileCheck %s --check-prefix=FULL
// FULL: 100%
// FULL: warning: {{[78]}} messages of 'main' are lost; CORAL_PRINT_BYTES={{[0-9]+}} makes room for all

enable f16;
enable subgroups;
@group(0) @binding(0) var<storage> x: array<f64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
  if t + group.x == 0 {
    debugPrintf("100%% \"quoted\" %d %u %x %d %c", i32(t) - 3, 4000000000u, 255u, t == 0, 65);
    debugPrintf("%ld %lu %.17g %.2f %g\n", -5000000000, ~u64(t), x[t], 1.5h, 2.5e10f);
    debugPrintf("(%.1v3f) [%04u] %g", vec3f(1, 2, 3), vec2u(7, 8), mat2x2f(1, 2, 3, 4));
  }
  if t % 32 == 5 {
    debugPrintf("before %u %u", group.x, t);
  }
  workgroupBarrier();
  let last = subgroupMax(t);
  if t == 0 {
    debugPrintf("after %u: %u", group.x, last);
  }
}
