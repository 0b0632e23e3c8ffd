// RUN: coral compile %s --target sm_61 --emit ptx | FileCheck %s --check-prefix=PASCAL
// RUN: coral compile %s --target sm_90 --emit ptx | FileCheck %s
// PASCAL: ld.volatile.global.b32
// CHECK: ld.relaxed.gpu.global.b32

@group(0) @binding(0) var<storage, read> counts: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read_write> copies: array<u32>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) i: u32) {
    copies[i] = atomicLoad(&counts[i]);
}
