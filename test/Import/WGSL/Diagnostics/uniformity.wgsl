enable subgroups;

@group(0) @binding(0) var<storage> fixed: array<u32>;
@group(0) @binding(1) var<storage, read_write> changing: array<u32>;
var<workgroup> cell: u32;

fn sync_if(condition: bool) { if condition { workgroupBarrier(); } }
fn assign(p: ptr<function, u32>, x: u32) { *p = x; }
fn second(a: u32, b: u32) -> u32 { return b; }

@compute @workgroup_size(64)
fn after_return(@builtin(local_invocation_index) lane: u32) {
    if lane > 9 { return; }
    workgroupBarrier();
    workgroupBarrier();
}

@compute @workgroup_size(64)
fn through_argument() { sync_if(changing[0] == 0); }

@compute @workgroup_size(64)
fn through_pointer(@builtin(local_invocation_index) lane: u32) {
    var x = 0u;
    assign(&x, lane);
    sync_if(x == 0);
}

@compute @workgroup_size(64)
fn in_next_iteration(@builtin(local_invocation_index) lane: u32) {
    var x = 0u;
    for (var i = 0; i < 4; i++) {
        if x == 0 { storageBarrier(); }
        x = lane;
    }
}

@compute @workgroup_size(64)
fn after_break(@builtin(local_invocation_index) lane: u32) {
    loop {
        workgroupBarrier();
        if lane == 0 { break; }
    }
}

@compute @workgroup_size(64)
fn by_subgroup(@builtin(local_invocation_index) lane: u32) {
    _ = lane == 0 && subgroupAny(true);
    if subgroupMax(lane) == 31 { workgroupBarrier(); }
}

@compute @workgroup_size(64)
fn sound(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
    if group.x > fixed[0] + arrayLength(&changing) { return; }
    for (var i = lane; i < 100; i += 64) { if i == 70 { break; } }
    var x = lane;
    assign(&x, second(lane, 1));
    sync_if(x == workgroupUniformLoad(&cell));
    if subgroupMax(lane) == 31 { _ = subgroupAdd(1); }
    @diagnostic(off, subgroup_uniformity) if lane == 0 { _ = subgroupAdd(1); }
    workgroupBarrier();
}

// RUN: cd %S && coral-translate --import-wgsl %{s:basename} -o %t 2>&1 | diff uniformity.expected -
// RUN: not coral-translate --import-wgsl %s --strict 2>&1 | FileCheck %s --implicit-check-not=warning:
// CHECK: error:
