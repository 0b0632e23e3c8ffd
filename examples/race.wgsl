// Reverses the values of each workgroup, but lacks a barrier: see docs/sanitize.md.

@group(0) @binding(0) var<storage, read_write> values: array<f32>;
var<workgroup> tile: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
  tile[t] = values[id.x];
  values[id.x] = tile[63 - t];
}
