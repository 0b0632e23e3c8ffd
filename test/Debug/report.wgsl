// What the sanitizer says. The results are still printed, and any device stands for cpu.

// DEFINE: %{run} = coral run %s --sanitize --groups 1,2 --bind 0:0=zeros:16
// RUN: %exits 1 %{run} --device emu --print 0:0 | FileCheck %s --match-full-lines --strict-whitespace
// RUN: %exits 1 %{run} --json | FileCheck %s --check-prefix=JSON
// JSON: "findings": [
// JSON: "kind": "out-of-range"
// JSON: "count": 2
// JSON: "invocation": [1, 1, 0]

// RUN: coral compile %s --target cpu -o %t.so
// RUN: %exits 2 coral run %t.so --sanitize --groups 1 | FileCheck %s --check-prefix=BINARY
// RUN: %exits 2 coral-run %t.so --sanitize --groups 1 --bind 0:0=zeros:16 \
// RUN:   | FileCheck %s --check-prefix=BINARY
// BINARY: error: {{.*}} source

@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(2, 2)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
  out[t + 1] = group.y;
}

//      CHECK:coral: the sanitizer runs on cpu, in place of emu
// CHECK-NEXT:{{.*}}report.wgsl:21:14: error: out-of-range write of 'out': invocation (1, 1, 0) of workgroup (0, 0, 0) has the index 4, but the length is 4
// CHECK-NEXT:  out[t + 1] = group.y;
// CHECK-NEXT:             ^
// CHECK-NEXT:note: this happens 2 times
// CHECK-NEXT:{{.*}}report.wgsl:21:14: error: data race: invocation (0, 0, 0) of workgroup (0, 1, 0) writes byte 4 of 'out'
//      CHECK:{{.*}}report.wgsl:21:14: note: invocation (0, 0, 0) of workgroup (0, 0, 0) writes it, and no barrier orders two workgroups
//      CHECK:note: this happens 3 times
// CHECK-NEXT:0 1 1 1
// CHECK-NEXT:coral: error: the sanitizer found 2 faults in 'main'
