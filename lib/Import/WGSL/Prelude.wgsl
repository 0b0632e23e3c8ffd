// Coral's prelude. A shader gets a name from here only if it neither declares
// that name itself nor finds it predeclared.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

//===----------------------------------------------------------------------===//
// The f64 built-ins, under the names that shaders give their own emulations
//===----------------------------------------------------------------------===//

fn abs_f64(x: f64) -> f64 { return abs(x); }
fn acos_f64(x: f64) -> f64 { return acos(x); }
fn acosh_f64(x: f64) -> f64 { return acosh(x); }
fn asin_f64(x: f64) -> f64 { return asin(x); }
fn asinh_f64(x: f64) -> f64 { return asinh(x); }
fn atan_f64(x: f64) -> f64 { return atan(x); }
fn atanh_f64(x: f64) -> f64 { return atanh(x); }
fn cbrt_f64(x: f64) -> f64 { return cbrt(x); }
fn ceil_f64(x: f64) -> f64 { return ceil(x); }
fn cos_f64(x: f64) -> f64 { return cos(x); }
fn cosh_f64(x: f64) -> f64 { return cosh(x); }
fn degrees_f64(x: f64) -> f64 { return degrees(x); }
fn erf_f64(x: f64) -> f64 { return erf(x); }
fn erfc_f64(x: f64) -> f64 { return erfc(x); }
fn exp_f64(x: f64) -> f64 { return exp(x); }
fn exp2_f64(x: f64) -> f64 { return exp2(x); }
fn expm1_f64(x: f64) -> f64 { return expm1(x); }
fn floor_f64(x: f64) -> f64 { return floor(x); }
fn fract_f64(x: f64) -> f64 { return fract(x); }
fn inverseSqrt_f64(x: f64) -> f64 { return inverseSqrt(x); }
fn lgamma_f64(x: f64) -> f64 { return lgamma(x); }
fn log_f64(x: f64) -> f64 { return log(x); }
fn log10_f64(x: f64) -> f64 { return log10(x); }
fn log1p_f64(x: f64) -> f64 { return log1p(x); }
fn log2_f64(x: f64) -> f64 { return log2(x); }
fn radians_f64(x: f64) -> f64 { return radians(x); }
fn round_f64(x: f64) -> f64 { return round(x); }
fn saturate_f64(x: f64) -> f64 { return saturate(x); }
fn sign_f64(x: f64) -> f64 { return sign(x); }
fn sin_f64(x: f64) -> f64 { return sin(x); }
fn sinh_f64(x: f64) -> f64 { return sinh(x); }
fn sqrt_f64(x: f64) -> f64 { return sqrt(x); }
fn tan_f64(x: f64) -> f64 { return tan(x); }
fn tanh_f64(x: f64) -> f64 { return tanh(x); }
fn trunc_f64(x: f64) -> f64 { return trunc(x); }
fn rsqrt_f64(x: f64) -> f64 { return inverseSqrt(x); }
fn atan2_f64(y: f64, x: f64) -> f64 { return atan2(y, x); }
fn hypot_f64(x: f64, y: f64) -> f64 { return hypot(x, y); }
fn max_f64(x: f64, y: f64) -> f64 { return max(x, y); }
fn min_f64(x: f64, y: f64) -> f64 { return min(x, y); }
fn pow_f64(x: f64, y: f64) -> f64 { return pow(x, y); }
fn step_f64(edge: f64, x: f64) -> f64 { return step(edge, x); }
fn clamp_f64(x: f64, low: f64, high: f64) -> f64 { return clamp(x, low, high); }
fn fma_f64(x: f64, y: f64, z: f64) -> f64 { return fma(x, y, z); }
fn mix_f64(x: f64, y: f64, t: f64) -> f64 { return mix(x, y, t); }
fn smoothstep_f64(low: f64, high: f64, x: f64) -> f64 { return smoothstep(low, high, x); }
fn fmod_f64(x: f64, y: f64) -> f64 { return x % y; }
fn ldexp_f64(x: f64, e: i32) -> f64 { return ldexp(x, e); }

//===----------------------------------------------------------------------===//
// Complex numbers: the textbook formulas, with no scaling against overflow
//===----------------------------------------------------------------------===//

struct Complex64 { re: f64, im: f64 }

fn c64_new(re: f64, im: f64) -> Complex64 { return Complex64(re, im); }
fn c64_zero() -> Complex64 { return Complex64(0, 0); }
fn c64_one() -> Complex64 { return Complex64(1, 0); }
fn c64_add(a: Complex64, b: Complex64) -> Complex64 { return Complex64(a.re + b.re, a.im + b.im); }
fn c64_sub(a: Complex64, b: Complex64) -> Complex64 { return Complex64(a.re - b.re, a.im - b.im); }
fn c64_scale(z: Complex64, by: f64) -> Complex64 { return Complex64(z.re * by, z.im * by); }
fn c64_conj(z: Complex64) -> Complex64 { return Complex64(z.re, -z.im); }
fn c64_abs_sq(z: Complex64) -> f64 { return z.re * z.re + z.im * z.im; }
fn c64_abs(z: Complex64) -> f64 { return sqrt(c64_abs_sq(z)); }

fn c64_mul(a: Complex64, b: Complex64) -> Complex64 {
    return Complex64(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

fn c64_inv(z: Complex64) -> Complex64 {
    let norm = c64_abs_sq(z);
    return Complex64(z.re / norm, -z.im / norm);
}

fn c64_div(a: Complex64, b: Complex64) -> Complex64 { return c64_mul(a, c64_inv(b)); }
fn c64_exp(z: Complex64) -> Complex64 { return c64_scale(Complex64(cos(z.im), sin(z.im)), exp(z.re)); }
fn c64_log(z: Complex64) -> Complex64 { return Complex64(log(c64_abs(z)), atan2(z.im, z.re)); }
fn c64_pow(z: Complex64, w: Complex64) -> Complex64 { return c64_exp(c64_mul(w, c64_log(z))); }

// The larger part comes from a sum and the smaller from a quotient, so neither
// cancels.
fn c64_sqrt(z: Complex64) -> Complex64 {
    let modulus = c64_abs(z);
    if modulus < 1e-300 { return c64_zero(); }
    let large = sqrt(0.5 * (modulus + abs(z.re)));
    let small = 0.5 * z.im / large;
    if z.re >= 0 { return Complex64(large, small); }
    return Complex64(abs(small), select(large, -large, z.im < 0));
}

//===----------------------------------------------------------------------===//
// Random numbers
//===----------------------------------------------------------------------===//

// Marsaglia's generator. The state must not be zero.
fn xorshift32(state: ptr<function, u32>) -> u32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

fn wang_hash(seed: u32) -> u32 {
    var x = (seed ^ 61 ^ (seed >> 16)) * 9;
    x = (x ^ (x >> 4)) * 0x27d4eb2d;
    return x ^ (x >> 15);
}

//===----------------------------------------------------------------------===//
// SU(3): 3 x 3 complex matrices, row after row
//===----------------------------------------------------------------------===//

alias Su3Matrix = array<Complex64, 9>;

fn su3_zero() -> Su3Matrix { return Su3Matrix(); }

fn su3_identity() -> Su3Matrix {
    let o = c64_zero();
    let l = c64_one();
    return Su3Matrix(l, o, o, o, l, o, o, o, l);
}

fn su3_add(a: Su3Matrix, b: Su3Matrix) -> Su3Matrix {
    var sum: Su3Matrix;
    for (var i = 0u; i < 9; i++) { sum[i] = c64_add(a[i], b[i]); }
    return sum;
}

fn su3_sub(a: Su3Matrix, b: Su3Matrix) -> Su3Matrix {
    var difference: Su3Matrix;
    for (var i = 0u; i < 9; i++) { difference[i] = c64_sub(a[i], b[i]); }
    return difference;
}

fn su3_scale(a: Su3Matrix, by: f64) -> Su3Matrix {
    var scaled: Su3Matrix;
    for (var i = 0u; i < 9; i++) { scaled[i] = c64_scale(a[i], by); }
    return scaled;
}

fn su3_mul(a: Su3Matrix, b: Su3Matrix) -> Su3Matrix {
    var product: Su3Matrix;
    for (var row = 0u; row < 9; row += 3) {
        for (var column = 0u; column < 3; column++) {
            let two = c64_add(c64_mul(a[row], b[column]), c64_mul(a[row + 1], b[column + 3]));
            product[row + column] = c64_add(two, c64_mul(a[row + 2], b[column + 6]));
        }
    }
    return product;
}

// The conjugate transpose.
fn su3_adj(a: Su3Matrix) -> Su3Matrix {
    return Su3Matrix(
        c64_conj(a[0]), c64_conj(a[3]), c64_conj(a[6]),
        c64_conj(a[1]), c64_conj(a[4]), c64_conj(a[7]),
        c64_conj(a[2]), c64_conj(a[5]), c64_conj(a[8]),
    );
}

fn su3_trace(a: Su3Matrix) -> Complex64 { return c64_add(c64_add(a[0], a[4]), a[8]); }
fn su3_re_trace(a: Su3Matrix) -> f64 { return su3_trace(a).re; }

fn su3_plaquette(a: Su3Matrix, b: Su3Matrix, c: Su3Matrix, d: Su3Matrix) -> Su3Matrix {
    return su3_mul(su3_mul(a, b), su3_mul(su3_adj(c), su3_adj(d)));
}

fn su3_normalize_row(m: ptr<function, Su3Matrix>, row: u32) {
    let norm = c64_abs_sq(m[row]) + c64_abs_sq(m[row + 1]) + c64_abs_sq(m[row + 2]);
    let by = 1 / sqrt(norm);
    for (var i = row; i < row + 3; i++) { m[i] = c64_scale(m[i], by); }
}

// Perturbs the identity, and projects it back by Gram and Schmidt's method.
fn su3_random_near_identity(state: ptr<function, u32>, epsilon: f64) -> Su3Matrix {
    var m = su3_identity();
    for (var i = 0u; i < 9; i++) {
        m[i].re += epsilon * (f64(xorshift32(state)) / 4294967295.0 - 0.5);
        m[i].im += epsilon * (f64(xorshift32(state)) / 4294967295.0 - 0.5);
    }
    su3_normalize_row(&m, 0);
    var overlap = c64_zero();
    for (var i = 0u; i < 3; i++) { overlap = c64_add(overlap, c64_mul(c64_conj(m[i]), m[i + 3])); }
    for (var i = 0u; i < 3; i++) { m[i + 3] = c64_sub(m[i + 3], c64_mul(overlap, m[i])); }
    su3_normalize_row(&m, 3);
    for (var i = 0u; i < 3; i++) {
        let j = (i + 1) % 3;
        let k = (i + 2) % 3;
        m[i + 6] = c64_conj(c64_sub(c64_mul(m[j], m[k + 3]), c64_mul(m[k], m[j + 3])));
    }
    return m;
}

//===----------------------------------------------------------------------===//
// Double-float numbers, after Joldes, Muller and Popescu, "Tight and rigorous
// error bounds for basic building blocks of double-word arithmetic" (2017).
// Contraction would erase the rounding errors that they compute.
//===----------------------------------------------------------------------===//

// The value is hi + lo.
struct Df64 { hi: f32, lo: f32 }

fn df64_zero() -> Df64 { return Df64(0, 0); }
fn df64_from_f32(x: f32) -> Df64 { return Df64(x, 0); }
fn df64_neg(x: Df64) -> Df64 { return Df64(-x.hi, -x.lo); }
fn df64_lt(a: Df64, b: Df64) -> bool { return a.hi < b.hi || (a.hi == b.hi && a.lo < b.lo); }
fn df64_gt(a: Df64, b: Df64) -> bool { return df64_lt(b, a); }
fn df64_ge(a: Df64, b: Df64) -> bool { return a.hi > b.hi || (a.hi == b.hi && a.lo >= b.lo); }

@fma(separate) @native_f64
fn df64_from_f64(x: f64) -> Df64 {
    let hi = f32(x);
    return Df64(hi, f32(x - f64(hi)));
}

@native_f64
fn df64_to_f64(x: Df64) -> f64 { return f64(x.hi) + f64(x.lo); }

@fma(separate)
fn two_sum(a: f32, b: f32) -> Df64 {
    let sum = a + b;
    let from_b = sum - a;
    return Df64(sum, (a - (sum - from_b)) + (b - from_b));
}

// Needs |a| >= |b|.
@fma(separate)
fn fast_two_sum(a: f32, b: f32) -> Df64 {
    let sum = a + b;
    return Df64(sum, b - (sum - a));
}

@fma(separate)
fn two_prod(a: f32, b: f32) -> Df64 {
    let product = a * b;
    return Df64(product, fma(a, b, -product));
}

@fma(separate)
fn df64_add(a: Df64, b: Df64) -> Df64 {
    let high = two_sum(a.hi, b.hi);
    let low = two_sum(a.lo, b.lo);
    let partial = fast_two_sum(high.hi, high.lo + low.hi);
    return fast_two_sum(partial.hi, partial.lo + low.lo);
}

fn df64_sub(a: Df64, b: Df64) -> Df64 { return df64_add(a, df64_neg(b)); }

@fma(separate)
fn df64_mul(a: Df64, b: Df64) -> Df64 {
    let high = two_prod(a.hi, b.hi);
    return fast_two_sum(high.hi, high.lo + fma(a.lo, b.hi, a.hi * b.lo));
}

@fma(separate)
fn df64_div(a: Df64, b: Df64) -> Df64 {
    let quotient = a.hi / b.hi;
    let rest = df64_sub(a, df64_mul(b, df64_from_f32(quotient)));
    return fast_two_sum(quotient, rest.hi / b.hi);
}

@fma(separate)
fn sqrt_df64(x: Df64) -> Df64 {
    if x.hi <= 0 { return df64_zero(); }
    let root = sqrt(x.hi);
    let rest = df64_sub(x, two_prod(root, root));
    return fast_two_sum(root, rest.hi / (2 * root));
}

// As under `--f64 df64`, transcendentals are computed in f64.
@native_f64
fn exp_df64(x: Df64) -> Df64 { return df64_from_f64(exp(df64_to_f64(x))); }

@native_f64
fn log_df64(x: Df64) -> Df64 { return df64_from_f64(log(df64_to_f64(x))); }

@native_f64
fn sin_df64(x: Df64) -> Df64 { return df64_from_f64(sin(df64_to_f64(x))); }

@native_f64
fn cos_df64(x: Df64) -> Df64 { return df64_from_f64(cos(df64_to_f64(x))); }

@native_f64
fn atan2_df64(y: Df64, x: Df64) -> Df64 {
    return df64_from_f64(atan2(df64_to_f64(y), df64_to_f64(x)));
}

@native_f64
fn tanh_df64(x: Df64) -> Df64 {
    if abs(x.hi) > 20 { return df64_from_f32(sign(x.hi)); }
    return df64_from_f64(tanh(df64_to_f64(x)));
}

//===----------------------------------------------------------------------===//
// f32 functions that stay defined at the edges of their domains
//===----------------------------------------------------------------------===//

fn power_f32(base: f32, exponent: f32) -> f32 {
    if base <= 0 { return f32(exponent == 0); }
    return pow(base, exponent);
}

// Minus infinity for x <= 0.
fn log_f32_safe(x: f32) -> f32 { return log(select(x, 0, x <= 0)); }
fn exp_f32_safe(x: f32) -> f32 { return exp(clamp(x, -88, 88)); }
