// A running sum is added up where it is written, between the branches, and
// its 48 terms do not wait in registers for the end.
//
// RUN: coral compile %s --target sm_90 --emit asm | FileCheck %s
// CHECK: .registers {{[12][0-9]$}}

@group(0) @binding(0) var<storage, read_write> data: array<f64>;

fn term(at: u32) -> f64 {
    var x = data[at];
    if x < 0 {
        for (var n = 0u; n < at; n++) { x *= x; }
    }
    return x;
}

fn four(at: u32, sum: f64) -> f64 {
    return sum + term(at) + term(at * 3) + term(at * 5) + term(at * 7);
}

fn sixteen(at: u32, sum: f64) -> f64 {
    return four(at + 1, four(at + 2, four(at + 3, four(at + 4, sum))));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] = sixteen(id.x, sixteen(id.x << 8, sixteen(id.x << 16, 0)));
}
