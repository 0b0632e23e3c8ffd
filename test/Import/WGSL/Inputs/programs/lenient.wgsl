// what: what naga accepts against the specification keeps naga's meaning
// groups: 1
// in: 6 3
// out: 4 7 1 1 9 2 1 0x7ff00000 12 3 5 4

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

var<workgroup> cell: atomic<u32>;

fn both(a: bool, b: bool) -> u32 { return u32(a && b); }

fn bump_both(a: ptr<function, u32>, b: ptr<function, u32>) {
    *a += 1;
    *b += *a;
}

@compute @workgroup_size(1)
fn main() {
    let a = src[0];
    let b = src[1];
    dst[0] = a * b >> 2;
    dst[1] = a | b & 1;
    dst[2] = u32(a > b || a == b && a < b);
    dst[3] = both(b < a, a > b);
    cell = a;
    cell += b;
    dst[4] = cell;
    var x = 0u;
    bump_both(&x, &x);
    dst[5] = x;
    let nan = f64(0.0) / f64(0.0);
    dst[6] = u32(nan != nan);
    dst[7] = bitcast<vec2u>(f64(1.0) / f64(0.0)).y;
    dst[8] = a << 33;
    max(a, b);
    dst[9] = u32(i32(a)---1 - --2);
    dst[10] = u32(dot(vec2u(vec2(a, b) > vec2(4) || vec2(false)), vec2(5u, 7u)));
    dst[11] = u32(10 + (-mat2x2(1, 2, 3, f32(a)))[1].y);
}
