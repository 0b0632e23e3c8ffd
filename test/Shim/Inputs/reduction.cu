// Sums a vector through shuffles, dynamic shared memory and a device variable.
#include "expect.h"

#include <vector>

__device__ unsigned long long total = 1000;
__constant__ unsigned weights[2];

__global__ void reduce(const unsigned *values, int n) {
  extern __shared__ unsigned warpSums[];
  unsigned sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += values[i] * weights[i & 1];
  for (int step = 16; step > 0; step /= 2)
    sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0)
    warpSums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x > 0)
    return;
  for (int warp = 1; warp < blockDim.x / 32; ++warp)
    sum += warpSums[warp];
  atomicAdd(&total, sum);
}

int main() {
  const int n = 10007;
  std::vector<unsigned> values(n);
  for (int i = 0; i < n; ++i)
    values[i] = i * 2654435761u % 1000;
  unsigned *onDevice;
  OK(cudaMalloc(&onDevice, n * sizeof(unsigned)));
  OK(cudaMemcpy(onDevice, values.data(), n * sizeof(unsigned), cudaMemcpyDefault));

  unsigned long long wanted = 1000, got = 0;
  for (unsigned round = 0; round < 3; ++round) {
    unsigned chosen[] = {round + 1, 5 * round};
    OK(cudaMemcpyToSymbol(weights, chosen, sizeof chosen));
    reduce<<<6, 128, 4 * sizeof(unsigned)>>>(onDevice, n);
    OK(cudaGetLastError());
    for (int i = 0; i < n; ++i)
      wanted += values[i] * chosen[i & 1];
    OK(cudaMemcpyFromSymbol(&got, total, sizeof got));
    EXPECT(got, wanted);
  }
  std::puts("passed");
}
