// Sorts each segment of 1024 keys with a bitonic network, and records where each key came from.
struct Params { unsigned n; };

constexpr unsigned SEGMENT = 1024;
constexpr unsigned THREADS = SEGMENT / 2;
constexpr float PADDING = 3.4e38f;

extern "C" __global__ void __launch_bounds__(THREADS)
kernel_main(const float* __restrict__ unsorted, float* __restrict__ sorted,
            unsigned* __restrict__ order, Params p) {
    alignas(16) __shared__ float keys[SEGMENT];
    alignas(16) __shared__ unsigned origins[SEGMENT];
    unsigned t = threadIdx.x;
    unsigned first = blockIdx.x * SEGMENT;
    #pragma unroll
    for (unsigned part = 0; part < 2; part++) {
        unsigned i = part * THREADS + t;
        float key = PADDING;
        if (first + i < p.n) { key = unsorted[first + i]; }
        keys[i] = key;
        origins[i] = first + i;
    }
    __syncthreads();
    #pragma unroll
    for (unsigned level = 1; level <= 10; level++) {
        bool ascending = (t & (1 << (level - 1))) == 0;
        #pragma unroll
        for (unsigned stage = level; stage > 0; stage--) {
            unsigned stride = 1 << (stage - 1);
            unsigned low = 2 * t - (t & (stride - 1));
            unsigned high = low + stride;
            float a = keys[low];
            float b = keys[high];
            if ((a > b) == ascending) {
                keys[low] = b;
                keys[high] = a;
                unsigned origin = origins[low];
                origins[low] = origins[high];
                origins[high] = origin;
            }
            __syncthreads();
        }
    }
    #pragma unroll
    for (unsigned part = 0; part < 2; part++) {
        unsigned i = part * THREADS + t;
        if (first + i < p.n) {
            sorted[first + i] = keys[i];
            order[first + i] = origins[i];
        }
    }
}
