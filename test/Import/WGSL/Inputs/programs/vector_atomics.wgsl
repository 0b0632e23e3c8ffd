// what: an atomic vec2u compares as one 64-bit number, y high (WGSL, atomic_vec2u_min_max)
// groups: 1
// in: 0xfffffff0
// out: 8 2  0xffffffe8 0xfffffff2

enable atomic_vec2u_min_max;

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<atomic<vec2u>>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) i: u32) {
    atomicStoreMin(&dst[0], vec2(10 - i, 4 - i));
    atomicStoreMax(&dst[1], vec2(src[0] - 4 * i, src[0] + i));
}
