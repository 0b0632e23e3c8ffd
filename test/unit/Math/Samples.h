//===- Samples.h - Operands that test the math library --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_UNIT_MATH_SAMPLES_H
#define CORAL_TEST_UNIT_MATH_SAMPLES_H

#include "coral/Math/Functions.h"

#include <functional>
#include <vector>

namespace coral::test {

inline constexpr MathFunction allMathFunctions[] = {
#define CORAL_MATH_FUNCTION(Id, name, Signature) MathFunction::Id,
#include "coral/Math/Functions.def"
};

using OperandVisitor = std::function<void(double x, double y)>;

/// The bound of Accuracy.def, in ULP.
double getErrorBound(MathFunction function);

/// Visits `count` operands from the intervals of Accuracy.def; the same ones
/// every time.
void forEachSample(MathFunction function, size_t count,
                   const OperandVisitor &visit);

/// Visits special values, the edges of ranges and of table cells, exact cases,
/// and the worst cases of range reduction.
void forEachHardCase(MathFunction function, const OperandVisitor &visit);

} // namespace coral::test

#endif // CORAL_TEST_UNIT_MATH_SAMPLES_H
