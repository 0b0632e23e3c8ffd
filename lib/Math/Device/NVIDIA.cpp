//===- NVIDIA.cpp - The symbols that the SASS back end calls --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA.h"

using coral::libm::u64;

namespace coral::libm {
/// The estimates of the MUFU instruction.
struct Hardware {
  static double reciprocal(double x) { return __nvvm_rcp_approx_ftz_d(x); }
  static float reciprocal(float x) { return __nvvm_rcp_approx_ftz_f(x); }
  static float rsqrt(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
  // Clang has no builtin for this one.
  static double rsqrt(double x) __asm__("llvm.nvvm.rsqrt.approx.ftz.d");
};
} // namespace coral::libm

using Routines = coral::libm::Refined<coral::libm::Hardware>;

#define CORAL_EXPORT extern "C" [[gnu::always_inline]]

CORAL_EXPORT double __coral_nv_div_f64(double a, double b) {
  return Routines::divide(a, b);
}
CORAL_EXPORT double __coral_nv_div_by_f64(double a, double b, double r) {
  return Routines::divideByConstant(a, b, r);
}
CORAL_EXPORT double __coral_nv_rcp_f64(double b) {
  return Routines::reciprocal(b);
}
CORAL_EXPORT double __coral_nv_sqrt_f64(double x) { return Routines::root(x); }

CORAL_EXPORT float __coral_nv_div_f32(float a, float b) {
  return Routines::divide(a, b);
}
CORAL_EXPORT float __coral_nv_rcp_f32(float b) {
  return Routines::reciprocal(b);
}
CORAL_EXPORT float __coral_nv_sqrt_f32(float x) { return Routines::root(x); }

CORAL_EXPORT u64 __coral_nv_udiv_u64(u64 a, u64 b) {
  return Routines::divideWhole(a, b).quotient;
}
CORAL_EXPORT u64 __coral_nv_urem_u64(u64 a, u64 b) {
  return Routines::divideWhole(a, b).remainder;
}
