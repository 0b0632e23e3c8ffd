//===- NVIDIATest.cpp - Division and square root from every estimate ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The judge is the host's IEEE division and square root.
//
//===----------------------------------------------------------------------===//

#include "Device/NVIDIA.h"

#include <gtest/gtest.h>

#include <random>

using coral::libm::u32;
using coral::libm::u64;
using u128 = unsigned __int128;

namespace {

template <typename Float>
constexpr int digits = std::numeric_limits<Float>::digits;
template <typename Float>
using Bits = std::conditional_t<sizeof(Float) == 8, u64, u32>;

/// Estimates that are `steps` of their own last place away from the truth, or
/// as near to that as the assumed error allows.
struct SkewedSeeds {
  static inline int steps = 0;

  template <typename Float>
  static Float flush(Float x) {
    return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(Float(0), x) : x;
  }

  template <typename Float>
  static Float skew(double truth) {
    constexpr Bits<Float> unit = sizeof(Float) == 8 ? u64(1) << 32 : 1;
    constexpr double tolerance = sizeof(Float) == 8 ? 0x1p-19 : 0x1p-22;
    if (!std::isnormal(Float(truth)))
      return flush(Float(truth));
    for (int n = steps;; n += n < 0 ? 1 : -1) {
      Bits<Float> bits = std::bit_cast<Bits<Float>>(Float(truth)) & -unit;
      Float seed = std::bit_cast<Float>(Bits<Float>(bits + n * unit));
      if (std::abs(seed / truth - 1) <= tolerance)
        return flush(seed);
    }
  }

  template <typename Float>
  static Float reciprocal(Float x) {
    return skew<Float>(1.0 / flush(x));
  }
  template <typename Float>
  static Float rsqrt(Float x) {
    return skew<Float>(1 / std::sqrt(double(flush(x))));
  }
};

using Routines = coral::libm::Refined<SkewedSeeds>;

template <typename Float, typename Compute>
void expectFromEverySeed(Float wanted, Compute compute, Float a, Float b = 0) {
  for (int steps = -5; steps <= 5; ++steps) {
    SkewedSeeds::steps = steps;
    Float got = compute();
    if (std::isnan(wanted) ? !std::isnan(got)
                           : std::bit_cast<Bits<Float>>(got) !=
                                 std::bit_cast<Bits<Float>>(wanted))
      FAIL() << (std::ostringstream()
                 << std::hexfloat << a << ", " << b << " gives " << got
                 << " for " << wanted << " at skew " << steps)
                    .str();
  }
}

template <typename Float>
void checkDivision(Float a, Float b) {
  if (testing::Test::HasFailure())
    return;
  expectFromEverySeed(a / b, [&] { return Routines::divide(a, b); }, a, b);
  expectFromEverySeed(1 / b, [&] { return Routines::reciprocal(b); }, b);
  if constexpr (sizeof(Float) == 8)
    if (std::abs(b) >= 0x1p-64 && std::abs(b) <= 0x1p64)
      expectFromEverySeed(
          a / b, [&] { return Routines::divideByConstant(a, b, 1 / b); }, a, b);
}

template <typename Float>
void checkRoot(Float x) {
  if (!testing::Test::HasFailure())
    expectFromEverySeed(std::sqrt(x), [&] { return Routines::root(x); }, x);
}

template <typename Float>
std::vector<Float> getEdges() {
  using Limits = std::numeric_limits<Float>;
  std::vector<Float> edges = {Limits::quiet_NaN()};
  for (Float x : {Float(0), Limits::denorm_min() * 4, Limits::min(),
                  Limits::min() * 3, Float(0.5), Float(1), Float(2), Float(3),
                  1 / Limits::min(), Limits::max(), Limits::infinity()})
    for (int n = -3; n <= 3; ++n) {
      Float near =
          std::bit_cast<Float>(Bits<Float>(std::bit_cast<Bits<Float>>(x) + n));
      edges.insert(edges.end(), {near, -near});
    }
  return edges;
}

/// The inverse of an odd number modulo 2^64.
u64 invert(u64 odd) {
  u64 inverse = odd;
  for (int i = 0; i < 5; ++i)
    inverse *= 2 - odd * inverse;
  return inverse;
}

/// Checks the quotients by the odd significand b that come closest to a
/// midpoint m, for which m b + k is a multiple of a large power of two.
template <typename Float>
void checkNearMidpoints(u64 b, int aExponent, int bExponent) {
  constexpr int p = digits<Float>;
  for (int k : {-3, -1, 1, 3}) {
    u64 m = (-k * invert(b) & ((u64(1) << p) - 1)) | u64(1) << p;
    checkDivision(std::ldexp(Float((u128(m) * b + k) >> p), aExponent - p),
                  std::ldexp(Float(b), bExponent - p));
  }
}

template <typename Float>
class Rounding : public testing::Test {
protected:
  static constexpr int p = digits<Float>;
  static constexpr int range = std::numeric_limits<Float>::max_exponent;

  Float anyFloat() { return std::bit_cast<Float>(Bits<Float>(random())); }
  u64 oddSignificand() { return random() >> (64 - p) | u64(1) << (p - 1) | 1; }
  int anyExponent() { return int(random() % (2 * range + p)) - range - p; }

  std::mt19937_64 random;
};

using Floats = testing::Types<double, float>;
TYPED_TEST_SUITE(Rounding, Floats, );

TYPED_TEST(Rounding, EdgesAndRandomOperands) {
  for (TypeParam a : getEdges<TypeParam>()) {
    checkRoot(a);
    for (TypeParam b : getEdges<TypeParam>())
      checkDivision(a, b);
  }
  for (int i = 0; i < 30000; ++i) {
    TypeParam a = this->anyFloat(), b = this->anyFloat();
    checkDivision(a, b);
    checkRoot(a);
  }
}

TYPED_TEST(Rounding, QuotientsNearMidpoints) {
  for (u64 n = 1; n < 2000; n += 2) {
    checkNearMidpoints<TypeParam>((u64(1) << this->p) - n, 0, 0);
    checkNearMidpoints<TypeParam>((u64(1) << (this->p - 1)) + n, 0, 0);
  }
  for (int i = 0; i < 10000; ++i) {
    u64 b = this->oddSignificand();
    int aExponent = this->anyExponent(), bExponent = this->anyExponent();
    checkNearMidpoints<TypeParam>(b, 0, 0);
    checkNearMidpoints<TypeParam>(b, aExponent, bExponent);
  }
}

TYPED_TEST(Rounding, SubnormalQuotientsNearMidpoints) {
  constexpr TypeParam least = std::numeric_limits<TypeParam>::denorm_min();
  for (int i = 0; i < 10000; ++i) {
    u64 odd = this->oddSignificand() >> (i % this->p) | 1;
    TypeParam b = i % 7 ? this->oddSignificand() : 2;
    TypeParam a = TypeParam(odd) * (b / 2) * least;
    for (TypeParam near :
         {a, std::nextafter(a, 0 * a), std::nextafter(a, 2 * a)})
      checkDivision(near, b);
  }
}

/// Every midpoint m whose square is within 1024 of a multiple of 2^(p + 1).
TYPED_TEST(Rounding, RootsNearMidpoints) {
  constexpr int p = digits<TypeParam>;
  for (int k = -1023; k < 1024; k += 8) {
    // Lifts a square root of k modulo 8, one bit at a time.
    u64 root = 1;
    for (int bit = 3; bit <= p; ++bit)
      root += ((root * root - k) >> bit & 1) << (bit - 1);
    for (u64 low : {root, -root}) {
      u64 m = (low & ((u64(1) << p) - 1)) | u64(1) << p;
      ASSERT_EQ((m * m - k) % (u64(1) << (p + 1)), 0U);
      auto x = TypeParam((u128(m) * m - k) >> p) * std::ldexp(TypeParam(1), -p);
      for (int exponent :
           {0, 24 - this->range, 4 - this->range, this->range - 2})
        checkRoot(std::ldexp(x, exponent));
    }
  }
}

TEST(WholeDivision, MatchesTheHost) {
  std::mt19937_64 random;
  for (int i = 0; i < 200000; ++i) {
    u64 b = std::max<u64>(random() >> i % 64, 1);
    u64 a = i % 5 ? random() >> random() % 64 : ~u64(0);
    // Most dividends lie next to a multiple of the divisor.
    if (i % 3)
      a = a / b * b - (i % 3 - 1);
    SkewedSeeds::steps = i % 11 - 5;
    auto [quotient, remainder] = Routines::divideWhole(a, b);
    ASSERT_EQ(quotient, a / b) << a << " / " << b;
    ASSERT_EQ(remainder, a % b) << a << " % " << b;
  }
}

} // namespace
