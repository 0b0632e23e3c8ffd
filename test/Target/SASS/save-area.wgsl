// The registers that a call saves lie aligned after a variable of six bytes.
//
// RUN: coral run %s --device emu --groups 1 --switch max-registers=30 --check-against cpu \
// RUN:   --bind 0:0=f64:1e300,2,3,4 --bind 0:1=u32:0,1,2 --print 0:0 | FileCheck %s
// CHECK: -0.8178819121159085 4 6 8

enable f16;
@group(0) @binding(0) var<storage, read_write> data: array<f64, 4>;
@group(0) @binding(1) var<storage> at: array<u32, 3>;

@compute @workgroup_size(1)
fn main() {
    var halves: array<f16, 3>;
    halves[at[0]] = 2;
    halves[at[1]] = 3;
    let kept = data;
    let s = sin(kept[0]);
    for (var i = 1; i < 4; i++) { data[i] = kept[i] * f64(halves[at[0]]) + floor(abs(s)); }
    data[0] = s;
}
