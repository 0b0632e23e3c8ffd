//===- Judge.h - Measures results against MPFR ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_UNIT_MATH_JUDGE_H
#define CORAL_TEST_UNIT_MATH_JUDGE_H

#include "coral/Math/Functions.h"

#include <string>

namespace coral::test {

/// Keeps the worst error of one function. A wrong NaN, a wrong sign of zero,
/// and a miss of a result that is exactly a float count as infinite errors.
class Judge {
public:
  /// With `screen`, MPFR sees only the results that long double finds within
  /// 0.02 ULP of the worst so far.
  Judge(MathFunction function, unsigned width, bool screen = false)
      : function(function), width(width), screen(screen) {}

  void record(double x, double y, double result);
  /// Records what evaluateMath gives. For f32, rounds the operands first.
  void evaluate(double x, double y);

  bool passes() const;
  /// One line: the function, its worst error, and where that is.
  std::string report() const;

private:
  double measure(double result, long double truth, double x) const;

  MathFunction function;
  unsigned width;
  bool screen;
  size_t count = 0;
  double worst = 0, worstX = 0, worstY = 0;
};

} // namespace coral::test

#endif // CORAL_TEST_UNIT_MATH_JUDGE_H
