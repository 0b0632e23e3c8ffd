// what: the shader's names win over the prelude's, and do not reach into it
// groups: 1
// in: 9
// out: 1 3 81 7

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

struct Complex64 { re: f64, im: f64 }

fn exp_f64(x: u32) -> u32 { return 1; }
fn sqrt(x: f64) -> f64 { return -1; }
fn two_sum() {}

@compute @workgroup_size(1)
fn main() {
    let x = f64(src[0]);
    dst[0] = exp_f64(src[0]);
    dst[1] = u32(sqrt_f64(x));
    dst[2] = u32(-c64_mul(Complex64(0, x), Complex64(0, x)).re);
    dst[3] = u32(df64_add(df64_from_f64(x), Df64(-2, 0)).hi);
}
