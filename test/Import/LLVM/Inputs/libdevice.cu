#include "cases.h"

#ifndef __CUDA__
#include <fenv.h>
#include <math.h>

using Long = long double;
/// By bisection, for a function that rises.
template <typename Function>
static Long solve(Function function, Long y) {
  Long low = -30, high = 30;
  for (int step = 0; step < 200; ++step)
    (function((low + high) / 2) < y ? low : high) = (low + high) / 2;
  return low;
}
static Long normal(Long x) { return erfcl(-x / sqrtl(2)) / 2; }
static Long sinTurns(Long x) {
  return (fmodl(rintl(x), 2) ? -1 : 1) * sinl(M_PIl * (x - rintl(x)));
}
template <typename Function>
static auto rounded(int mode, Function function) {
  fesetround(mode);
  volatile auto result = function();
  fesetround(FE_TONEAREST);
  return result;
}
#endif

// `u` lies between 0 and 1, and `s` between -1 and 1.
#define OPERANDS(T)                                                            \
  T u = T((x >> 11) + 1) * T(0x1p-53), s = i64(x * 77) * T(0x1p-63);           \
  T big = 25 * s, huge = 170 * s, tiny = u * u * u * T(1e-20)
#define BOTH(device, host) put.real(ON_DEVICE(device, decltype(u)(host)))
#define SAME(name, ...) BOTH(name(__VA_ARGS__), name##l(__VA_ARGS__))
#define SINGLE(name, ...) BOTH(name##f(__VA_ARGS__), name##l(__VA_ARGS__))

NEAR(doubles, 2) {
  OPERANDS(double);
  SAME(exp, big), SAME(exp10, big), SAME(log, u), SAME(pow, u, big), SAME(atan2, s, u);
  SAME(cbrt, big), SAME(tanh, s), SAME(erf, s), SAME(hypot, big, u);
  BOTH(rsqrt(u), 1 / sqrtl(u)), BOTH(rcbrt(big), 1 / cbrtl(big));
  BOTH(sinpi(big), sinTurns(big)), BOTH(cospi(big), sinTurns(big + 0.5L));
  BOTH(norm3d(big, u, huge), hypotl(hypotl(big, u), huge));
}

NEAR(special, 10) {
  OPERANDS(double);
  SAME(tgamma, big), SAME(tgamma, huge), SAME(tgamma, tiny), SAME(tgamma, i - 4.0);
  BOTH(erfinv(s), solve(erfl, s)), BOTH(erfinv(tiny), tiny * sqrtl(M_PIl) / 2);
  BOTH(erfcinv(tiny), -solve([](Long y) { return erfcl(-y); }, tiny));
  BOTH(erfcx(4 * big), 4 * big < -27 ? INFINITY : expl(16.0L * big * big / 2) * erfcl(4 * big) * expl(16.0L * big * big / 2));
  BOTH(normcdf(big), normal(big)), BOTH(normcdfinv(tiny), solve(normal, tiny));
}

// One ULP of a float.
NEAR(floats, 536870912) {
  OPERANDS(float);
  SINGLE(exp, big), SINGLE(exp2, big), SINGLE(log10, u), SINGLE(sin, huge), SINGLE(acos, s);
  SINGLE(tgamma, big), SINGLE(erfc, s), SINGLE(log1p, tiny);
  float sine, cosine;
  sincosf(big, &sine, &cosine);
  put.real(sine), put.real(cosine);
}

CASE(exact) {
  OPERANDS(double);
  double half = int(huge) / 2.0;
  SAME(round, half), SAME(rint, half), SAME(logb, tiny), SAME(fdim, s, u);
  SAME(remainder, half, 3), SAME(remainder, huge, u), SAME(fmod, huge, u);
  put.real(nextafter(half, s)), put.real(nextafterf(s, u)), put(ilogb(big)), put(llround(half));
  int number;
  put.real(frexp(huge, &number)), put(number);
  put.real(remquo(huge, u, &number)), put(number & 7);
  put.real(modf(big, &half)), put.real(half);

  u32 a = x, b = x >> 32;
  put(ON_DEVICE(__umulhi(a, b), u64(a) * b >> 32));
  put(ON_DEVICE(__mul64hi(x, ~x), __int128(i64(x)) * i64(~x) >> 64));
  put(ON_DEVICE(__mul24(a, b), int(i64(int(a << 8) >> 8) * (int(b << 8) >> 8))));
  put(ON_DEVICE(__ffs(a << i % 32 & ~1), __builtin_ffs(a << i % 32 & ~1)));
  put(ON_DEVICE(__clzll(x >> i % 64 | 1), __builtin_clzll(x >> i % 64 | 1)));
  put(ON_DEVICE(__byte_perm(a, b, 0x5410), (a & 0xffff) | b << 16));
  put(ON_DEVICE(__double2int_rd(huge), int(floor(huge))));
  put.real(ON_DEVICE(__dmul_ru(s, u), rounded(FE_UPWARD, [&] { return s * u; })));
  put.real(ON_DEVICE(__double2float_rz(s), rounded(FE_TOWARDZERO, [&] { return float(s); })));
}
