// what: an entry point may take its built-in values in a struct
// groups: 2
// in: 1
// out: 0 1 2 3 0x00200001 104 105 106 107

enable subgroups;

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;

struct Ids {
    @builtin(global_invocation_id) global: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(subgroup_size) width: u32,
    @builtin(num_subgroups) subgroups: u32,
}

var<private> größe = 100u;

@compute @workgroup_size(2, 2)
fn main(ids: Ids, @builtin(local_invocation_id) local: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
    let i = 4 * ids.group.x + 2 * local.y + ids.global.x % 2;
    größe += lane + 4;
    dst[i + ids.group.x] = select(i, größe, ids.group.x == 1);
    if i == 0 { dst[4] = (ids.width << 16) + ids.subgroups; }
}
