// A condition's bit becomes an f16, and is kept for a loop.
//
// RUN: coral run %s --device cpu -O0 --groups 1 --bind 0:0=u32:0,5 --print 0:0 | FileCheck %s
// RUN: coral run %s --device cpu --groups 1 --bind 0:0=u32:0,5 --print 0:0 | FileCheck %s
// CHECK: 0 3

enable f16;

@group(0) @binding(0) var<storage, read_write> data: array<u32>;

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) index: u32) {
    let pair = bitcast<vec2<f16>>(u32(bool(f16(data[index]))));
    var sum = 0u;
    for (var i = 0u; i < 3; i++) {
        sum += bitcast<u32>(select(pair, vec2<f16>(7), pair != pair));
    }
    data[index] = sum;
}
