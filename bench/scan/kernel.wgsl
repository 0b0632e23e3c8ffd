// The inclusive prefix sum of each row, one row per workgroup, a tile of 1024 values at a time.
enable subgroups;

struct Params { quads: u32 }  // the length of a row, in fours

@group(0) @binding(0) var<storage, read> values: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> sums: array<vec4<u32>>;
@group(0) @binding(2) var<uniform> p: Params;

const THREADS = 256u;
const LANES = 32u;
const SUBGROUPS = THREADS / LANES;
var<workgroup> totals: array<u32, SUBGROUPS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3<u32>) {
    let lane = t % LANES;
    let subgroup = t / LANES;
    let row = group.x * p.quads;
    var carry = 0u;
    for (var tile = 0u; tile < p.quads; tile += THREADS) {
        let i = tile + t;
        var v = vec4(0u);
        if i < p.quads { v = values[row + i]; }
        v.y += v.x;
        v.z += v.y;
        v.w += v.z;
        let through = subgroupInclusiveAdd(v.w);
        if lane == LANES - 1u { totals[subgroup] = through; }
        workgroupBarrier();
        var total = 0u;
        if lane < SUBGROUPS { total = totals[lane]; }
        let running = subgroupInclusiveAdd(total);
        let before = carry + subgroupShuffle(running - total, subgroup) + through - v.w;
        if i < p.quads { sums[row + i] = v + before; }
        carry += subgroupBroadcast(running, LANES - 1u);
        workgroupBarrier();
    }
}
