//===- coral-math-accuracy.cpp - Measures the math library's errors -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Judge.h"
#include "Samples.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <span>

using namespace coral;
using namespace coral::test;

static const char usage[] = R"(usage:
  coral-math-accuracy POINTS [FUNCTION...]
      Measures the host build on the hard cases and on POINTS samples.
  coral-math-accuracy --results FOLDER
      Judges the files that bench/math/same_bits.py --save wrote, and compares
      their bits with the host build.
)";

static bool conclude(const Judge &judge) {
  std::puts(judge.report().c_str());
  std::fflush(stdout);
  return judge.passes();
}

static bool measure(MathFunction function, unsigned width, size_t points) {
  Judge edges(function, width), samples(function, width, /*screen=*/true);
  forEachHardCase(function, [&](double x, double y) { edges.evaluate(x, y); });
  forEachSample(function, points,
                [&](double x, double y) { samples.evaluate(x, y); });
  return conclude(edges) & conclude(samples);
}

/// The file holds triples of doubles: two operands and a result.
static bool judgeResults(const std::filesystem::path &folder,
                         MathFunction function, unsigned width) {
  std::ifstream file(folder / getMathSymbol(function, width), std::ios::binary);
  Judge judge(function, width);
  double triple[3];
  while (file.read(reinterpret_cast<char *>(triple), sizeof triple)) {
    auto [x, y, result] = triple;
    judge.record(x, y, result);
    double host = width == 64 ? evaluateMath(function, x, y)
                              : evaluateMath(function, float(x), float(y));
    if (std::bit_cast<uint64_t>(host) != std::bit_cast<uint64_t>(result) &&
        !(std::isnan(host) && std::isnan(result))) {
      std::printf("%s(%a, %a) is %a, but %a on the host  FAILED\n",
                  getMathSymbol(function, width).c_str(), x, y, result, host);
      return false;
    }
  }
  return conclude(judge);
}

int main(int argc, char **argv) {
  std::vector<std::string_view> arguments(argv + 1, argv + argc);
  bool passed = true;
  if (arguments.size() == 2 && arguments[0] == "--results") {
    for (MathFunction function : allMathFunctions)
      for (unsigned width : {64, 32})
        passed &= judgeResults(arguments[1], function, width);
    return passed ? 0 : 1;
  }

  size_t points = 0;
  if (!arguments.empty())
    std::from_chars(arguments[0].begin(), arguments[0].end(), points);
  if (points == 0) {
    std::fputs(usage, stderr);
    return 2;
  }
  std::vector<MathFunction> functions;
  for (std::string_view name : std::span(arguments).subspan(1)) {
    std::optional<MathFunction> function = findMathFunction(name);
    if (!function) {
      std::fprintf(stderr, "error: no function is named '%s'\n", name.data());
      return 2;
    }
    functions.push_back(*function);
  }
  if (functions.empty())
    functions.assign(std::begin(allMathFunctions), std::end(allMathFunctions));
  for (MathFunction function : functions)
    passed &= measure(function, 64, points);
  return passed ? 0 : 1;
}
