// A column of a 32 x 32 tile lies in one bank, until gaps move its elements apart.
//
// RUN: coral run %s --device emu --groups 1 --bind 0:0=zeros:16 --print 0:0 --json \
// RUN:   --switch disable=skew | FileCheck %s -DBYTES=4096
// RUN: coral run %s --device emu --groups 1 --bind 0:0=zeros:16 --print 0:0 --json \
// RUN:   | FileCheck %s -DBYTES=4224
// CHECK: "shared_bytes": [[BYTES]]
// CHECK: [1, 33, 65, 97]

@group(0) @binding(0) var<storage, read_write> column: array<u32>;
var<workgroup> tile: array<array<u32, 32>, 32>;

@compute @workgroup_size(32, 32)
fn main(@builtin(local_invocation_id) id: vec3u) {
    tile[id.y][id.x] = id.y * 32 + id.x;
    workgroupBarrier();
    let value = tile[id.x][id.y];
    if id.y == 1 {
        column[id.x] = value;
    }
}
