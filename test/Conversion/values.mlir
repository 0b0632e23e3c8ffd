// Operations that the conversion expands, on inputs that only the run knows.
// RUN: coral run %s --device cpu --groups 1 --bind 0:0=i64:-3,0x7fffffffffffffff \
// RUN:   --bind 0:1=f64:0.49999999999999994,-2.5,7 --print 0:0 --print 0:1 | FileCheck %s

// The high words of (2^64 - 3)(2^63 - 1) and of -3 (2^63 - 1).
// CHECK: 9223372036854775805{{[[:space:]]+}}-2
// Both roundings, and the least of 7 and the 64 local indices less one.
// CHECK: 0{{[.0]*[[:space:]]+}}-3{{[.0]*[[:space:]]+}}-1

coral.binding @integers storage(0, 0) writable size 16 element "i64"
coral.binding @reals storage(0, 1) writable size 24 element "f64"
coral.kernel "main" = @main workgroup_size [64, 1, 1]

func.func @main() {
  %integers = coral.address_of @integers : <storage>
  %reals = coral.address_of @reals : <storage>
  %index = coral.builtin local_index
  %one = arith.constant 1 : i32
  %less = arith.subi %index, %one : i32
  %real = arith.sitofp %less : i32 to f64
  %least = coral.offset %reals + 16 : <storage>
  %old = coral.atomic_rmw fmin %least, %real : <storage>, f64
  %is_chosen = arith.cmpi eq, %index, %one : i32
  cf.cond_br %is_chosen, ^compute, ^done
^compute:
  %x = coral.load %integers : <storage>, i64
  %y = coral.load %integers + 8 : <storage>, i64
  %low, %unsigned = arith.mului_extended %x, %y : i64
  %same, %signed = arith.mulsi_extended %x, %y : i64
  coral.store %unsigned, %integers : <storage>, i64
  coral.store %signed, %integers + 8 : <storage>, i64
  %a = coral.load %reals : <storage>, f64
  %b = coral.load %reals + 8 : <storage>, f64
  %down = math.round %a : f64
  %away = math.round %b : f64
  coral.store %down, %reals : <storage>, f64
  coral.store %away, %reals + 8 : <storage>, f64
  cf.br ^done
^done:
  return
}
