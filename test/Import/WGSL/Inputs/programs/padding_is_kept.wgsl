// what: a store of a whole value leaves its padding alone (WGSL, Internal Layout of Values)
// groups: 1
// in: 1
// out: 1 0xdeadbeef 0xdeadbeef 0xdeadbeef 2 3 4 0xdeadbeef 0x40a00000 0x40c00000 0x40e00000 0xdeadbeef 0 0 0 0xdeadbeef

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: Padded;

struct Padded { head: u32, triple: vec3u, columns: mat2x3f }

@compute @workgroup_size(1)
fn main() {
    dst = Padded(src[0], vec3(2, 3, 4), mat2x3(vec3(5, 6, 7), vec3()));
}
