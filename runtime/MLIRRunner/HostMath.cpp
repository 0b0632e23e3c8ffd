//===- HostMath.cpp - The math library for host code ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `--coral-lower-f64` on a whole module makes its host functions call these,
// which give the same bits as the kernels' own.
//
//===----------------------------------------------------------------------===//

#include "coral/Math/Functions.h"

using coral::evaluateMath;
using coral::MathFunction;

#define CORAL_Unary(symbol, T, Id)                                             \
  T symbol(T x) { return evaluateMath(MathFunction::Id, x); }
#define CORAL_Binary(symbol, T, Id)                                            \
  T symbol(T x, T y) { return evaluateMath(MathFunction::Id, x, y); }
// Upstream has no operation of these types.
#define CORAL_Scale(symbol, T, Id)
#define CORAL_Exponent(symbol, T, Id)

extern "C" {
#define CORAL_MATH_FUNCTION(Id, name, Signature)                               \
  CORAL_##Signature(__coral_##name##_f64, double, Id)                          \
      CORAL_##Signature(__coral_##name##_f32, float, Id)
#include "coral/Math/Functions.def"
}
