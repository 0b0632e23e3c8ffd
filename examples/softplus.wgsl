// log(1 + e^x) in f64, in place.
//
//   coral run examples/softplus.wgsl --groups 1 --bind 0:0=f64:-2,0,1,30 --print 0:0

@group(0) @binding(0) var<storage, read_write> values: array<f64>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&values) {
        values[id.x] = log(1.0 + exp(values[id.x]));
    }
}
