struct Weights { list: array<f32, 4> }
@group(0) @binding(0) var<uniform> weights: Weights;
@group(0) @binding(1) var<storage, read_write> counter: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> same: u32;
enable f64;
override width: u32;
fn plain(@location(0) x: f32) {}
var<private> cells: array<f16, width>;

@compute @workgroup_size(1u, 1i)
fn main(@builtin(local_invocation_index) i: u32) {
    same = i * 2 >> 1;
    _ = select(0, 1, i < 1 || i > 2 && i < 4);
    _ = vec2(i < 1, i > 2);
    counter = counter + 1;
    _ = f64(1) / f64(0);
    _ = log(0.0);
    _ = i << 32;
    _ = 0xffffffffu << 1;
    _ = clamp(i, 2, 1) + width;
    abs(i);
    _ = subgroupAdd(i);
    _ = vec2(true) && vec2(i > 0);
    _ = -mat2x2f();
    loop {}
}

// RUN: cd %S && coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff lenient.expected -
// RUN: not coral-translate --import-wgsl %s --strict 2>&1 | FileCheck %s --implicit-check-not=warning:
// CHECK: error:
