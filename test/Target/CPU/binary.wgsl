// A binary for any x86-64 runs without the compiler. Its entry points bear the
// names of C functions that its own code calls.
// RUN: coral compile %s --target cpu --switch processor=x86-64 -o %t.so
// RUN: coral-run %t.so --device cpu --entry floor --groups 1 --bind 0:0=f64:1.5,-2.5 --print 0:0 \
// RUN:   | FileCheck %s --check-prefix=FLOOR
// RUN: coral-run %t.so --device cpu --entry memset --groups 1 --bind 0:0=f64:1.5,-2.5 --print 0:0 \
// RUN:   | FileCheck %s --check-prefix=SWAP
// FLOOR: {{^}}1 -2{{$}}
// SWAP: {{^}}-2.5 1.5{{$}}

// RUN: llvm-nm -D %t.so | FileCheck %s --check-prefix=SYMBOLS
// SYMBOLS: T coral.resume.memset
// SYMBOLS: T coral.run.floor

// RUN: not coral compile %s --target cpu --switch processor=z80 -o %t.so 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: unknown processor 'z80'; use a name that Clang's -march takes

@group(0) @binding(0) var<storage, read_write> data: array<f64>;
var<workgroup> tile: array<f64, 2>;

@compute @workgroup_size(2)
fn floor(@builtin(local_invocation_index) i: u32) {
  data[i] = trunc(data[i] - fract(data[i] * 2));
}

@compute @workgroup_size(2)
fn memset(@builtin(local_invocation_index) i: u32) {
  tile[i] = data[i];
  workgroupBarrier();
  data[i] = tile[1 - i];
}
