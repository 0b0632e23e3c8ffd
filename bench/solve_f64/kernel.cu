// One 8 x 8 linear system per invocation: Gaussian elimination with partial pivoting.
// Each entry of the augmented matrix has an array of its own.
struct Params { unsigned n; };

constexpr int N = 8;

extern "C" __global__ void __launch_bounds__(64)
kernel_main(const double* __restrict__ systems, double* __restrict__ solutions, Params p) {
    unsigned system = blockIdx.x * 64 + threadIdx.x;
    if (system >= p.n) { return; }
    double a[N][N + 1];
    #pragma unroll
    for (int i = 0; i < N; i++) {
        #pragma unroll
        for (int j = 0; j <= N; j++) {
            a[i][j] = systems[unsigned(i * (N + 1) + j) * p.n + system];
        }
    }
    #pragma unroll
    for (int k = 0; k < N; k++) {
        #pragma unroll
        for (int i = k + 1; i < N; i++) {
            bool larger = fabs(a[i][k]) > fabs(a[k][k]);
            #pragma unroll
            for (int j = k; j <= N; j++) {
                double upper = a[k][j];
                a[k][j] = larger ? a[i][j] : upper;
                a[i][j] = larger ? upper : a[i][j];
            }
        }
        a[k][k] = 1.0 / a[k][k];
        #pragma unroll
        for (int i = k + 1; i < N; i++) {
            double factor = a[i][k] * a[k][k];
            #pragma unroll
            for (int j = k + 1; j <= N; j++) {
                a[i][j] -= factor * a[k][j];
            }
        }
    }
    #pragma unroll
    for (int i = N - 1; i >= 0; i--) {
        #pragma unroll
        for (int j = i + 1; j < N; j++) {
            a[i][N] -= a[i][j] * a[j][N];
        }
        a[i][N] *= a[i][i];
        solutions[unsigned(i) * p.n + system] = a[i][N];
    }
}
