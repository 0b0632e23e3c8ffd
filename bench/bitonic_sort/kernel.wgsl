// Sorts each segment of 1024 keys with a bitonic network, and records where each key came from.
struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> unsorted: array<f32>;
@group(0) @binding(1) var<storage, read_write> sorted: array<f32>;
@group(0) @binding(2) var<storage, read_write> order: array<u32>;
@group(0) @binding(3) var<uniform> p: Params;

const SEGMENT = 1024u;
const THREADS = SEGMENT / 2u;
const PADDING = 3.4e38f;
var<workgroup> keys: array<f32, SEGMENT>;
var<workgroup> origins: array<u32, SEGMENT>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3<u32>) {
    let first = group.x * SEGMENT;
    for (var part = 0u; part < 2u; part++) {
        let i = part * THREADS + t;
        var key = PADDING;
        if first + i < p.n { key = unsorted[first + i]; }
        keys[i] = key;
        origins[i] = first + i;
    }
    workgroupBarrier();
    for (var level = 1u; level <= 10u; level++) {
        let ascending = (t & (1u << (level - 1u))) == 0u;
        for (var stage = level; stage > 0u; stage--) {
            let stride = 1u << (stage - 1u);
            let low = 2u * t - (t & (stride - 1u));
            let high = low + stride;
            let a = keys[low];
            let b = keys[high];
            if (a > b) == ascending {
                keys[low] = b;
                keys[high] = a;
                let origin = origins[low];
                origins[low] = origins[high];
                origins[high] = origin;
            }
            workgroupBarrier();
        }
    }
    for (var part = 0u; part < 2u; part++) {
        let i = part * THREADS + t;
        if first + i < p.n {
            sorted[first + i] = keys[i];
            order[first + i] = origins[i];
        }
    }
}
