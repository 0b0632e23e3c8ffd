//===- Libdevice.cpp - The names that CUDA's headers call -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each `__nv_*` function in terms of Library.cpp, or of LLVM's and NVVM's
// intrinsics. The functions that only this file has are computed in f64.

using f32 = float;
using f64 = double;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

#define BOTH(define, ...) define(f64, , __VA_ARGS__) define(f32, f, __VA_ARGS__)
// `s` is the suffix of the f32 form.
#define UNARY(T, s, Result, name, value)                                       \
  Result __nv_##name##s(T x) { return Result(value); }
#define REAL(T, s, name, value) UNARY(T, s, T, name, value)
#define BINARY(T, s, name, value)                                              \
  T __nv_##name##s(T x, T y) { return T(value); }

#define LIBRARY_Unary(T, s, name)                                              \
  T __coral_##name##_##T(T);                                                   \
  REAL(T, s, name, __coral_##name##_##T(x))
#define LIBRARY_Binary(T, s, name)                                             \
  T __coral_##name##_##T(T, T);                                                \
  BINARY(T, s, name, __coral_##name##_##T(x, y))
#define LIBRARY_Scale(T, s, name)                                              \
  T __coral_##name##_##T(T, i32);                                              \
  T __nv_##name##s(T x, i32 n) { return __coral_##name##_##T(x, n); }
#define LIBRARY_Exponent(T, s, name)                                           \
  i32 __coral_##name##_##T(T);                                                 \
  UNARY(T, s, i32, name, __coral_##name##_##T(x))
#define CORAL_MATH_FUNCTION(Id, name, Signature) BOTH(LIBRARY_##Signature, name)

extern "C" {
#include "coral/Math/Functions.def"
}

#include "Special.h"

using namespace coral::special;

namespace {

template <typename To, typename From>
To bitsAs(From x) {
  return __builtin_bit_cast(To, x);
}

template <typename Bits, typename T>
T nextAfter(T x, T y) {
  if (x != x || y != y)
    return x + y;
  if (x == y)
    return y;
  if (x == 0)
    return __builtin_elementwise_copysign(bitsAs<T>(Bits(1)), y);
  return bitsAs<T>(Bits(bitsAs<Bits>(x) + ((x < y) == (x > 0) ? 1 : -1)));
}

template <typename T>
T roundAway(T x) {
  T whole = __builtin_elementwise_trunc(x);
  return __builtin_elementwise_abs(x - whole) >= T(0.5)
             ? whole + __builtin_elementwise_copysign(T(1), x)
             : whole;
}

/// Multiplies as C's `__builtin_powi` does.
template <typename T>
T raise(T x, i32 n) {
  T product = 1;
  for (u32 bits = n < 0 ? -u32(n) : n; bits; bits >>= 1, x *= x)
    if (bits & 1)
      product *= x;
  return n < 0 ? 1 / product : product;
}

/// Scaled by a power of two, so that no square overflows.
template <typename T>
f64 getLength(i32 count, const T *x) {
  f64 largest = 0, sum = 0;
  for (i32 i = 0; i < count; ++i)
    largest = __builtin_fmax(largest, __builtin_fabs(f64(x[i])));
  if (largest == infinity)
    return largest;
  i32 exponent = __nv_frexp_exp(largest);
  for (i32 i = 0; i < count; ++i) {
    f64 scaled = __nv_ldexp(x[i], -exponent);
    sum = __builtin_fma(scaled, scaled, sum);
  }
  return __nv_ldexp(__builtin_sqrt(sum), exponent);
}

i32 getExponent(f64 x) {
  return x == 0 || x != x     ? -__INT_MAX__ - 1
         : __builtin_isinf(x) ? __INT_MAX__
                              : __nv_frexp_exp(x) - 1;
}

} // namespace

extern "C" {

BOTH(REAL, fabs, __builtin_elementwise_abs(x))
BOTH(REAL, sqrt, __builtin_elementwise_sqrt(x))
BOTH(REAL, floor, __builtin_elementwise_floor(x))
BOTH(REAL, ceil, __builtin_elementwise_ceil(x))
BOTH(REAL, trunc, __builtin_elementwise_trunc(x))
BOTH(REAL, rint, __builtin_elementwise_roundeven(x))
BOTH(REAL, nearbyint, __builtin_elementwise_roundeven(x))
BOTH(REAL, round, roundAway(x))
BOTH(REAL, logb,
     x == 0                  ? -infinity
     : __builtin_isfinite(x) ? getExponent(x)
                             : f64(x) * x)
BOTH(UNARY, i32, ilogb, getExponent(x))
BOTH(UNARY, i64, llrint, __nvvm_d2ll_rn(x))
BOTH(UNARY, i64, llround, __nvvm_d2ll_rz(roundAway(x)))
BOTH(BINARY, copysign, __builtin_elementwise_copysign(x, y))
BOTH(BINARY, fmin, __builtin_elementwise_minimumnum(x, y))
BOTH(BINARY, fmax, __builtin_elementwise_maximumnum(x, y))
BOTH(BINARY, fdim, x <= y ? 0 : x - y)
BINARY(f64, , nextafter, nextAfter<i64>(x, y))
BINARY(f32, f, nextafter, nextAfter<i32>(x, y))

BOTH(REAL, exp10, __nv_pow(10, x))
BOTH(REAL, rcbrt, 1 / __nv_cbrt(x))
BOTH(BINARY, rhypot, 1 / __nv_hypot(x, y))
BOTH(REAL, sinpi, sinPi(x))
BOTH(REAL, cospi, cosPi(x))
BOTH(REAL, tgamma, gamma(x))
BOTH(REAL, erfinv, inverseErf(x))
BOTH(REAL, erfcinv, inverseErfc(x))
BOTH(REAL, erfcx, scaledErfc(x))
BOTH(REAL, normcdf, normalCDF(x))
BOTH(REAL, normcdfinv, 0 - sqrt2 * inverseErfc(2 * f64(x)))

#define OTHERS(T, s, ...)                                                      \
  T __nv_fma##s(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); }  \
  T __nv_nan##s(const char *) { return T(__builtin_nan("")); }                 \
  T __nv_powi##s(T x, i32 n) { return raise(x, n); }                           \
  T __nv_scalbn##s(T x, i32 n) { return __nv_ldexp##s(x, n); }                 \
  T __nv_frexp##s(T x, i32 *exponent) {                                        \
    *exponent = __nv_frexp_exp##s(x);                                          \
    return __nv_frexp_fract##s(x);                                             \
  }                                                                            \
  T __nv_modf##s(T x, T *whole) {                                              \
    *whole = __nv_trunc##s(x);                                                 \
    return __nv_modf_fract##s(x);                                              \
  }                                                                            \
  T __nv_remquo##s(T x, T y, i32 *quotient) {                                  \
    return T(divideToNearest(x, y, *quotient));                                \
  }                                                                            \
  T __nv_remainder##s(T x, T y) {                                              \
    i32 quotient;                                                              \
    return __nv_remquo##s(x, y, &quotient);                                    \
  }                                                                            \
  void __nv_sincos##s(T x, T *sine, T *cosine) {                               \
    *sine = __nv_sin##s(x), *cosine = __nv_cos##s(x);                          \
  }                                                                            \
  void __nv_sincospi##s(T x, T *sine, T *cosine) {                             \
    *sine = __nv_sinpi##s(x), *cosine = __nv_cospi##s(x);                      \
  }                                                                            \
  LENGTHS(T, s, norm, )                                                        \
  LENGTHS(T, s, rnorm, 1 /)
#define LENGTHS(T, s, name, prefix)                                            \
  T __nv_##name##s(i32 n, const T *x) { return T(prefix getLength(n, x)); }    \
  T __nv_##name##4d##s(T x, T y, T z, T w) {                                   \
    T all[] = {x, y, z, w};                                                    \
    return T(prefix getLength(4, all));                                        \
  }                                                                            \
  T __nv_##name##3d##s(T x, T y, T z) { return __nv_##name##4d##s(x, y, z, 0); }
BOTH(OTHERS, )

UNARY(f64, , i32, isfinited, __builtin_isfinite(x))
UNARY(f32, , i32, finitef, __builtin_isfinite(x))
UNARY(f64, d, i32, isinf, __builtin_isinf(x))
UNARY(f32, f, i32, isinf, __builtin_isinf(x))
UNARY(f64, d, i32, isnan, x != x)
UNARY(f32, f, i32, isnan, x != x)
UNARY(f64, d, i32, signbit, bitsAs<i64>(x) < 0)
UNARY(f32, f, i32, signbit, bitsAs<i32>(x) < 0)

// The approximations.

REAL(f32, f, saturate, __nv_fminf(__nv_fmaxf(x, 0), 1))
REAL(f32, f, fast_sin, __nvvm_sin_approx_ftz_f(x))
REAL(f32, f, fast_cos, __nvvm_cos_approx_ftz_f(x))
REAL(f32, f, fast_log2, __nvvm_lg2_approx_f(x))
REAL(f32, f, fast_log, __nvvm_lg2_approx_f(x) * 0.69314718f)
REAL(f32, f, fast_log10, __nvvm_lg2_approx_f(x) * 0.30103f)
REAL(f32, f, fast_exp, __nvvm_ex2_approx_f(x * 1.44269504f))
REAL(f32, f, fast_exp10, __nvvm_ex2_approx_f(x * 3.32192809f))
REAL(f32, f, fast_tanh, __nv_tanhf(x))
BINARY(f32, f, fast_pow, __nvvm_ex2_approx_f(y *__nvvm_lg2_approx_f(x)))
BINARY(f32, f, fast_fdivide, __nvvm_div_approx_f(x, y))
REAL(f32, f, fast_tan, __nv_fast_fdividef(__nv_fast_sinf(x), __nv_fast_cosf(x)))
REAL(f32, , frsqrt_rn, __nv_rsqrt(x))
REAL(f64, , rcp64h, __nvvm_rcp_approx_ftz_d(x))
void __nv_fast_sincosf(f32 x, f32 *sine, f32 *cosine) {
  *sine = __nv_fast_sinf(x), *cosine = __nv_fast_cosf(x);
}

// Operations with a rounding mode, which NVVM spells in its own way.

#define MODES(define, ...)                                                     \
  define(rn, rn, __VA_ARGS__) define(rz, rz, __VA_ARGS__)                      \
      define(rd, rm, __VA_ARGS__) define(ru, rp, __VA_ARGS__)
#define ARITHMETIC(mode, m, T, t, s)                                           \
  BINARY(T, , t##add_##mode, __nvvm_add_##m##_##t(x, y))                       \
  BINARY(T, , t##sub_##mode, __nvvm_add_##m##_##t(x, -y))                      \
  BINARY(T, , t##mul_##mode, __nvvm_mul_##m##_##t(x, y))                       \
  BINARY(T, , t##div_##mode, __nvvm_div_##m##_##t(x, y))                       \
  REAL(T, , t##rcp_##mode, __nvvm_rcp_##m##_##t(x))                            \
  REAL(T, , t##sqrt_##mode, __nvvm_sqrt_##m##_##t(x))                          \
  FUSED(mode, m, T, t, s)
#define FUSED(mode, m, T, t, s)                                                \
  T __nv_fma##s##_##mode(T x, T y, T z) {                                      \
    return __nvvm_fma_##m##_##t(x, y, z);                                      \
  }
#define CONVERT(mode, m, From, To, name, intrinsic)                            \
  UNARY(From, , To, name##_##mode, __nvvm_##intrinsic##_##m(x))
#define CONVERSIONS(Integer, name, i)                                          \
  MODES(CONVERT, f32, Integer, float2##name, f2##i)                            \
  MODES(CONVERT, f64, Integer, double2##name, d2##i)                           \
  MODES(CONVERT, Integer, f32, name##2float, i##2f)                            \
  MODES(CONVERT, Integer, f64, name##2double, i##2d)
MODES(ARITHMETIC, f32, f, f)
MODES(ARITHMETIC, f64, d, )
MODES(FUSED, f32, f, f_ieee)
MODES(CONVERT, f64, f32, double2float, d2f)
CONVERSIONS(i32, int, i)
CONVERSIONS(u32, uint, ui)
CONVERSIONS(i64, ll, ll)
CONVERSIONS(u64, ull, ull)

UNARY(f32, , u16, float2half_rn, bitsAs<u16>(_Float16(x)))
UNARY(u16, , f32, half2float, bitsAs<_Float16>(x))
UNARY(f32, , i32, float_as_int, bitsAs<i32>(x))
UNARY(f32, , u32, float_as_uint, bitsAs<u32>(x))
UNARY(i32, , f32, int_as_float, bitsAs<f32>(x))
UNARY(u32, , f32, uint_as_float, bitsAs<f32>(x))
UNARY(f64, , i64, double_as_longlong, bitsAs<i64>(x))
UNARY(i64, , f64, longlong_as_double, bitsAs<f64>(x))
UNARY(f64, , i32, double2hiint, bitsAs<u64>(x) >> 32)
UNARY(f64, , i32, double2loint, bitsAs<u64>(x))
f64 __nv_hiloint2double(u32 high, u32 low) {
  return bitsAs<f64>(u64(high) << 32 | low);
}

// Integers.

#define BITS(T, s)                                                             \
  REAL(T, s, brev, __builtin_elementwise_bitreverse(x))                        \
  UNARY(T, s, i32, popc, __builtin_popcountg(x))                               \
  UNARY(T, s, i32, clz, __builtin_clzg(x, i32(8 * sizeof x)))                  \
  UNARY(T, s, i32, ffs, __builtin_ctzg(x, -1) + 1)
#define EXTREMES(T, prefix)                                                    \
  BINARY(T, , prefix##min, x < y ? x : y)                                      \
  BINARY(T, , prefix##max, x > y ? x : y)
#define WORDS(T, Wide, u)                                                      \
  BINARY(T, , u##mulhi, Wide(x) * y >> 32)                                     \
  BINARY(T, , u##mul24, Wide(T(u32(x) << 8) >> 8) * (T(u32(y) << 8) >> 8))     \
  BINARY(T, , u##hadd, (Wide(x) + y) >> 1)                                     \
  BINARY(T, , u##rhadd, (Wide(x) + y + 1) >> 1)                                \
  u32 __nv_##u##sad(T x, T y, u32 z) {                                         \
    return (x < y ? u32(y) - x : u32(x) - y) + z;                              \
  }
BITS(u32, )
BITS(u64, ll)
EXTREMES(i32, )
EXTREMES(u32, u)
EXTREMES(i64, ll)
EXTREMES(u64, ull)
WORDS(i32, i64, )
WORDS(u32, u64, u)
REAL(i32, , abs, __builtin_elementwise_abs(x))
REAL(i64, , llabs, __builtin_elementwise_abs(x))
BINARY(i64, , mul64hi, __int128(x) * y >> 64)
BINARY(u64, , umul64hi, __uint128_t(x) * y >> 64)
u32 __nv_byte_perm(u32 x, u32 y, u32 selector) {
  return __nvvm_prmt(x, y, selector & 0x7777);
}

} // extern "C"
