// A grid-stride loop starts four loads before it uses one.
//
// RUN: coral compile %s --entry strided --target sm_90 --emit asm | FileCheck %s
// CHECK-COUNT-4: LDG
// CHECK: DADD
//
// Invocations leave from different copies of the body, and none adds a value from beyond `n`.
// RUN: coral run %s --entry strided --device emu --groups 1 --bind 0:1=zeros:32 --print 0:1 \
// RUN:   --bind 0:0=f64:1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22 --bind 0:2=u32:18,4 \
// RUN:   | FileCheck %s --check-prefix=STRIDED
// STRIDED: 45 50 36 40
//
// A tiled loop loads its first tile ahead, and the next one after it has stored that.
// RUN: coral compile %s --entry tiled --target sm_90 --emit asm --switch unroll=1 \
// RUN:   | FileCheck %s --check-prefix=AHEAD
// AHEAD: LDG
// AHEAD: STS
// AHEAD: BAR
// AHEAD: LDG
// AHEAD: BRA
// RUN: coral run %s --entry tiled --device emu --groups 1 --bind 0:1=zeros:32 --print 0:1 \
// RUN:   --bind 0:0=f64:1,2,3,4,5,6,7,8,9,10,11,12,13 --bind 0:2=u32:12,4 \
// RUN:   | FileCheck %s --check-prefix=TILED
// TILED: 24 21 18 15

@group(0) @binding(0) var<storage> values: array<f64>;
@group(0) @binding(1) var<storage, read_write> sums: array<f64>;
@group(0) @binding(2) var<uniform> range: vec2u;

@compute @workgroup_size(4)
fn strided(@builtin(local_invocation_index) t: u32) {
    var sum = f64(0);
    for (var i = t; i < range.x; i += range.y) {
        sum += values[i];
    }
    sums[t] = sum;
}

var<workgroup> tile: array<f64, 4>;

@compute @workgroup_size(4)
fn tiled(@builtin(local_invocation_index) t: u32) {
    var sum = f64(0);
    for (var first = 0u; first < range.x; first += 4) {
        tile[t] = values[first + t];
        workgroupBarrier();
        sum += tile[3 - t];
        workgroupBarrier();
    }
    sums[t] = sum;
}
