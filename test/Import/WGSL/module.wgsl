// RUN: coral-translate --import-wgsl %s | coral-opt | FileCheck %s --implicit-check-not=shade
// RUN: coral-translate --import-wgsl %s --entry second | FileCheck %s --check-prefix=ONE --implicit-check-not=first
// RUN: not coral-translate --import-wgsl %s --entry third 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: coral compile %s --target cpu --emit llvm -o - | FileCheck %s --check-prefix=PLACE

// ONE: coral.kernel "second"
// NONE: error: no compute entry point is named 'third'; the shader has 'first', 'second'

struct Params { count: u32, scale: f64 }

// CHECK: coral.binding @data storage(1, 2) writable size 32 element "f64"
// CHECK: coral.binding @params uniform(0, 0) size 16 element ""
// CHECK: coral.binding @push push_constant(0, 0) size 4 element "u32"
@group(1) @binding(2) var<storage, read_write> data: array<vec3<f64>>;
@group(0) @binding(0) var<uniform> params: Params;
var<push_constant> push: u32;

// CHECK: coral.kernel "first" = @first workgroup_size [8, 4, 1]
// CHECK: coral.kernel "second" = @second workgroup_size [1, 1, 1]

// CHECK: func.func private @exact(%{{.*}}: f64, %{{.*}}: f64) -> f64
// CHECK-SAME: coral.fma = "separate", coral.native_f64
@fma(separate) @native_f64
fn exact(pair: vec2<f64>) -> f64 {
    // PLACE: !DILocation(line: [[@LINE+1]], column: 19,
    return pair.x * pair.y + 1;
}

// CHECK: func.func @first()
// CHECK-NOT: coral.fma
// CHECK-NOT: coral.diverge
@compute @workgroup_size(8, 4)
fn first() {
    if push < params.count { data[push].x = exact(data[0].yz); }
}

// CHECK: func.func @second() attributes {coral.fma = "fused"}
@compute @workgroup_size(1) @fma(fused)
fn second() { data[0] *= params.scale; }

// What only the graphics stages use is skipped.
@group(2) @binding(0) var image: texture_2d<f32>;
fn shade_texel() -> vec4f { return textureLoad(image, vec2(0), 0); }
@fragment fn shade() -> @location(0) vec4f { return shade_texel(); }
