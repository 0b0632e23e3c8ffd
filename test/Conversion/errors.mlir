// RUN: coral-opt %s --coral-to-llvm --split-input-file --verify-diagnostics

coral.binding @in storage(0, 0) size 4 element ""
coral.kernel "main" = @main workgroup_size [1, 1, 1]
func.func @main() {
  %p = coral.address_of @in : <storage>
  %x = arith.constant 1 : i32
  // expected-error @+1 {{cannot write to the read-only binding 'in'}}
  coral.store %x, %p : <storage>, i32
  return
}

// -----

coral.binding @data storage(0, 0) writable size 8 element ""
coral.kernel "main" = @main workgroup_size [1, 1, 1]
func.func @main() {
  %p = coral.address_of @data : <storage>
  %x = coral.load %p : <storage>, f64
  // expected-error @+1 {{'math.exp' op is not supported; docs/dialect.md lists what is}}
  %y = math.exp %x : f64
  coral.store %y, %p : <storage>, f64
  return
}

// -----

coral.kernel "main" = @main workgroup_size [1, 1, 1]
func.func private @elsewhere()
func.func @main() {
  // expected-error @+1 {{the function 'elsewhere' has no body}}
  call @elsewhere() : () -> ()
  return
}

// -----

coral.kernel "main" = @main workgroup_size [1, 1, 1]
func.func private @sink(vector<2xf32>)
func.func @main() {
  // expected-error @+1 {{expects scalars, but got 'vector<2xf32>'}}
  %v = arith.constant dense<1.0> : vector<2xf32>
  call @sink(%v) : (vector<2xf32>) -> ()
  return
}

// -----

// expected-error @+1 {{a variable of 4000000000 bytes is too large; use a storage buffer}}
coral.global @huge workgroup size 4000000000 align 4
coral.kernel "main" = @main workgroup_size [1, 1, 1]
func.func @main() {
  %p = coral.address_of @huge : <workgroup>
  %x = coral.atomic_load %p : <workgroup>, i32
  return
}

// -----

coral.binding @a uniform(0, 0) size 4 element ""
coral.binding @b uniform(0, 1) size 4 element ""
coral.binding @out storage(0, 2) writable size 4 element ""
coral.kernel "main" = @main workgroup_size [1, 1, 1]
func.func @main() {
  %a = coral.address_of @a : <uniform>
  %b = coral.address_of @b : <uniform>
  %out = coral.address_of @out : <storage>
  %c = coral.load %a : <uniform>, i1
  // expected-error @+1 {{a pointer into uniform memory cannot be chosen at run time}}
  %p = arith.select %c, %a, %b : !coral.ptr<uniform>
  coral.copy %p to %out, 1 of i32 : <uniform>, <storage>
  return
}

// -----

// expected-error @+1 {{the function 'loose' belongs to no coral.kernel}}
func.func @loose() { return }
