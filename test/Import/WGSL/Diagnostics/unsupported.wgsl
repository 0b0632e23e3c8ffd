@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;
@group(0) @binding(2) var scene: acceleration_structure;
@group(0) @binding(3) var<storage> many: binding_array<u32, 4>;

@compute @workgroup_size(1)
fn main() {
    let colour = textureSampleLevel(image, filtering, vec2(0.5), 0);
    var query: ray_query;
    let first = many[0];
}

// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff unsupported.expected -
