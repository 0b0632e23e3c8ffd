// One 8 x 8 linear system per invocation: Gaussian elimination with partial pivoting.
// Each entry of the augmented matrix has an array of its own.
struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> systems: array<f64>;
@group(0) @binding(1) var<storage, read_write> solutions: array<f64>;
@group(0) @binding(2) var<uniform> p: Params;

const N = 8;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) gid: vec3<u32>) {
    let system = gid.x;
    if system >= p.n { return; }
    var a: array<array<f64, N + 1>, N>;
    for (var i = 0; i < N; i++) {
        for (var j = 0; j <= N; j++) {
            a[i][j] = systems[u32(i * (N + 1) + j) * p.n + system];
        }
    }
    for (var k = 0; k < N; k++) {
        for (var i = k + 1; i < N; i++) {
            let larger = abs(a[i][k]) > abs(a[k][k]);
            for (var j = k; j <= N; j++) {
                let upper = a[k][j];
                a[k][j] = select(upper, a[i][j], larger);
                a[i][j] = select(a[i][j], upper, larger);
            }
        }
        a[k][k] = 1.0lf / a[k][k];
        for (var i = k + 1; i < N; i++) {
            let factor = a[i][k] * a[k][k];
            for (var j = k + 1; j <= N; j++) {
                a[i][j] -= factor * a[k][j];
            }
        }
    }
    for (var i = N - 1; i >= 0; i--) {
        for (var j = i + 1; j < N; j++) {
            a[i][N] -= a[i][j] * a[j][N];
        }
        a[i][N] *= a[i][i];
        solutions[u32(i) * p.n + system] = a[i][N];
    }
}
