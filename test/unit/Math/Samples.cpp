//===- Samples.cpp - Operands that test the math library ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Samples.h"

#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <random>

using namespace coral;
using namespace coral::test;

namespace {

using Random = std::mt19937_64;
using Distribution = std::function<double(Random &)>;

constexpr double largest = std::numeric_limits<double>::max();
constexpr double infinity = std::numeric_limits<double>::infinity();

Distribution even(double low, double high) {
  // A long double, so that values near zero have random last bits too.
  return [=](Random &random) {
    return double(low + (high - low) * (random() * 0x1p-64L));
  };
}

Distribution whole(double low, double high) {
  return [draw = even(low, high)](Random &random) {
    return std::round(draw(random));
  };
}

Distribution binades(double low, double high) {
  auto first = std::bit_cast<uint64_t>(low),
       last = std::bit_cast<uint64_t>(high);
  return [=](Random &random) {
    return std::bit_cast<double>(first + random() % (last - first + 1));
  };
}

Distribution either(Distribution draw) {
  return [draw = std::move(draw)](Random &random) {
    double value = draw(random);
    return random() & 1 ? value : -value;
  };
}

double anything(Random &random) { return std::bit_cast<double>(random()); }

struct Interval {
  Distribution x, y = [](Random &) { return 0.0; };
};

struct Accuracy {
  double bound;
  std::vector<Interval> intervals;
};

const Accuracy &getAccuracy(MathFunction function) {
  static const std::map<MathFunction, Accuracy> table = {
#define CORAL_ACCURACY(Id, bound, ...)                                         \
  {MathFunction::Id, {bound, {__VA_ARGS__}}},
#include "Device/Accuracy.def"
  };
  return table.at(function);
}

/// Adds x, its neighbours, and their negations.
void addAround(std::vector<double> &values, double x) {
  for (double near : {std::nextafter(x, 0), x, std::nextafter(x, infinity)})
    values.insert(values.end(), {near, -near});
}

std::vector<double> getSpecialValues() {
  std::vector<double> values = {NAN, -NAN,
                                std::bit_cast<double>(0x7ff0000000000001)};
  for (double x :
       {0.0, 0x1p-1022, 0x1p-1015, 0x1p-400, 0x1p-53, 0.5, 1.0, 2.0, 3.0, 10.0,
        1023.0, 1074.0, 0x1p52, 0x1p53, 0x1p63, 0x1p400, 0x1p1017, largest})
    addAround(values, x);
  return values;
}

std::vector<double> getEdges() {
  std::vector<double> values = getSpecialValues();
  for (int exponent = -1074; exponent <= 1023; ++exponent)
    if (std::abs(exponent) < 130 || std::abs(exponent) > 1010 ||
        exponent % 100 == 0)
      addAround(values, std::ldexp(1, exponent));
  // Every table's cells end at such numbers.
  for (int exponent = -14; exponent <= -3; ++exponent)
    for (int digits = 256; digits < 512;
         digits += exponent < -9 || exponent > -8 ? 8 : 1)
      addAround(values, std::ldexp(digits, exponent));
  for (int k = 1; k < 64; ++k) {
    addAround(values, k * std::numbers::ln2 / 2);
    addAround(values, k * std::numbers::ln2 / 32);
    addAround(values, k * k * k);
    addAround(values, std::pow(10, k));
  }
  // The ends of the fast paths, overflow, and underflow.
  for (double x : {700.0, 750.0, 1020.0, 1022.0, 1075.0, 709.782712893384,
                   708.3964185322641, 745.1332191019411, 710.4758600739439,
                   19.061547465398498, 26.54325845425098, 27.226017111108366,
                   2.5599833278516383e305})
    addAround(values, x);
  return values;
}

void addAnglesNearZeros(std::vector<double> &values) {
  constexpr long double pi = std::numbers::pi_v<long double>;
  for (int k = 1; k <= 256; ++k)
    addAround(values, double(k * pi / 64));
  for (long double k = 3; k < 0x1p40L; k = std::floor(k * 1.1L) + 1)
    addAround(values, double(k * pi / 2));
  // The doubles closest to a multiple of pi / 2: of all, and of smaller ranges.
  for (double x : {0x1.6ac5b262ca1ffp849, 0x1.6c6cbc45dc8dep5,
                   0x1.b951f1572eba5p23, 0x1.504cac51f1eafp131})
    for (int exponent = -5; exponent <= 2; ++exponent)
      addAround(values, std::ldexp(x, exponent));
}

} // namespace

double test::getErrorBound(MathFunction function) {
  return getAccuracy(function).bound;
}

void test::forEachSample(MathFunction function, size_t count,
                         const OperandVisitor &visit) {
  Random random(uint64_t(function) + 1);
  const std::vector<Interval> &intervals = getAccuracy(function).intervals;
  for (size_t i = 0; i < count; ++i) {
    const Interval &interval = intervals[i % intervals.size()];
    double x = interval.x(random);
    visit(x, interval.y(random));
  }
}

void test::forEachHardCase(MathFunction function, const OperandVisitor &visit) {
  std::vector<double> xs = getEdges(), ys = {0};
  if (getMathSignature(function) == MathSignature::Binary) {
    xs = ys = getSpecialValues();
  } else if (getMathSignature(function) == MathSignature::Scale) {
    xs = getSpecialValues();
    ys = {0,     1,     -1,    1023,  1024,  2097,  2098,       -1022,  -1023,
          -1074, -1075, -1076, -2097, -2098, -2099, 0x1p31 - 1, -0x1p31};
  } else if (function == MathFunction::Sin || function == MathFunction::Cos ||
             function == MathFunction::Tan) {
    addAnglesNearZeros(xs);
  }
  for (double x : xs)
    for (double y : ys)
      visit(x, y);
}
