// One step of a D3Q19 lattice Boltzmann fluid in a periodic box: pull, then collide (BGK), or
// bounce back in a solid cell. Each direction has an array of its own.
struct Params { nx: u32, ny: u32, nz: u32, omega: f32 }

@group(0) @binding(0) var<storage, read> before: array<f32>;
@group(0) @binding(1) var<storage, read> solid: array<u32>;
@group(0) @binding(2) var<storage, read_write> after: array<f32>;
@group(0) @binding(3) var<uniform> p: Params;

const Q = 19u;
const CX = array(0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0);
const CY = array(0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1);
const CZ = array(0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1);
const OPPOSITE = array(0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 18, 17);

fn upstream(at: u32, c: i32, n: u32) -> u32 {
    if c > 0 { return select(at, n, at == 0u) - 1u; }
    if c < 0 { return select(at + 1u, 0u, at + 1u == n); }
    return at;
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) gid: vec3<u32>) {
    if gid.x >= p.nx { return; }
    let cells = p.nx * p.ny * p.nz;
    let cell = (gid.z * p.ny + gid.y) * p.nx + gid.x;
    var f: array<f32, Q>;
    var density = 0.0f;
    var momentum = vec3(0.0f);
    for (var q = 0u; q < Q; q++) {
        let x = upstream(gid.x, CX[q], p.nx);
        let y = upstream(gid.y, CY[q], p.ny);
        let z = upstream(gid.z, CZ[q], p.nz);
        f[q] = before[q * cells + (z * p.ny + y) * p.nx + x];
        density += f[q];
        momentum += vec3(f32(CX[q]), f32(CY[q]), f32(CZ[q])) * f[q];
    }
    let u = momentum * (1.0f / density);
    let rest = 1.0f - 1.5f * dot(u, u);
    let bounces = solid[cell] != 0u;
    for (var q = 0u; q < Q; q++) {
        let weight = select(select(1.0f / 36.0f, 1.0f / 18.0f, q < 7u), 1.0f / 3.0f, q == 0u);
        let cu = f32(CX[q]) * u.x + f32(CY[q]) * u.y + f32(CZ[q]) * u.z;
        let equilibrium = weight * density * (rest + cu * (3.0f + 4.5f * cu));
        let collided = f[q] + p.omega * (equilibrium - f[q]);
        after[q * cells + cell] = select(collided, f[OPPOSITE[q]], bounces);
    }
}
