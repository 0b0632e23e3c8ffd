// Builds for the host too, whose C library is the judge.
#include <assert.h>
#include <stdio.h>

#ifndef __CUDACC__
#define __device__
#define __noinline__
#endif

__device__ __noinline__ void show(int t, const char *name, int limit) {
  char own[4] = {char('a' + t), 'b', 'c', 0};
  printf(t % 2 ? "odd %d %s" : "even %3d %s", t - 1, own);
  printf(" [%-8s|%.2s|%*d|%.*f]", name, t > 1 ? "left" : "right", 4 + t, t, t, 3.14159);
  printf(" %hhd %hu %lld %#zx %+e %c %%\n", 250 + t, 65536 + t, -(1LL << 40), size_t(255), 1e-5 * t, 'x');
  assert(t < limit);
}

#ifdef __CUDACC__
extern "C" __global__ void print(const char *name, int limit) { show(threadIdx.x, name, limit); }
#else
int main() {
  for (int t = 0; t < 3; ++t)
    show(t, "hi", 3);
}
#endif
