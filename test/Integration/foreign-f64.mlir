// RUN: %mlir-opt %s --pass-pipeline='builtin.module(coral-lower-f32,coral-lower-f64)' | FileCheck %s
// RUN: coral-opt %s --coral-lower-f32 --coral-lower-f64 | FileCheck %s
// RUN: not %mlir-opt %s --pass-pipeline='builtin.module(func.func(coral-lower-f64))' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NESTED
// NESTED: error: cannot declare the math library from within 'func.func'; run the pass on a module

// On the host, in f64 and in pairs of f32, which carry 48 bits.
// DEFINE: %{rest} = convert-scf-to-cf,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(coral-lower-f32,coral-lower-f64,%{rest})' \
// RUN:   | %mlir-runner | FileCheck %s --check-prefixes=VALUE,NATIVE
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(coral-lower-f64{mode=df64},%{rest})' \
// RUN:   | %mlir-runner | FileCheck %s --check-prefixes=VALUE,PAIRS
// RUN: %mlir-opt %s --pass-pipeline='builtin.module(convert-scf-to-cf,coral-lower-f64{mode=df64},%{rest})' \
// RUN:   | %mlir-runner | FileCheck %s --check-prefixes=VALUE,PAIRS

func.func private @printI64(i64)
func.func private @printNewline()

// CHECK-LABEL: func.func private @functions
// CHECK: scf.if
// CHECK-NEXT: call @__coral_pow_f64
// CHECK: call @__coral_fmod_f64
// CHECK: call @__coral_log2_f32
// CHECK-NOT: math.exp
// CHECK: arith.constant 2.718281828459045
// CHECK: math.sqrt
func.func private @functions(%x: f64, %y: f64) -> f64 {
  %is_less = arith.cmpf olt, %x, %y : f64
  %power = scf.if %is_less -> f64 {
    %p = math.powf %x, %y : f64
    scf.yield %p : f64
  } else {
    scf.yield %x : f64
  }
  %rest = arith.remf %power, %y : f64
  %narrow = arith.truncf %rest : f64 to f32
  %log = math.log2 %narrow : f32
  %wide = arith.extf %log : f32 to f64
  %one = arith.constant 1.0 : f64
  %e = math.exp %one : f64
  %root = math.sqrt %e : f64
  %r = arith.mulf %wide, %root : f64
  return %r : f64
}

// CHECK-LABEL: func.func private @vectors
// CHECK-COUNT-4: call @__coral_pow_f64
// CHECK-NOT: math.powf
func.func private @vectors(%x: vector<2x2xf64>, %y: vector<2x2xf64>) -> f64 {
  %p = math.powf %x, %y : vector<2x2xf64>
  %a = vector.extract %p[0, 1] : f64 from vector<2x2xf64>
  %b = vector.extract %p[1, 0] : f64 from vector<2x2xf64>
  %r = arith.subf %a, %b : f64
  return %r : f64
}

func.func private @harmonic(%n: i32) -> f64 {
  %1 = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %r = scf.for %i = %1 to %n step %1 iter_args(%sum = %zero) -> f64 : i32 {
    %x = arith.sitofp %i : i32 to f64
    %term = arith.divf %one, %x : f64
    %next = arith.addf %sum, %term : f64
    scf.yield %next : f64
  }
  return %r : f64
}

func.func private @print(%x: f64) attributes {coral.native_f64} {
  %scale = arith.constant 1.0e15 : f64
  %scaled = arith.mulf %x, %scale : f64
  %digits = arith.fptosi %scaled : f64 to i64
  func.call @printI64(%digits) : (i64) -> ()
  func.call @printNewline() : () -> ()
  return
}

func.func @main() {
  // log2(2^10 mod 10) sqrt(e)
  // VALUE: 32974425414002
  %two = arith.constant 2.0 : f64
  %ten = arith.constant 10.0 : f64
  %a = func.call @functions(%two, %ten) : (f64, f64) -> f64
  func.call @print(%a) : (f64) -> ()
  // NATIVE: 5187377517639621
  // PAIRS-NOT: 5187377517639621
  // PAIRS: 518737751763{{[0-9]+$}}
  %n = arith.constant 101 : i32
  %b = func.call @harmonic(%n) : (i32) -> f64
  func.call @print(%b) : (f64) -> ()
  // 3^3 - 4^2
  // VALUE: 11000000000000000
  %bases = arith.constant dense<[[2.0, 3.0], [4.0, 5.0]]> : vector<2x2xf64>
  %powers = arith.constant dense<[[4.0, 3.0], [2.0, 1.0]]> : vector<2x2xf64>
  %c = func.call @vectors(%bases, %powers) : (vector<2x2xf64>, vector<2x2xf64>) -> f64
  func.call @print(%c) : (f64) -> ()
  return
}
