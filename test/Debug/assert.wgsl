// A failed assertion ends its invocation and fails the launch, without a trap. The others pass
// their barriers and subgroup operations.

// DEFINE: %{run} = coral run %s --groups 3 --bind 0:0=zeros:768
// RUN: %exits 1 %{run} --device cpu --bind 0:1=u32:101 | FileCheck %s
// RUN: %exits 1 %{run} --device emu --bind 0:1=u32:101 | FileCheck %s
// RUN: coral compile %s --target sm_90 -o %t.cubin
// RUN: %exits 1 coral-run-on-fake %t.cubin --device nvidia --groups 3 --bind 0:0=zeros:768 \
// RUN:   --bind 0:1=u32:101 | FileCheck %s
// RUN: %{run} --device emu --bind 0:1=u32:192 --print 0:0 | FileCheck %s --check-prefix=PASS
// RUN: coral compile %s --target gfx90a -o %t.hsaco

// PASS:      100 went on
// PASS-NEXT: 101 went on
// PASS-NEXT: {{^}}1520 1520 {{.*}} 4592{{$}}

enable subgroups;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<uniform> count: u32;
var<workgroup> tile: array<u32, 64>;

fn checked(i: u32) -> u32 {
  // CHECK:      100 went on
  // CHECK-NEXT: assert.wgsl:[[@LINE+2]]:3: error: assertion failed: i < count || i % 100 == 0{{$}}
  // CHECK-NEXT: note: in invocation (37, 0, 0) of workgroup (1, 0, 0) of 'main'; 90 more failed
  assert(i < count ||
         i % 100 == 0);
  return i;
}

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) t: u32, @builtin(global_invocation_id) id: vec3u) {
  tile[t] = checked(id.x);
  if id.x / 2 == 50 {
    debugPrintf("%u went on", id.x);
  }
  workgroupBarrier();
  out[id.x] = subgroupAdd(tile[t ^ 32]);
}
