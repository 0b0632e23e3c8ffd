// Needs all that a launch provides: the sizes, parameters, workgroup memory, a barrier, a stack,
// constants and a table in global memory.
@group(0) @binding(0) var<storage, read_write> output: array<u32>;
@group(0) @binding(1) var<uniform> seed: u32;
var<workgroup> tile: array<u32, 12000>;

@compute @workgroup_size(4, 3, 2)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) count: vec3<u32>,
        @builtin(local_invocation_index) lane: u32) {
    let i = ((group.z * count.y + group.y) * count.x + group.x) * 24u + lane;
    var primes = array(2u, 3u, 5u, 7u, 11u, 13u, 17u);
    var counts: array<u32, 100>;
    for (var n = 0u; n < seed; n++) { counts[(i + n * n) % 100u] += primes[(i + n) % 7u]; }
    tile[11999u - lane * 499u] = counts[(i + 1u) % 100u] + bitcast<vec2<u32>>(sin(f64(i) * 1e22)).x;
    workgroupBarrier();
    output[i] = tile[11999u - (lane + seed) % 24u * 499u];
}
