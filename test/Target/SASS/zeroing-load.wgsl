// A checked load needs no move to zero its result first.
//
// RUN: coral compile %s --target sm_90 --emit asm | FileCheck %s
// CHECK: LDG.E.64{{.*}}], P{{[0-6]}} ;
//
// RUN: coral run %s --device emu --groups 1 --bind 0:0=u32:1,2,0,4000000000 --bind 0:1=f64:7,8 \
// RUN:   --bind 0:2=f64:9,9,9,9 --print 0:2 | FileCheck %s --check-prefix=VALUES
// VALUES: 8 0 7 0

@group(0) @binding(0) var<storage> indices: array<u32>;
@group(0) @binding(1) var<storage> table: array<f64>;
@group(0) @binding(2) var<storage, read_write> found: array<f64>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    found[i] = table[indices[i]];
}
