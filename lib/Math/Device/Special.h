//===- Special.h - Functions that only libdevice has ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Built from the library's functions, which the including file has declared
// under libdevice's names. docs/llvm-ir.md gives their accuracy.

#ifndef CORAL_MATH_DEVICE_SPECIAL_H
#define CORAL_MATH_DEVICE_SPECIAL_H

namespace coral::special {

constexpr double infinity = __builtin_inf(), notANumber = __builtin_nan("");
// Each `Low` is what rounding took from the constant before it.
constexpr double pi = 0x1.921fb54442d18p+1, piLow = 0x1.1a62633145c07p-53;
constexpr double sqrt2 = 0x1.6a09e667f3bcdp+0,
                 sqrt2Low = -0x1.bdd3413b26456p-54;
constexpr double sqrtPi = 0x1.c5bf891b4ef6bp+0, sqrt2Pi = 0x1.40d931ff62706p+1;

/// sin(pi * x + quarters * pi / 2). The reduction of x is exact.
static double sinOfTurns(double x, int quarters) {
  x -= 2 * __builtin_trunc(x / 2);
  double halves = __builtin_roundeven(2 * x), r = x - halves / 2;
  double high = r * pi;
  double low = __builtin_fma(r, piLow, __builtin_fma(r, pi, -high));
  quarters += halves == halves ? int(halves) : 0;
  double y = quarters & 1
                 ? __builtin_fma(-high, low, __nv_cos(high))
                 : __builtin_fma(1 - high * high / 2, low, __nv_sin(high));
  return quarters & 2 ? 0 - y : y;
}

static double sinPi(double x) {
  double y = sinOfTurns(x, 0);
  return y == 0 ? __builtin_copysign(0, x) : y;
}

static double cosPi(double x) { return sinOfTurns(x, 1); }

/// `scale` times the gamma function of x > 0, by Stirling's series at an x + n
/// where that has converged.
static double scaledGamma(double x, double scale) {
  constexpr double least = 12;
  double steps = __builtin_fmax(__builtin_ceil(least - x), 0), y = x + steps;
  double product = 1;
  for (double i = 0; i < steps; ++i)
    product = __builtin_fma(product, i, product * x);
  double series = 1.0 / 156, inverse = 1 / y;
  constexpr double terms[] = {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                              1.0 / 1260,      -1.0 / 360, 1.0 / 12};
  for (double term : terms)
    series = __builtin_fma(series, inverse * inverse, term);
  // Rounding y moved the result by its logarithmic derivative.
  double correction = (x - (y - steps)) * __nv_log(y - 0.5);
  double root = __nv_pow(y, y / 2 - 0.25);
  return sqrt2Pi * __nv_exp(series * inverse + correction) * scale *
         (root * __nv_exp(-y)) * root / product;
}

static double gamma(double x) {
  constexpr double overflows = 200, guard = 0x1p-256;
  double size = __builtin_fmin(__builtin_fabs(x), overflows);
  if (x != x || (x < 0 && x == __builtin_floor(x)))
    return notANumber;
  if (size < 0x1p-54)
    return 1 / x;
  if (x == __builtin_floor(x) && x <= 23) {
    double factorial = 1;
    for (double i = 2; i < x; ++i)
      factorial *= i;
    return factorial;
  }
  double y = scaledGamma(size, x < 0 ? guard : 1);
  return x > 0 ? y : pi / (size * sinPi(x) * y) * guard;
}

/// The x >= 0 with erf(x) = y and erfc(x) = rest, where the smaller of the two
/// is exact. Halley's method from Abramowitz and Stegun's formula 26.2.22.
static double solveErf(double y, double rest) {
  if (!(rest > 0))
    return rest == 0 ? infinity : notANumber;
  double t = __builtin_sqrt(2 * (0x1.62e42fefa39efp-1 - __nv_log(rest)));
  double x =
      y < 0.1
          ? y * (sqrtPi / 2)
          : (t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t))) /
                sqrt2;
#pragma nounroll
  for (int step = 0; step < 3; ++step) {
    double growth = __nv_exp(x * x / 2);
    double miss = y < 0.5 ? y - __nv_erf(x) : __nv_erfc(x) - rest;
    double newton = miss * growth * growth * (sqrtPi / 2);
    x += newton / (1 - x * newton);
  }
  return x;
}

static double inverseErf(double y) {
  double size = __builtin_fabs(y);
  return __builtin_copysign(solveErf(size, 1 - size), y);
}

static double inverseErfc(double y) {
  return __builtin_copysign(solveErf(__builtin_fabs(1 - y), y > 1 ? 2 - y : y),
                            1 - y);
}

/// exp(x^2) erfc(x), by its asymptotic series where erfc would underflow.
static double scaledErfc(double x) {
  if (x < -27)
    return infinity;
  double square = x * x;
  if (x < 26)
    return __nv_exp(square) * (1 + __builtin_fma(x, x, -square)) * __nv_erfc(x);
  double series = 1, ratio = -0.5 / square;
  for (int odd = 15; odd > 0; odd -= 2)
    series = __builtin_fma(series * odd, ratio, 1);
  return series / sqrtPi / x;
}

static double normalCDF(double x) {
  double high = -x * (sqrt2 / 2), y = __nv_erfc(high) / 2;
  double low = __builtin_fma(-x, sqrt2 / 2, -high) - x * (sqrt2Low / 2);
  // In the tail, erfc magnifies the rounding of its argument.
  return high > 1 && y > 0 ? __builtin_fma(-2 * high * low, y, y) : y;
}

/// C's remquo, with three bits of the quotient.
static double divideToNearest(double x, double y, int &quotient) {
  double divisor = __builtin_fabs(y);
  double rest = __nv_fmod(__builtin_fabs(x), 8 * divisor);
  int bits = 0;
  for (int weight = 4; weight; weight /= 2)
    if (rest >= weight * divisor)
      rest -= weight * divisor, bits += weight;
  if (2 * rest > divisor || (2 * rest == divisor && bits & 1))
    rest -= divisor, ++bits;
  quotient = (x < 0) != (y < 0) ? -(bits & 7) : bits & 7;
  return __builtin_signbit(x) ? -rest : rest;
}

} // namespace coral::special

#endif // CORAL_MATH_DEVICE_SPECIAL_H
