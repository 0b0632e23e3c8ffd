// A load with its whole check leaves a loop from under a condition. One whose check the condition
// has absorbed stays, or it would read beyond its buffer.
//
// RUN: coral compile %s --target sm_90 --emit llvm | FileCheck %s
// CHECK:     masked.load.v1f32
// CHECK:     phi i32
// CHECK-NOT: call {{.*}}masked.load.v1f32
// RUN: coral run %s --device emu --groups 1 --bind 0:0=f32:1,2,4 --bind 0:1=u32:0,0,0,0 \
// RUN:   --bind 0:2=f32:3,3,3,3 --print 0:2 | FileCheck %s --check-prefix=VALUES
// VALUES: 3 4 4 0

@group(0) @binding(0) var<storage, read> masses: array<f32>;
@group(0) @binding(1) var<storage, read> rows: array<array<u32, 4>>;
@group(0) @binding(2) var<storage, read_write> data: array<f32>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var sum = 0f;
    for (var j = 0u; j < u32(data[id.x]); j++) {
        if j == id.x { continue; }
        sum += masses[id.x] * f32(j);
        if arrayLength(&rows) > 1000 { sum += f32(rows[1000][id.x]); }
    }
    data[id.x] = sum;
}
