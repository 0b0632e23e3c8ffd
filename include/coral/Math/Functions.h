//===- Functions.h - The math library, seen from the host -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_FUNCTIONS_H
#define CORAL_MATH_FUNCTIONS_H

#include <optional>
#include <string>
#include <string_view>

namespace coral {

enum class MathFunction {
#define CORAL_MATH_FUNCTION(Id, name, Signature) Id,
#include "coral/Math/Functions.def"
};

/// The type of a function, where T is f64 or f32.
enum class MathSignature {
  Unary,    ///< T (T)
  Binary,   ///< T (T, T)
  Scale,    ///< T (T, i32)
  Exponent, ///< i32 (T)
};

MathSignature getMathSignature(MathFunction function);

/// The name in Functions.def, such as "exp".
std::string_view getMathName(MathFunction function);
std::optional<MathFunction> findMathFunction(std::string_view name);

/// The symbol that device code calls for floats of `width` (32 or 64) bits.
std::string getMathSymbol(MathFunction function, unsigned width);

/// Returns the bits that every device computes, NaN payloads aside. A function
/// of one operand ignores `y`. An i32 operand or result travels as a float.
double evaluateMath(MathFunction function, double x, double y = 0);
float evaluateMath(MathFunction function, float x, float y = 0);

} // namespace coral

#endif // CORAL_MATH_FUNCTIONS_H
