// One 1024-point complex transform per workgroup: Stockham's algorithm in radix 4.
struct Params { scale: f64 }

@group(0) @binding(0) var<storage, read> signal: array<vec2<f64>>;
@group(0) @binding(1) var<storage, read> twiddle: array<vec2<f64>>;
@group(0) @binding(2) var<storage, read_write> spectrum: array<vec2<f64>>;
@group(0) @binding(3) var<uniform> p: Params;

const POINTS = 1024u;
const THREADS = POINTS / 4u;
var<workgroup> data: array<vec2<f64>, POINTS>;

fn times(a: vec2<f64>, b: vec2<f64>) -> vec2<f64> {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn butterfly(v: ptr<function, array<vec2<f64>, 4>>) {
    let even_sum = (*v)[0] + (*v)[2];
    let even_difference = (*v)[0] - (*v)[2];
    let odd_sum = (*v)[1] + (*v)[3];
    let odd_difference = (*v)[1] - (*v)[3];
    let turned = vec2(odd_difference.y, -odd_difference.x);
    (*v)[0] = even_sum + odd_sum;
    (*v)[1] = even_difference + turned;
    (*v)[2] = even_sum - odd_sum;
    (*v)[3] = even_difference - turned;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3<u32>) {
    let first = group.x * POINTS + t;
    var v: array<vec2<f64>, 4>;
    for (var r = 0u; r < 4u; r++) {
        v[r] = signal[first + r * THREADS];
    }
    butterfly(&v);
    for (var span = 1u; span < THREADS; span *= 4u) {
        for (var r = 0u; r < 4u; r++) {
            data[t / span * span * 4u + t % span + r * span] = v[r];
        }
        workgroupBarrier();
        let step = t % (4u * span) * (THREADS / (4u * span));
        v[0] = data[t];
        for (var r = 1u; r < 4u; r++) {
            v[r] = times(data[t + r * THREADS], twiddle[r * step]);
        }
        butterfly(&v);
        workgroupBarrier();
    }
    for (var r = 0u; r < 4u; r++) {
        spectrum[first + r * THREADS] = v[r] * p.scale;
    }
}
