// A kernel prints, and then fails an assertion.
#include "expect.h"

#include <cassert>

__global__ void greet(int limit) {
  printf("thread %d\n", threadIdx.x);
  assert(threadIdx.x < limit);
}

int main() {
  std::puts("before");
  greet<<<1, 2>>>(2);
  OK(cudaDeviceSynchronize());
  std::puts("between");
  greet<<<1, 1>>>(0);
  EXPECT(cudaDeviceSynchronize(), cudaErrorAssert);
  EXPECT(cudaFree(nullptr), cudaErrorAssert);
  OK(cudaDeviceReset());
  greet<<<1, 1>>>(1);
  OK(cudaDeviceSynchronize());
  std::puts("passed");
}
