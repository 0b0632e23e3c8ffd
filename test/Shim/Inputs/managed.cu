// Managed variables, from both sides.
#include "expect.h"

__managed__ int total = 5;
static __managed__ int terms[4];

__global__ void sum() { atomicAdd(&total, terms[threadIdx.x]); }

int main() {
  for (int i = 0; i < 4; ++i)
    terms[i] = total + i;
  sum<<<1, 4>>>();
  OK(cudaDeviceSynchronize());
  EXPECT(total, 31);
  int copy = 0;
  OK(cudaMemcpyFromSymbol(&copy, terms, 4, 8));
  EXPECT(copy, 7);
  OK(cudaMemcpy(&copy, &total, 4, cudaMemcpyHostToHost));
  EXPECT(copy, 31);
  EXPECT(cudaFree(&total), cudaErrorInvalidValue);
  OK(cudaDeviceReset());
  EXPECT(total, 5);
  std::puts("passed");
}
