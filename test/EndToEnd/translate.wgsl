// The tools, piped together, make a binary that gives right values.
//
// RUN: coral-translate --import-wgsl %s \
// RUN:   | coral-opt --coral-bounds-check --coral-fma=policy=fused --coral-lower-f64 --coral-to-llvm \
// RUN:   | coral-translate --to-binary --target sm_90 -o %t.cubin
// RUN: coral-run %t.cubin --device emu --groups 1 --bind 0:0=f64:9,2,0.25 --bind 0:1=zeros:32 \
// RUN:   --print 0:1 | FileCheck %s --match-full-lines

// The last invocation reads past the end, and gets zero.
// CHECK: 4 2.414213562373095 1.5 1

@group(0) @binding(0) var<storage, read> input: array<f64>;
@group(0) @binding(1) var<storage, read_write> output: array<f64>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    output[i] = sqrt(input[i]) + 1.0;
}
