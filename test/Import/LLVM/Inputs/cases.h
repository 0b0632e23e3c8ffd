// A case is a body that `put`s values. On a device it is a kernel of two blocks
// of 64 threads; on the host, a function that loops over the threads.

#ifndef CORAL_TEST_CASES_H
#define CORAL_TEST_CASES_H

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

#if defined(__CUDA__) || defined(__CUDACC__)
#define ON_DEVICE(device, host) (device)
#define ENTRY(name)                                                            \
  extern "C" __global__ void name(u64 *out, const u64 *in) {                   \
    u32 i = blockIdx.x * blockDim.x + threadIdx.x;                             \
    name##Body({out + i}, in, i, in[i]);                                       \
  }
#else
#define __device__
#define __constant__
#define __shared__ static
#define ON_DEVICE(device, host) (host)
#define ENTRY(name)                                                            \
  extern "C" void name(u64 *out, const u64 *in) {                              \
    for (u32 i = 0; i < 128; ++i)                                              \
      name##Body({out + i}, in, i, in[i]);                                     \
  }
#endif

struct Column {
  u64 *next;
  __device__ void operator()(u64 value) { *next = value, next += 128; }
  __device__ void real(double x) { (*this)(__builtin_bit_cast(u64, x)); }
};

#define CASE(name)                                                             \
  __device__ static void name##Body(Column, const u64 *, u32, u64);            \
  ENTRY(name)                                                                  \
  __device__ static void name##Body(Column put, const u64 *in, u32 i, u64 x)

/// A case whose values are doubles, and may be off by so many of their ULP.
#define NEAR(name, ulps) CASE(name)

#endif // CORAL_TEST_CASES_H
