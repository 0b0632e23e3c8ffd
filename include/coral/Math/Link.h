//===- Link.h - Links the math library into a module ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_MATH_LINK_H
#define CORAL_MATH_LINK_H

#include "coral/Support/Result.h"

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace coral {

/// Defines the `__coral_*` library functions that `module` declares and uses,
/// and what they need, all with internal linkage. Other declarations stay as
/// they are. Fails if a declaration has the wrong type. May be called again.
///
/// The functions themselves are `alwaysinline`. Their rare paths are `cold
/// noinline` functions of scalars, and their tables are constants in address
/// space 1. Besides those of Functions.def there are, for NVIDIA targets only:
///
///   T   __coral_nv_div_{f64,f32}(T a, T b)     a / b, correctly rounded
///   T   __coral_nv_rcp_{f64,f32}(T b)          1 / b, correctly rounded
///   T   __coral_nv_sqrt_{f64,f32}(T x)         correctly rounded
///   f64 __coral_nv_div_by_f64(f64 a, f64 b, f64 r)
///                                              a / b, correctly rounded, given
///                                              r = 1 / b, 2^-64 <= |b| <= 2^64
///   i64 __coral_nv_{udiv,urem}_u64(i64, i64)   for a divisor other than zero
///
/// These hold no division or square root; the others do.
Status linkMathLibrary(llvm::Module &module);

/// The same for libdevice's names, `__nv_*`. These call the functions above,
/// and NVVM intrinsics that the waist lacks.
Status linkLibdevice(llvm::Module &module);

/// Defines the declared functions `wanted` from any library's bitcode, and
/// reads only the bodies that they reach.
Status linkBitcode(llvm::ArrayRef<unsigned char> bitcode, llvm::Module &module,
                   llvm::ArrayRef<const llvm::Function *> wanted);

} // namespace coral

#endif // CORAL_MATH_LINK_H
