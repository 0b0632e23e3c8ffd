// RUN: coral-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{expects three positive workgroup sizes}}
coral.kernel "main" = @main workgroup_size [8, 0, 1]
func.func @main() { return }

// -----

// expected-error @+1 {{expects @main to be a defined function without arguments or results}}
coral.kernel "main" = @main workgroup_size [1, 1, 1]
func.func @main(%x: i32) { return }

// -----

// expected-error @+1 {{cannot lie in the space workgroup}}
coral.binding @x workgroup(0, 0) size 4 element ""

// -----

// expected-error @+1 {{can only be writable in the space storage}}
coral.binding @x uniform(0, 0) writable size 4 element ""

// -----

// expected-error @+1 {{cannot lie in the space storage}}
coral.global @x storage size 4 align 4

// -----

// expected-error @+1 {{can only be zeroed in the space workgroup}}
coral.global @x private size 4 align 4 zeroed

// -----

// expected-error @+1 {{expects a power of two as alignment, but got 12}}
coral.global @x private size 12 align 12

// -----

// expected-error @+1 {{expects coral.fma to be "auto", "fused" or "separate", but got "fast"}}
func.func @f() attributes {coral.fma = "fast"} { return }

// -----

// expected-error @+1 {{has the unknown attribute "coral.quick"}}
func.func @f() attributes {coral.quick} { return }

// -----

func.func @f() {
  // expected-error @+1 {{expects @f to be a binding, a global or a table}}
  %p = coral.address_of @f : <storage>
  return
}

// -----

coral.table @k = [0]
func.func @f() {
  // expected-error @+1 {{expects a pointer into constant, but got '!coral.ptr<storage>'}}
  %p = coral.address_of @k : <storage>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects a pointer into function, but got '!coral.ptr<private>'}}
  %p = coral.variable size 4 align 4 : <private>
  return
}

// -----

func.func @f(%p: !coral.ptr<workgroup>) {
  // expected-error @+1 {{expects a pointer into storage or uniform, but got '!coral.ptr<workgroup>'}}
  %n = coral.array_length %p stride 4 : <workgroup>
  return
}

// -----

func.func @f(%p: !coral.ptr<storage>) {
  // expected-error @+1 {{expects a stride above zero}}
  %n = coral.array_length %p stride 0 : <storage>
  return
}

// -----

func.func @f(%p: !coral.ptr<uniform>, %x: f32) {
  // expected-error @+1 {{cannot write to the space uniform}}
  coral.store %x, %p : <uniform>, f32
  return
}

// -----

func.func @f(%p: !coral.ptr<constant>) {
  // expected-error @+1 {{cannot write to the space constant}}
  coral.zero %p, 4 of f32 : <constant>
  return
}

// -----

func.func @f(%p: !coral.ptr<function>) {
  // expected-error @+1 {{expects a pointer into workgroup, storage or physical, but got '!coral.ptr<function>'}}
  %x = coral.atomic_load %p : <function>, i32
  return
}

// -----

func.func @f(%p: !coral.ptr<storage>, %x: f32) {
  // expected-error @+1 {{cannot apply xor to 'f32'}}
  %old = coral.atomic_rmw xor %p, %x : <storage>, f32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{cannot apply sub to 'i32'}}
  %y = coral.subgroup_reduce sub reduce %x : i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{expects a power of two up to 32 as cluster, but got 64}}
  %y = coral.subgroup_reduce add reduce %x cluster 64 : i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects one coral.reconverge as its only user}}
  %t = coral.diverge
  coral.reconverge %t
  coral.reconverge %t
  return
}

// -----

func.func @f(%t: !coral.token) {
  // expected-error @+1 {{expects the token of a coral.diverge}}
  coral.reconverge %t
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{expects a float as its first argument}}
  %y = coral.math exp(%x) : (i32) -> i32
  return
}

// -----

func.func @f(%x: f64) {
  // expected-error @+1 {{expects the type '(f64, f64) -> f64', but got '(f64) -> f64'}}
  %y = coral.math pow(%x) : (f64) -> f64
  return
}
