// Paths of Heston's stochastic volatility model. Philox4x32-10 (Salmon et al., 2011) and the
// Box-Muller transform give each step its two normal variates.
struct Params {
    unsigned paths, steps; uint2 key;
    double dt, rate, reversion, mean, volatility, correlation;
};
using u64 = unsigned long long;

__device__ uint4 philox(uint4 c, uint2 key) {
    #pragma unroll
    for (unsigned i = 0; i < 10; i++) {
        u64 a = u64(0xd2511f53u) * c.x;
        u64 b = u64(0xcd9e8d57u) * c.z;
        c = {unsigned(b >> 32) ^ c.y ^ key.x, unsigned(b), unsigned(a >> 32) ^ c.w ^ key.y, unsigned(a)};
        key = {key.x + 0x9e3779b9u, key.y + 0xbb67ae85u};
    }
    return c;
}

// 52 random bits, in (0, 1).
__device__ double unit(unsigned high, unsigned low) {
    return (double(((u64(high) << 32) | low) >> 12) + 0.5) * 0x1p-52;
}

extern "C" __global__ void __launch_bounds__(128)
kernel_main(double* __restrict__ price, Params p) {
    unsigned path = blockIdx.x * 128 + threadIdx.x;
    if (path >= p.paths) { return; }
    double independence = sqrt(1.0 - p.correlation * p.correlation);
    double log_price = 0.0;
    double variance = p.mean;
    #pragma unroll 2
    for (unsigned step = 0; step < p.steps; step++) {
        uint4 bits = philox({step, path, 0, 0}, p.key);
        double radius = sqrt(-2.0 * log(unit(bits.x, bits.y)));
        double sine, cosine;
        sincos(6.283185307179586 * unit(bits.z, bits.w), &sine, &cosine);
        double z1 = radius * cosine;
        double z2 = p.correlation * z1 + independence * radius * sine;
        double v = fmax(variance, 0.0);
        double spread = sqrt(v * p.dt);
        log_price += (p.rate - 0.5 * v) * p.dt + spread * z1;
        variance += p.reversion * (p.mean - v) * p.dt + p.volatility * spread * z2;
    }
    price[path] = exp(log_price);
}
