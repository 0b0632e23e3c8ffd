// The reciprocal of a divisor that a loop does not change is refined before the
// loop, even if only some iterations divide.
//
// RUN: coral compile %s --target sm_90 --emit asm | FileCheck %s
// CHECK: MUFU.RCP64H
// CHECK: .L_x_{{[0-9]+}}:
// CHECK-NOT: MUFU
// CHECK: DADD
//
// RUN: coral run %s --device emu --groups 1 --bind 0:0=f64:4,-1,2,-8,6 --print 0:0 \
// RUN:   | FileCheck %s --check-prefix=VALUES
// VALUES: 3 -1 2 -8 6

@group(0) @binding(0) var<storage, read_write> data: array<f64>;

@compute @workgroup_size(1)
fn main() {
    let divisor = data[0];
    var sum: f64;
    for (var i = 0u; i < arrayLength(&data); i++) {
        if data[i] > 0 { sum += data[i] / divisor; }
    }
    data[0] = sum;
}
