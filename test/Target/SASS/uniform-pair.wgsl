// A pair that is put together from uniform words must not be written while
// other lanes are on another path.
//
// RUN: coral run %s --device emu --groups 1 --bind 0:0=u32:0,1,2,3 --bind 0:1=f64:0,0,0,0 \
// RUN:   --bind 0:2=f64:0,0,0,0,0 --print 0:1 --print 0:2 | FileCheck %s
// CHECK: 8.487983166e-314 0 8.487983166e-314 0
// CHECK: 0 1 0 1 0

@group(0) @binding(0) var<storage> at: array<u32, 4>;
@group(0) @binding(1) var<storage, read_write> even: array<f64>;
@group(0) @binding(2) var<storage, read_write> odd: array<f64>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let count = arrayLength(&even);
    let other = arrayLength(&odd);
    if i >= count || i >= other { return; }
    if i % 2 == 0 {
        for (var n = 0u; n <= at[i] / 4; n++) { even[at[i]] += bitcast<f64>(vec2(count, count)); }
    } else {
        for (var n = 0u; n <= at[i] / 4; n++) { odd[at[i]] += 1; }
    }
}
