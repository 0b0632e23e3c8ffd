enable subgroups;
@group(0) @binding(0) var<storage, read> x: array<vec2<f64>>;
@group(0) @binding(1) var<storage, read_write> y: array<f64>;
var<workgroup> count: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pair = x[id.x];
  atomicAdd(&count, subgroupMax(u32(pair.x)));
  workgroupBarrier();
  y[id.x] = pair.x * pair.y + f64(atomicLoad(&count));
}
