// Before sm_80, ATOMG.CAS cannot compare with RZ.
// RUN: coral compile %s --target sm_75 --emit asm | FileCheck %s --check-prefix=CODE
// CODE: ATOMG.E.CAS{{.*}}], R{{[0-9]+}}, R
// RUN: coral run %s --device emu:sm_70 --groups 1 --bind 0:0=u32:0,5 --print 0:0 | FileCheck %s
// CHECK: 7 5

@group(0) @binding(0) var<storage, read_write> cells: array<atomic<u32>, 2>;

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) i: u32) {
    _ = atomicCompareExchangeWeak(&cells[i], 0u, 7u);
}
