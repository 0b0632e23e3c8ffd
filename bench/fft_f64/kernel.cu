// One 1024-point complex transform per workgroup: Stockham's algorithm in radix 4.
struct Params { double scale; };
struct alignas(16) Complex { double x, y; };

constexpr unsigned POINTS = 1024;
constexpr unsigned THREADS = POINTS / 4;

__device__ Complex operator+(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }
__device__ Complex operator-(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }

__device__ Complex times(Complex a, Complex b) {
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

__device__ void butterfly(Complex (&v)[4]) {
    Complex even_sum = v[0] + v[2];
    Complex even_difference = v[0] - v[2];
    Complex odd_sum = v[1] + v[3];
    Complex odd_difference = v[1] - v[3];
    Complex turned = {odd_difference.y, -odd_difference.x};
    v[0] = even_sum + odd_sum;
    v[1] = even_difference + turned;
    v[2] = even_sum - odd_sum;
    v[3] = even_difference - turned;
}

extern "C" __global__ void __launch_bounds__(THREADS)
kernel_main(const Complex* __restrict__ signal, const Complex* __restrict__ twiddle,
            Complex* __restrict__ spectrum, Params p) {
    __shared__ Complex data[POINTS];
    unsigned t = threadIdx.x;
    unsigned first = blockIdx.x * POINTS + t;
    Complex v[4];
    #pragma unroll
    for (unsigned r = 0; r < 4; r++) {
        v[r] = signal[first + r * THREADS];
    }
    butterfly(v);
    #pragma unroll
    for (unsigned span = 1; span < THREADS; span *= 4) {
        #pragma unroll
        for (unsigned r = 0; r < 4; r++) {
            data[t / span * span * 4 + t % span + r * span] = v[r];
        }
        __syncthreads();
        unsigned step = t % (4 * span) * (THREADS / (4 * span));
        v[0] = data[t];
        #pragma unroll
        for (unsigned r = 1; r < 4; r++) {
            v[r] = times(data[t + r * THREADS], twiddle[r * step]);
        }
        butterfly(v);
        __syncthreads();
    }
    #pragma unroll
    for (unsigned r = 0; r < 4; r++) {
        spectrum[first + r * THREADS] = {v[r].x * p.scale, v[r].y * p.scale};
    }
}
