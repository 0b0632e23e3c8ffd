// The inclusive prefix sum of each row, one row per workgroup, a tile of 1024 values at a time.
struct Params { unsigned quads; };  // the length of a row, in fours

constexpr unsigned THREADS = 256;
constexpr unsigned LANES = 32;
constexpr unsigned SUBGROUPS = THREADS / LANES;
constexpr unsigned ALL = 0xffffffff;

__device__ unsigned inclusive_add(unsigned x, unsigned lane) {
    #pragma unroll
    for (unsigned distance = 1; distance < LANES; distance *= 2) {
        unsigned other = __shfl_up_sync(ALL, x, distance);
        if (lane >= distance) { x += other; }
    }
    return x;
}

extern "C" __global__ void __launch_bounds__(THREADS)
kernel_main(const uint4* __restrict__ values, uint4* __restrict__ sums, Params p) {
    __shared__ unsigned totals[SUBGROUPS];
    unsigned t = threadIdx.x;
    unsigned lane = t % LANES;
    unsigned subgroup = t / LANES;
    unsigned row = blockIdx.x * p.quads;
    unsigned carry = 0;
    #pragma unroll 2
    for (unsigned tile = 0; tile < p.quads; tile += THREADS) {
        unsigned i = tile + t;
        uint4 v = {};
        if (i < p.quads) { v = values[row + i]; }
        v.y += v.x;
        v.z += v.y;
        v.w += v.z;
        unsigned through = inclusive_add(v.w, lane);
        if (lane == LANES - 1) { totals[subgroup] = through; }
        __syncthreads();
        unsigned total = 0;
        if (lane < SUBGROUPS) { total = totals[lane]; }
        unsigned running = inclusive_add(total, lane);
        unsigned before = carry + __shfl_sync(ALL, running - total, subgroup) + through - v.w;
        if (i < p.quads) { sums[row + i] = {v.x + before, v.y + before, v.z + before, v.w + before}; }
        carry += __shfl_sync(ALL, running, LANES - 1);
        __syncthreads();
    }
}
