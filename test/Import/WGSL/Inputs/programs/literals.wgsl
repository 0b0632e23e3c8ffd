// what: literals of every form have their exact values, and abstract floats keep 64 bits
// groups: 1
// in: 1
// out: 0x3fb99999 0x9999999a 0x55555555 0x40400000 0x1f 0x3f800001 0xffffffff 0x80000000 0x3c003800 1 0x42c80000 0x41200000

enable f16;

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

@compute @workgroup_size(1)
fn main() {
    let one = f64(src[0]);
    dst[0] = bitcast<vec2u>(one * 0.1).y;
    dst[1] = bitcast<vec2u>(f64(0.1)).x;
    dst[2] = bitcast<vec2u>(f64(1.0 / 3.0)).x;
    dst[3] = bitcast<u32>(0x1.8p1f);
    dst[4] = 0X1f;
    // Just above a tie, which a detour through f64 would round down.
    dst[5] = bitcast<u32>(1.00000005960464477539062500001f);
    dst[6] = u32(0xfffffffffffffffflu >> 32);
    dst[7] = u32(i32(-2147483648));
    dst[8] = bitcast<u32>(vec2(.5h, 1.h));
    dst[9] = u32(one * 1e300 > 1e299);
    dst[10] = bitcast<u32>(1E+2f);
    dst[11] = bitcast<u32>(0xa.);
}
