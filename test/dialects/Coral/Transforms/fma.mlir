// RUN: coral-opt %s --coral-fma | FileCheck %s --check-prefixes=CHECK,BOTH,AUTO
// RUN: coral-opt %s --coral-fma=policy=fused | FileCheck %s --check-prefixes=CHECK,BOTH,FUSED
// RUN: coral-opt %s --coral-fma=policy=separate | FileCheck %s --check-prefixes=CHECK,SEPARATE

// CHECK-LABEL: @signs
// BOTH-NEXT: %[[MINUS_C:.*]] = arith.negf %arg2
// BOTH-NEXT: %[[FIRST:.*]] = math.fma %arg0, %arg1, %[[MINUS_C]]
// BOTH-NEXT: %[[MINUS_A:.*]] = arith.negf %arg0
// BOTH-NEXT: %[[SECOND:.*]] = math.fma %[[MINUS_A]], %arg1, %[[FIRST]]
// BOTH-NEXT: math.fma %arg0, %arg1, %[[SECOND]]
// SEPARATE-NOT: math.fma
func.func @signs(%a: f64, %b: f64, %c: f64) -> f64 {
  %p = arith.mulf %a, %b fastmath<contract> : f64
  %x = arith.subf %p, %c fastmath<contract> : f64
  %q = arith.mulf %a, %b fastmath<contract> : f64
  %y = arith.subf %x, %q fastmath<contract> : f64
  %r = arith.mulf %a, %b fastmath<contract> : f64
  %n = arith.negf %r : f64
  %z = arith.subf %y, %n fastmath<contract> : f64
  return %z : f64
}

// CHECK-LABEL: @left_product_wins
// BOTH-NEXT: %[[RIGHT:.*]] = arith.mulf %arg1, %arg1
// BOTH-NEXT: math.fma %arg0, %arg0, %[[RIGHT]]
func.func @left_product_wins(%a: f32, %b: f32) -> f32 {
  %p = arith.mulf %a, %a fastmath<contract> : f32
  %q = arith.mulf %b, %b fastmath<contract> : f32
  %s = arith.addf %p, %q fastmath<contract> : f32
  return %s : f32
}

// CHECK-LABEL: @strict_product_stays_rounded
// CHECK-NOT: math.fma
func.func @strict_product_stays_rounded(%a: f64, %b: f64, %c: f64) -> f64 {
  %p = arith.mulf %a, %b : f64
  %s = arith.addf %p, %c fastmath<contract> : f64
  return %s : f64
}

// CHECK-LABEL: @butterfly
// BOTH-NOT: arith.mulf
// BOTH-COUNT-2: math.fma
func.func @butterfly(%a: f64, %w: f64, %c: f64) -> (f64, f64) {
  %t = arith.mulf %a, %w fastmath<contract> : f64
  %up = arith.addf %c, %t fastmath<contract> : f64
  %down = arith.subf %c, %t fastmath<contract> : f64
  return %up, %down : f64, f64
}

// CHECK-LABEL: @product_is_also_seen
// AUTO-NOT: math.fma
// FUSED: math.fma
func.func @product_is_also_seen(%a: f64, %b: f64, %c: f64) -> (f64, f64) {
  %p = arith.mulf %a, %b fastmath<contract> : f64
  %s = arith.addf %p, %c fastmath<contract> : f64
  return %p, %s : f64, f64
}

// CHECK-LABEL: @dekker_split
// AUTO-NOT: math.fma
// FUSED-COUNT-2: math.fma
func.func @dekker_split(%a: f32, %splitter: f32) -> f32 {
  %t = arith.mulf %splitter, %a fastmath<contract> : f32
  %d = arith.subf %t, %a fastmath<contract> : f32
  %hi = arith.subf %t, %d fastmath<contract> : f32
  return %hi : f32
}

// CHECK-LABEL: @typed_zero
// AUTO-NOT: math.fma
func.func @typed_zero(%a: f64, %b: f64) -> f64 {
  %p = arith.mulf %a, %b fastmath<contract> : f64
  %zero = arith.subf %p, %p fastmath<contract> : f64
  return %zero : f64
}

// CHECK-LABEL: @through_a_call_and_a_variable
// BOTH-NEXT: math.fma %arg0, %arg0, %arg1
func.func @square(%a: f64) -> f64 {
  %p = arith.mulf %a, %a fastmath<contract> : f64
  return %p : f64
}
func.func @through_a_call_and_a_variable(%a: f64, %c: f64) -> f64 {
  %v = coral.variable size 8 align 8 : <function>
  %p = call @square(%a) : (f64) -> f64
  coral.store %p, %v : <function>, f64
  %q = coral.load %v : <function>, f64
  %s = arith.addf %q, %c fastmath<contract> : f64
  return %s : f64
}

// CHECK-LABEL: @attribute_forbids
// CHECK-NOT: math.fma
func.func @attribute_forbids(%a: f64, %c: f64) -> f64 attributes {coral.fma = "separate"} {
  %p = call @square(%a) : (f64) -> f64
  %s = arith.addf %p, %c fastmath<contract> : f64
  return %s : f64
}

// CHECK-LABEL: @attribute_permits
// CHECK: math.fma
func.func @attribute_permits(%a: f64, %c: f64) -> f64 attributes {coral.fma = "auto"} {
  %p = call @square(%a) : (f64) -> f64
  %s = arith.addf %p, %c fastmath<contract> : f64
  return %s : f64
}
