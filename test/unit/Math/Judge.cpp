//===- Judge.cpp - Measures results against MPFR --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Judge.h"

#include "Samples.h"

#include <cmath>
#include <cstdio>
#include <limits>
#include <mpfr.h>

using namespace coral;
using namespace coral::test;

namespace {

/// A function as MPFR and as the C library's long double compute it.
struct Reference {
  /// Returns zero if the result is exact.
  int (*exact)(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y);
  long double (*quick)(long double x, long double y);
};

constexpr mpfr_rnd_t nearest = MPFR_RNDN;

/// MPFR follows IEEE 754's rSqrt but for the sign at -0.
int exactRsqrt(mpfr_ptr r, mpfr_srcptr x) {
  return mpfr_zero_p(x) ? mpfr_ui_div(r, 1, x, nearest)
                        : mpfr_rec_sqrt(r, x, nearest);
}

long getExponent(mpfr_srcptr x) {
  return mpfr_regular_p(x) ? mpfr_get_exp(x) : 0;
}

int getExponent(long double x) {
  return x != 0 && std::isfinite(x) ? std::ilogb(x) + 1 : 0;
}

Reference getReference(MathFunction function) {
#define CASE(Id, exactly, quickly)                                             \
  case MathFunction::Id:                                                       \
    return {                                                                   \
        [](mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y) { return exactly; },      \
        [](long double x, long double y) -> long double { return quickly; }};
#define UNARY(Id, name) CASE(Id, mpfr_##name(r, x, nearest), std::name(x))
#define BINARY(Id, name)                                                       \
  CASE(Id, mpfr_##name(r, x, y, nearest), std::name(x, y))
  static int gammaSign;
  switch (function) {
    UNARY(Exp, exp)
    UNARY(Exp2, exp2)
    UNARY(Expm1, expm1)
    UNARY(Log, log)
    UNARY(Log2, log2)
    UNARY(Log10, log10)
    UNARY(Log1p, log1p)
    BINARY(Pow, pow)
    UNARY(Sin, sin)
    UNARY(Cos, cos)
    UNARY(Tan, tan)
    UNARY(Asin, asin)
    UNARY(Acos, acos)
    UNARY(Atan, atan)
    BINARY(Atan2, atan2)
    UNARY(Sinh, sinh)
    UNARY(Cosh, cosh)
    UNARY(Tanh, tanh)
    UNARY(Asinh, asinh)
    UNARY(Acosh, acosh)
    UNARY(Atanh, atanh)
    CASE(Rsqrt, exactRsqrt(r, x), 1 / std::sqrt(x))
    UNARY(Cbrt, cbrt)
    BINARY(Hypot, hypot)
    UNARY(Erf, erf)
    UNARY(Erfc, erfc)
    CASE(Lgamma, mpfr_lgamma(r, &gammaSign, x, nearest), std::lgamma(x))
    BINARY(Fmod, fmod)
    CASE(Ldexp, mpfr_mul_2si(r, x, mpfr_get_si(y, nearest), nearest),
         std::scalbln(x, long(y)))
    CASE(FrexpFract, mpfr_div_2si(r, x, getExponent(x), nearest),
         std::ldexp(x, -getExponent(x)))
    CASE(FrexpExp, mpfr_set_si(r, getExponent(x), nearest), getExponent(x))
    CASE(ModfFract, mpfr_frac(r, x, nearest), std::modf(x, &y))
  }
#undef BINARY
#undef UNARY
#undef CASE
  __builtin_unreachable();
}

/// The true value rounded to 64 bits, so within 1/4096 of an f64 ULP.
struct Truth {
  long double value;
  bool exact;
};

Truth askMPFR(MathFunction function, double x, double y) {
  MPFR_DECL_INIT(result, 64);
  MPFR_DECL_INIT(first, 53);
  MPFR_DECL_INIT(second, 53);
  mpfr_set_d(first, x, nearest);
  mpfr_set_d(second, y, nearest);
  bool exact = getReference(function).exact(result, first, second) == 0;
  return {mpfr_get_ld(result, nearest), exact};
}

} // namespace

double Judge::measure(double result, long double truth, double x) const {
  if (std::isnan(result) || std::isnan(truth))
    return std::isnan(result) == std::isnan(truth) ? 0 : INFINITY;
  if (std::signbit(result) != std::signbit(truth))
    return INFINITY;
  int digits = width == 64 ? 53 : 24, maxExponent = width == 64 ? 1023 : 127;
  // Infinity stands where the next float would be.
  long double limit = std::ldexp(2.0L, maxExponent);
  long double got = std::min<long double>(std::abs(result), limit);
  long double wanted = std::min(std::abs(truth), limit);
  int minExponent =
      function == MathFunction::Lgamma && x < 0 ? -8 : 1 - maxExponent;
  int exponent = std::clamp(std::ilogb(wanted), minExponent, maxExponent);
  return double(std::ldexp(std::abs(got - wanted), digits - 1 - exponent));
}

void Judge::record(double x, double y, double result) {
  ++count;
  if (screen) {
    double estimate = measure(result, getReference(function).quick(x, y), x);
    if (estimate == 0 || estimate < worst - 0.02)
      return;
  }
  Truth truth = askMPFR(function, x, y);
  double error = measure(result, truth.value, x);
  double nearestFloat = width == 64 ? double(truth.value) : float(truth.value);
  if (truth.exact && nearestFloat == truth.value && result != nearestFloat)
    error = INFINITY;
  if (error > worst) {
    worst = error;
    worstX = x;
    worstY = y;
  }
}

void Judge::evaluate(double x, double y) {
  if (width == 64)
    return record(x, y, evaluateMath(function, x, y));
  record(float(x), float(y), evaluateMath(function, float(x), float(y)));
}

bool Judge::passes() const {
  double bound = getErrorBound(function);
  return count > 0 && worst <= (width == 64 ? bound : std::min(bound, 0.501));
}

std::string Judge::report() const {
  char line[160];
  std::snprintf(line, sizeof line,
                "%-11s f%u  %.3f ULP in %zu points, at %a, %a%s",
                std::string(getMathName(function)).c_str(), width, worst, count,
                worstX, worstY, passes() ? "" : "  FAILED");
  return line;
}
