// Paths of Heston's stochastic volatility model. Philox4x32-10 (Salmon et al., 2011) and the
// Box-Muller transform give each step its two normal variates.
struct Params {
    paths: u32, steps: u32, key: vec2<u32>,
    dt: f64, rate: f64, reversion: f64, mean: f64, volatility: f64, correlation: f64,
}

@group(0) @binding(0) var<storage, read_write> price: array<f64>;
@group(0) @binding(1) var<uniform> p: Params;

fn philox(counter: vec4<u32>, seed: vec2<u32>) -> vec4<u32> {
    var c = counter;
    var key = seed;
    for (var i = 0u; i < 10u; i++) {
        let a = u64(0xd2511f53u) * u64(c.x);
        let b = u64(0xcd9e8d57u) * u64(c.z);
        c = vec4(u32(b >> 32u) ^ c.y ^ key.x, u32(b), u32(a >> 32u) ^ c.w ^ key.y, u32(a));
        key += vec2(0x9e3779b9u, 0xbb67ae85u);
    }
    return c;
}

// 52 random bits, in (0, 1).
fn unit(high: u32, low: u32) -> f64 {
    return (f64(((u64(high) << 32u) | u64(low)) >> 12u) + 0.5lf) * 0x1p-52lf;
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) gid: vec3<u32>) {
    let path = gid.x;
    if path >= p.paths { return; }
    let independence = sqrt(1.0lf - p.correlation * p.correlation);
    var log_price = 0.0lf;
    var variance = p.mean;
    for (var step = 0u; step < p.steps; step++) {
        let bits = philox(vec4(step, path, 0u, 0u), p.key);
        let radius = sqrt(-2.0lf * log(unit(bits.x, bits.y)));
        let angle = 6.283185307179586lf * unit(bits.z, bits.w);
        let z1 = radius * cos(angle);
        let z2 = p.correlation * z1 + independence * radius * sin(angle);
        let v = max(variance, 0.0lf);
        let spread = sqrt(v * p.dt);
        log_price += (p.rate - 0.5lf * v) * p.dt + spread * z1;
        variance += p.reversion * (p.mean - v) * p.dt + p.volatility * spread * z2;
    }
    price[path] = exp(log_price);
}
