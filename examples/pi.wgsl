// Pi as the integral of 4 / (1 + x^2) over [0, 1], by the midpoint rule in f64. It shows a
// uniform, workgroup memory and barriers.
//
//   coral run examples/pi.wgsl --groups 1 --bind 0:0=u32:100000 --bind 0:1=zeros:8 --print 0:1

const threads = 256u;

@group(0) @binding(0) var<uniform> steps: u32;
@group(0) @binding(1) var<storage, read_write> pi: f64;

var<workgroup> sums: array<f64, threads>;

@compute @workgroup_size(threads)
fn main(@builtin(local_invocation_index) thread: u32) {
    let width = 1.0 / f64(steps);
    var sum = f64(0);
    for (var i = thread; i < steps; i += threads) {
        let x = (f64(i) + 0.5) * width;
        sum += 4.0 / (1.0 + x * x);
    }
    sums[thread] = sum;

    for (var stride = threads / 2; stride > 0; stride /= 2) {
        workgroupBarrier();
        if thread < stride {
            sums[thread] += sums[thread + stride];
        }
    }
    if thread == 0 {
        pi = sums[0] * width;
    }
}
