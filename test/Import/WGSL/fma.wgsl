// (1 + 2^-30)^2 - (1 + 2^-29) is 2^-60 if it is fused, and else 0.
// RUN: coral run %s --device cpu --groups 1 --fma fused --bind 0:0=f64:1,0,0 --print 0:0 | FileCheck %s --check-prefix=FUSED
// RUN: coral run %s --device cpu --groups 1 --fma separate --bind 0:0=f64:1,0,0 --print 0:0 | FileCheck %s --check-prefix=SEPARATE
// FUSED: {{^}}1 0 1{{$}}
// SEPARATE: {{^}}0 0 1{{$}}

@group(0) @binding(0) var<storage, read_write> data: array<f64>;

fn as_told(x: f64, y: f64) -> f64 { return x * x - y; }
@fma(separate) fn never(x: f64, y: f64) -> f64 { return x * x - y; }
@fma(fused) fn always(x: f64, y: f64) -> f64 { return x * x - y; }

@compute @workgroup_size(1)
fn main() {
    let x = data[0] + 0x1p-30;
    let y = data[0] + 0x1p-29;
    data[0] = as_told(x, y) * 0x1p60;
    data[1] = never(x, y) * 0x1p60;
    data[2] = always(x, y) * 0x1p60;
}
