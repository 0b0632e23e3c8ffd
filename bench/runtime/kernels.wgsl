// The kernels of the runtime's benchmark. Their results are checked on the host.
struct Params { mask: u32, salt: u32 }

@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> result: array<u32>;
@group(0) @binding(2) var<uniform> p: Params;

// Each element depends on a distant one of the launch before, so a launch that
// starts early, or reads a stale cache line, spoils all that follow.
@compute @workgroup_size(128)
fn mix(@builtin(global_invocation_id) id: vec3<u32>) {
    result[id.x] = source[(id.x + 4099u * p.salt) & p.mask] * 1664525u + p.salt;
}

// The same, with each lane's load and store in a cache line of its own.
@compute @workgroup_size(128)
fn scatter(@builtin(global_invocation_id) id: vec3<u32>) {
    result[(id.x * 40503u + p.salt) & p.mask] =
        source[(id.x * 25173u + 4099u * p.salt) & p.mask] * 1664525u + p.salt;
}

@compute @workgroup_size(256)
fn fill(@builtin(global_invocation_id) id: vec3<u32>) {
    result[id.x] = id.x * 2654435761u + p.salt;
}

@compute @workgroup_size(256)
fn update(@builtin(global_invocation_id) id: vec3<u32>) {
    result[id.x] = result[id.x] * 3u + arrayLength(&result);
}

@compute @workgroup_size(1)
fn mark_last(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    if id.x == groups.x - 1u {
        result[0] = id.x;
    }
}
