//===- Library.h - Every function of Functions.def ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Accuracy.def has the error bound of each, and the intervals that test it. An
// f32 function is the f64 one, rounded.
//
//===----------------------------------------------------------------------===//

#ifndef CORAL_MATH_DEVICE_LIBRARY_H
#define CORAL_MATH_DEVICE_LIBRARY_H

#include "Erf.h"
#include "Exact.h"
#include "Exp.h"
#include "Gamma.h"
#include "Hyperbolic.h"
#include "InverseTrig.h"
#include "Log.h"
#include "Pow.h"
#include "Roots.h"
#include "Trig.h"

#endif // CORAL_MATH_DEVICE_LIBRARY_H
