// Enough of CUDA C for Clang to compile device code without a toolkit:
//
//   clang++ -x cuda --cuda-device-only --cuda-gpu-arch=sm_90
//     --cuda-feature=+ptx80 -nocudainc -nocudalib -include cuda.h
//
// The mathematical functions are Clang's own wrappers of libdevice's names.

#ifndef CORAL_BENCH_CUDA_H
#define CORAL_BENCH_CUDA_H

#define CUDA_VERSION 12000
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __forceinline__ inline __attribute__((always_inline))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

#include <limits.h>
#include <stddef.h>

#include <__clang_cuda_builtin_vars.h>
#include <__clang_cuda_libdevice_declares.h>

// These need the declarations above.
#include <__clang_cuda_device_functions.h>
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#include <__clang_cuda_math.h>

#define VECTORS(T, name)                                                       \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                           \
  struct name##3 { T x, y, z; };                                               \
  struct alignas(16) name##4 { T x, y, z, w; };
VECTORS(int, int)
VECTORS(unsigned, uint)
VECTORS(float, float)
VECTORS(double, double)
#undef VECTORS

// The last operand of a shuffle holds its segment mask, and the lane at which
// it stops.
#define SHUFFLE(name, mode, bound)                                             \
  template <typename T>                                                        \
  __device__ T name(unsigned mask, T value, int lane, int width = 32) {        \
    int words[(sizeof(T) + 3) / 4] = {};                                       \
    __builtin_memcpy(words, &value, sizeof(T));                                \
    for (int &word : words)                                                    \
      word = __nvvm_shfl_sync_##mode##_i32(mask, word, lane,                   \
                                           (32 - width) << 8 | bound);         \
    __builtin_memcpy(&value, words, sizeof(T));                                \
    return value;                                                              \
  }
SHUFFLE(__shfl_sync, idx, 31)
SHUFFLE(__shfl_up_sync, up, 0)
SHUFFLE(__shfl_down_sync, down, 31)
SHUFFLE(__shfl_xor_sync, bfly, 31)
#undef SHUFFLE

__device__ inline unsigned min(unsigned a, unsigned b) { return umin(a, b); }
__device__ inline unsigned max(unsigned a, unsigned b) { return umax(a, b); }

// CUDA defines these as relaxed. Clang's wrappers ask for `seq_cst`.
__device__ inline unsigned atomicAdd(unsigned *p, unsigned x) {
  return __atomic_fetch_add(p, x, __ATOMIC_RELAXED);
}
__device__ inline unsigned atomicMin(unsigned *p, unsigned x) {
  return __atomic_fetch_min(p, x, __ATOMIC_RELAXED);
}

#endif // CORAL_BENCH_CUDA_H
