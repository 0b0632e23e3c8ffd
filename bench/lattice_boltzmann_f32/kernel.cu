// One step of a D3Q19 lattice Boltzmann fluid in a periodic box: pull, then collide (BGK), or
// bounce back in a solid cell. Each direction has an array of its own.
struct Params { unsigned nx, ny, nz; float omega; };

constexpr unsigned Q = 19;
__device__ constexpr int CX[Q] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
__device__ constexpr int CY[Q] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
__device__ constexpr int CZ[Q] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
__device__ constexpr int OPPOSITE[Q] = {0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 18, 17};

__device__ unsigned upstream(unsigned at, int c, unsigned n) {
    if (c > 0) { return (at == 0 ? n : at) - 1; }
    if (c < 0) { return at + 1 == n ? 0 : at + 1; }
    return at;
}

extern "C" __global__ void __launch_bounds__(128)
kernel_main(const float* __restrict__ before, const unsigned* __restrict__ solid,
            float* __restrict__ after, Params p) {
    uint3 gid = {blockIdx.x * 128 + threadIdx.x, blockIdx.y, blockIdx.z};
    if (gid.x >= p.nx) { return; }
    unsigned cells = p.nx * p.ny * p.nz;
    unsigned cell = (gid.z * p.ny + gid.y) * p.nx + gid.x;
    float f[Q];
    float density = 0.0f;
    float3 momentum = {};
    #pragma unroll
    for (unsigned q = 0; q < Q; q++) {
        unsigned x = upstream(gid.x, CX[q], p.nx);
        unsigned y = upstream(gid.y, CY[q], p.ny);
        unsigned z = upstream(gid.z, CZ[q], p.nz);
        f[q] = before[q * cells + (z * p.ny + y) * p.nx + x];
        density += f[q];
        momentum = {momentum.x + CX[q] * f[q], momentum.y + CY[q] * f[q], momentum.z + CZ[q] * f[q]};
    }
    float volume = 1.0f / density;
    float3 u = {momentum.x * volume, momentum.y * volume, momentum.z * volume};
    float rest = 1.0f - 1.5f * (u.x * u.x + u.y * u.y + u.z * u.z);
    bool bounces = solid[cell] != 0;
    #pragma unroll
    for (unsigned q = 0; q < Q; q++) {
        float weight = q == 0 ? 1.0f / 3.0f : q < 7 ? 1.0f / 18.0f : 1.0f / 36.0f;
        float cu = CX[q] * u.x + CY[q] * u.y + CZ[q] * u.z;
        float equilibrium = weight * density * (rest + cu * (3.0f + 4.5f * cu));
        float collided = f[q] + p.omega * (equilibrium - f[q]);
        after[q * cells + cell] = bounces ? f[OPPOSITE[q]] : collided;
    }
}
