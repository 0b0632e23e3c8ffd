// On the emulator the cycle model stands in for time. Less loop overhead wins, and the binary
// gives the values of the source.
//
// RUN: coral tune %s --device emu --groups 1 --bind 0:0=u32:1000,0 -o %t.cubin 2>&1 \
// RUN:   | FileCheck %s
// CHECK: coral: the defaults: {{[0-9]+}} registers, {{[0-9]+}} modelled cycles
// CHECK: best of {{[0-9]+}} on emu{{.*}}: --switch unroll=16 {{.*}}(0.{{[0-9]+}} of the default
// RUN: coral run %t.cubin --device emu --groups 1 --bind 0:0=u32:1000,0 --print 0:0 \
// RUN:   | FileCheck %s --check-prefix=VALUES
// VALUES: 1000 2189781389
//
// A choice that the user has made stays.
// RUN: coral tune %s --device emu --groups 1 --bind 0:0=u32:10,0 -o %t.cubin --json \
// RUN:   --switch unroll=2 | FileCheck %s --check-prefix=JSON --implicit-check-not=unroll
// JSON: "best": {
// JSON: "same_results": true
// JSON: "trials": [
//
// RUN: %exits 2 coral tune %s --device cpu --groups 1 --bind 0:0=u32:1,0 -o %t.so \
// RUN:   | FileCheck %s --check-prefix=CPU
// CPU: only the SASS back end has choices to tune
// RUN: %exits 2 coral tune %s --groups 1 | FileCheck %s --check-prefix=OUTPUT
// OUTPUT: name a file for the best binary with -o OUT
// RUN: %exits 1 coral tune %t.cubin --groups 1 -o %t.other | FileCheck %s --check-prefix=BINARY
// BINARY: is already compiled; tune its source

@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>;

@compute @workgroup_size(1)
fn main() {
    var hash = 1u;
    for (var i = 0u; i < data[0]; i++) {
        hash = (hash ^ (hash >> 3)) * 5;
    }
    data[1] = hash;
}
