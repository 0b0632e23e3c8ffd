// Lanes that each walk a list of their own are faster in scalar code.
// RUN: coral compile %s --target cpu --switch processor=x86-64-v4 --switch print-simd -o %t.so \
// RUN:   2>&1 | FileCheck %s
// CHECK: "reason": "most of its work is scattered accesses or atomics"
// CHECK: "width": 1{{$}}

@group(0) @binding(0) var<storage> links: array<u32>;
@group(0) @binding(1) var<storage> weights: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var total = 0u;
  for (var node = id.x; node != 0; node = links[node]) {
    total += weights[node];
  }
  totals[id.x] = total;
}
