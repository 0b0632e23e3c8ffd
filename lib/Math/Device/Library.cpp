//===- Library.cpp - The symbols that kernels call ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Library.h"

using namespace coral;
using libm::i32;

#define CORAL_Unary(symbol, name, T)                                           \
  T symbol(T x) { return T(libm::name(x)); }
#define CORAL_Binary(symbol, name, T)                                          \
  T symbol(T x, T y) { return T(libm::name(x, y)); }
#define CORAL_Scale(symbol, name, T)                                           \
  T symbol(T x, i32 n) { return T(libm::name(x, n)); }
#define CORAL_Exponent(symbol, name, T)                                        \
  i32 symbol(T x) { return libm::name(x); }

#define CORAL_MATH_FUNCTION(Id, name, Signature)                               \
  [[gnu::always_inline]] CORAL_##Signature(__coral_##name##_f64, name, double) \
      [[gnu::always_inline]] CORAL_##Signature(__coral_##name##_f32, name,     \
                                               float)

extern "C" {
#include "coral/Math/Functions.def"
}
