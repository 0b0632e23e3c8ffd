// Adds two vectors.
#include "expect.h"

#include <vector>

__global__ void add(const float *a, const float *b, float *sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    sum[i] = a[i] + b[i];
}

int main() {
  const int n = 5001;
  const size_t bytes = n * sizeof(float);
  std::vector<float> a(n), b(n), sum(n);
  for (int i = 0; i < n; ++i) {
    a[i] = i / 7.0f;
    b[i] = 1.0f / (i + 1);
  }
  float *x, *y, *z;
  OK(cudaMalloc(&x, bytes));
  OK(cudaMalloc(&y, bytes));
  OK(cudaMalloc(&z, bytes));
  OK(cudaMemcpy(x, a.data(), bytes, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(y, b.data(), bytes, cudaMemcpyHostToDevice));
  add<<<(n + 255) / 256, 256>>>(x, y, z, n);
  OK(cudaGetLastError());
  OK(cudaMemcpy(sum.data(), z, bytes, cudaMemcpyDeviceToHost));
  for (int i = 0; i < n; ++i)
    EXPECT(sum[i], a[i] + b[i]);
  OK(cudaFree(x));
  OK(cudaFree(y));
  OK(cudaFree(z));
  std::puts("passed");
}
