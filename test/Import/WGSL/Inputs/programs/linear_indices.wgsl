// what: the linear indices count the whole grid, x first (WGSL, linear_indexing)
// groups: 2,2,2
// in: 0
// out: 0 0 1 1 0 0 1 1 2 2 3 3 2 2 3 3 4 4 5 5 4 4 5 5 6 6 7 7 6 6 7 7

enable subgroup_size_control;
requires linear_indexing;

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

@compute @workgroup_size(2, 2) @subgroup_size(32)
fn main(@builtin(global_invocation_index) index: u32, @builtin(workgroup_index) group: u32) {
    dst[index] = group + src[0];
}
