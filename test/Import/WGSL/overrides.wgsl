// RUN: coral-translate --import-wgsl %s --strict --override gain=-0.1 | FileCheck %s --check-prefix=DEFAULT
// RUN: coral-translate --import-wgsl %s --override 7=32 --override gain=2 --override wide=18446744073709551615 \
// RUN:   | FileCheck %s --check-prefix=GIVEN
// RUN: coral run %s --device cpu --groups 1 --override gain=0.1 --override width=3 --bind 0:0=zeros:16 --print 0:0 \
// RUN:   | FileCheck %s --check-prefix=VALUES
// RUN: not coral run %s --device cpu --groups 1 --bind 0:0=zeros:16 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not coral-translate --import-wgsl %s --override gain=1 --override width=-1 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not coral-translate --import-wgsl %s --override gain=1 --override widht=1 2>&1 | FileCheck %s --check-prefix=NAME

// DEFAULT-DAG: coral.override "gain" = "-0.1"
// DEFAULT-DAG: coral.override "cells" = "16"
// DEFAULT-DAG: coral.global @tile workgroup size 128
// DEFAULT-DAG: workgroup_size [8, 1, 1]

// GIVEN-DAG: coral.override "cells" = "64"
// GIVEN-DAG: coral.override "wide" = "18446744073709551615"
// GIVEN-DAG: coral.global @tile workgroup size 512
// GIVEN-DAG: workgroup_size [32, 1, 1]

// VALUES: 0.1 7

// MISSING: error: the override 'gain' has no value; pass '--override gain=VALUE'
// RANGE: error: '-1' is not a value for the override 'width' of type 'u32'
// NAME: error: the shader has no override 'widht'; did you mean 'width'?

@id(7) override width = 8u;
override cells = 2 * width;
override gain: f64;
override wide = 1lu;
override unused: bool;

@group(0) @binding(0) var<storage, read_write> result: array<f64>;
var<workgroup> tile: array<f64, cells>;

@compute @workgroup_size(width)
fn main() {
    result[0] = gain + tile[0];
    result[1] = f64(u64(cells) + wide);
}
