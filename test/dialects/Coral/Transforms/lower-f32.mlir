// RUN: coral-opt %s --coral-lower-f32 | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: coral-opt %s --coral-lower-f32=mode=precise \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PRECISE --implicit-check-not=coral.estimate

// CHECK-LABEL: @quotients
// FAST: %[[INVERSE:.*]] = coral.estimate rcp %arg1
// FAST: %[[Q:.*]] = arith.mulf %arg0, %[[INVERSE]] : f32
// FAST: %[[QUARTER:.*]] = arith.constant 2.5{{0*}}e-01
// FAST: arith.mulf %[[Q]], %[[QUARTER]]
// FAST: coral.estimate sqrt
// PRECISE-COUNT-2: arith.divf
// PRECISE: math.sqrt
func.func @quotients(%a: f32, %b: f32) -> f32 {
  %four = arith.constant 4.0 : f32
  %q = arith.divf %a, %b : f32
  %r = arith.divf %q, %four : f32
  %s = math.sqrt %r : f32
  return %s : f32
}

// CHECK-LABEL: @half
// CHECK: arith.extf %arg0 : f16 to f32
// FAST: arith.constant 1.44269502
// FAST: coral.estimate exp2
// PRECISE: call @__coral_exp_f32
// CHECK: arith.truncf %{{.*}} : f32 to f16
func.func @half(%x: f16) -> f16 {
  %y = coral.math exp(%x) : (f16) -> f16
  return %y : f16
}

// CHECK-LABEL: @no_estimate
// CHECK: arith.constant 0.841470957 : f32
// CHECK: call @__coral_tanh_f32
// CHECK: coral.math exp(%arg1)
// CHECK: arith.divf %{{.*}} : f64
func.func @no_estimate(%x: f32, %wide: f64) -> (f32, f32, f64) {
  %one = arith.constant 1.0 : f32
  %folded = coral.math sin(%one) : (f32) -> f32
  %y = coral.math tanh(%x) : (f32) -> f32
  %e = coral.math exp(%wide) : (f64) -> f64
  %q = arith.divf %e, %wide : f64
  return %folded, %y, %q : f32, f32, f64
}
