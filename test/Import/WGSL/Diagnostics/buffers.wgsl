enable atomic_vec2u_min_max, subgroup_size_control;
@group(0) @binding(0) var<storage> data: buffer<64>;
@group(0) @binding(1) var<storage, read_write> pair: atomic<vec2u>;
@group(0) @binding(2) var<uniform> unsized_: buffer;
var<private> own: buffer<16>;
var<workgroup> odd: buffer<6>;
struct Holder { bytes: buffer<8> }

fn wide(p: ptr<storage, buffer<128>>) {}

@compute @workgroup_size(64) @subgroup_size(64)
fn main() {
    _ = bufferView(&data, 0);
    _ = bufferView<bool>(&data, 0);
    _ = bufferArrayView<u32>(&data, 0, 4);
    _ = bufferView<vec4f>(&data, 4);
    _ = bufferView<vec4f>(&data, 64);
    _ = bufferArrayView<array<f64>>(&data, 0, 4);
    *bufferView<u32>(&data, 0) = 1;
    bufferView<vec4u>(&data, 0).xy = vec2(1);
    wide(&data);
    let copy = data;
    _ = atomicLoad(&pair);
    pair = vec2(1);
}
// RUN: cd %S && not coral-translate --import-wgsl %{s:basename} 2>&1 | diff buffers.expected -
