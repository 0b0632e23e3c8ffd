//===- Functions.cpp - The math library, built for the host ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Math/Functions.h"

#include "Device/Library.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>

using namespace coral;

namespace {

/// Calls a function of any signature with two doubles.
template <auto Function, MathSignature Signature>
double call(double x, double y) {
  if constexpr (Signature == MathSignature::Binary)
    return Function(x, y);
  else if constexpr (Signature == MathSignature::Scale)
    return Function(x, int32_t(std::fmin(std::fmax(y, INT32_MIN), INT32_MAX)));
  else
    return Function(x);
}

struct Row {
  std::string_view name;
  MathSignature signature;
  double (*evaluate)(double, double);
};

constexpr Row rows[] = {
#define CORAL_MATH_FUNCTION(Id, name, Signature)                               \
  {#name, MathSignature::Signature, call<libm::name, MathSignature::Signature>},
#include "coral/Math/Functions.def"
};

const Row &getRow(MathFunction function) { return rows[size_t(function)]; }

} // namespace

MathSignature coral::getMathSignature(MathFunction function) {
  return getRow(function).signature;
}

std::string_view coral::getMathName(MathFunction function) {
  return getRow(function).name;
}

std::optional<MathFunction> coral::findMathFunction(std::string_view name) {
  const Row *row = std::ranges::find(rows, name, &Row::name);
  if (row == std::end(rows))
    return std::nullopt;
  return MathFunction(row - rows);
}

std::string coral::getMathSymbol(MathFunction function, unsigned width) {
  return "__coral_" + std::string(getMathName(function)) + "_f" +
         std::to_string(width);
}

double coral::evaluateMath(MathFunction function, double x, double y) {
  return getRow(function).evaluate(x, y);
}

float coral::evaluateMath(MathFunction function, float x, float y) {
  return float(evaluateMath(function, double(x), double(y)));
}
