// Kernels whose values kernels.py checks. Each runs as two blocks of 64 threads.

#define KERNEL(name, Out, In)                                                  \
  extern "C" __global__ void name(Out *out, const In *__restrict__ in)

using u32 = unsigned;
using u64 = unsigned long long;
constexpr u32 full = ~0u;

__device__ static u32 id() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL(shuffles, u32, u32) {
  u32 i = id(), x = in[i];
  out[i] = __shfl_sync(full, x, x);
  out[i + 128] = __shfl_up_sync(full, x, 3, 16);
  out[i + 256] = __shfl_down_sync(full, x, 5, 8);
  out[i + 384] = __shfl_xor_sync(full, x, 9);
  out[i + 512] = __shfl_sync(full, x, 6, 4);
}

KERNEL(votes, u32, u32) {
  u32 i = id(), x = in[i];
  out[i] = __ballot_sync(full, x & 1);
  out[i + 128] = __all_sync(full, x % 50) + 2 * __any_sync(full, x % 50 == 1) +
                 4 * __uni_sync(full, i < 40);
  out[i + 256] = __match_any_sync(full, x & 3);
  int same = 0;
  u32 lanes = __match_all_sync(full, u64(i / 48) << 32, &same);
  out[i + 384] = lanes + 2 * same;
  out[i + 512] = __syncthreads_count(x & 1) + 256 * __syncthreads_and(i < 100) +
                 512 * __syncthreads_or(i == 3);
}

#if __CUDA_ARCH__ >= 800
KERNEL(reductions, u32, u32) {
  u32 i = id(), x = in[i];
  out[i] = __reduce_add_sync(full, x);
  out[i + 128] = __reduce_min_sync(full, int(x));
  out[i + 256] = __reduce_max_sync(full, x);
  out[i + 384] = __reduce_xor_sync(full, x);
  out[i + 512] =
      __reduce_and_sync(full, x | 0xff0) + __reduce_or_sync(full, x & 0x11);
}
#endif

KERNEL(divergent_warp, u32, u32) {
  u32 i = id(), x = in[i], sum = 0;
  for (u32 k = 0;; ++k) {
    u32 mask = k ? sum : full;
    sum = __ballot_sync(mask, k < x % 5);
    if (k >= x % 5)
      break;
    out[i] += __shfl_sync(sum, x, __ffs(sum) - 1);
  }
  if (x & 8)
    out[i + 128] = __shfl_xor_sync(full, x, 1);
  else
    out[i + 256] = __shfl_xor_sync(full, x + 1, 1);
}

__device__ __noinline__ static u32 collatz(u32 x) {
  u32 steps = 0;
  for (; x > 1; ++steps) {
    if (x == 40)
      return steps + 1000;
    x = x & 1 ? 3 * x + 1 : x / 2;
  }
  return steps;
}

KERNEL(control_flow, u32, u32) {
  u32 i = id(), x = in[i], sum = 0;
  for (u32 j = 0; j < x % 7; ++j) {
    for (u32 k = 0; k < 9; ++k) {
      if (in[(i + j + k) % 128] % 11 == 0)
        goto done;
      if (in[k] & x & 4)
        break;
      sum += collatz(x % 100 + k);
    }
  }
done:
  out[i] = sum;
  // clang-format off
  switch (x % 8) {
  case 0: out[i + 128] = x / in[0]; break;
  case 1: out[i + 128] = in[1] + 5; break;
  case 2: out[i + 256] = collatz(x % 64); [[fallthrough]];
  case 3: out[i + 128] = in[3] * x; break;
  case 4: return;
  case 5: out[i + 384] = in[5] ^ x; break;
  case 6: out[i + 512] = in[6] - x; break;
  }
  // clang-format on
}

template <typename T>
__device__ static void update(T *cell, u32 x) {
  atomicAdd(cell, x);
  atomicMin(reinterpret_cast<int *>(cell + 1), int(x));
  atomicMax(cell + 2, x);
  atomicInc(cell + 3, 9);
  atomicDec(cell + 4, 9);
  atomicOr(cell + 5, x & 0x1111);
  atomicXor(cell + 6, x);
  atomicAdd(cell + 8 + x % 4, 1);
  atomicAdd(cell + 7, atomicExch(cell + 12, x));
  for (u32 old = 0, seen; (seen = atomicCAS(cell + 13, old, old + 3)) != old;)
    old = seen;
  atomicAdd(reinterpret_cast<u64 *>(cell + 14), u64(x) << 8);
  atomicMax(reinterpret_cast<long long *>(cell + 16), (long long)x << 32);
  atomicAdd(reinterpret_cast<float *>(cell + 18), float(x % 16));
  atomicAdd(reinterpret_cast<double *>(cell + 20), double(x));
  if (atomicAdd(reinterpret_cast<double *>(cell + 22), 1.0) == 5.0)
    atomicCAS(reinterpret_cast<u64 *>(cell + 24), 0, u64(7) << 32);
  if (atomicAdd(reinterpret_cast<float *>(cell + 26), 1.0f) == 5.0f)
    atomicExch(reinterpret_cast<u64 *>(cell + 28), u64(9) << 32);
}

// Row 0 or 1 is updated in global memory, 2 or 3 in shared memory.
KERNEL(atomics, u32, u32) {
  __shared__ __align__(8) u32 cells[64];
  cells[threadIdx.x] = 0;
  __syncthreads();
  update(out + 128 * blockIdx.x, in[id()]);
  update(cells, in[id()]);
  __threadfence();
  __syncthreads();
  out[128 * (2 + blockIdx.x) + threadIdx.x] = cells[threadIdx.x];
}

// Block 0 reaches global memory through a generic pointer, block 1 shared.
KERNEL(generic_atomics, u32, u32) {
  __shared__ __align__(8) u32 cells[64];
  u32 *volatile choice = blockIdx.x ? cells : out, *cell = choice;
  cell[threadIdx.x] = 0;
  __syncthreads();
  update(cell, in[id()]);
  __threadfence_block();
  __syncthreads();
  out[128 * blockIdx.x + threadIdx.x] = cell[threadIdx.x];
}

__constant__ u32 squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
__device__ const u64 cubes[4] = {0, 1, 8, 27};
__device__ const short signs[4] = {1, -1, 2, -2};

KERNEL(memory, u32, u32) {
  __shared__ uint4 tile[64];
  u32 i = id(), x = in[i], stack[20];
  out[i] = squares[x % 8] + squares[blockIdx.x] + cubes[x % 4] + signs[i % 4];
  for (u32 k = 0; k < 20; ++k)
    stack[k] = x * k;
  stack[x % 20] += 1;
  u32 *volatile escaped = stack;
  out[i + 128] = stack[i % 20] + escaped[3];
  tile[threadIdx.x] = reinterpret_cast<const uint4 *>(in)[i % 32];
  __syncthreads();
  out[i + 256] = reinterpret_cast<signed char *>(tile)[i] +
                 reinterpret_cast<unsigned short *>(tile)[i] +
                 reinterpret_cast<const short *>(in)[i];
  reinterpret_cast<char *>(out + 384)[i] = char(x);
  out[i + 512] = reinterpret_cast<const volatile u32 *>(in)[127 - i];
}

KERNEL(library_f64, double, double) {
  u32 i = id();
  double x = in[i];
  out[i] = exp(x / 8);
  out[i + 128] = log(fabs(x));
  out[i + 256] = sin(x * 1e9);
  out[i + 384] = pow(fabs(x), 1.7);
  out[i + 512] = rsqrt(fabs(x)) + cbrt(x * x);
}

KERNEL(library_f32, float, float) {
  u32 i = id();
  float x = in[i];
  out[i] = expf(x / 8);
  out[i + 128] = logf(fabsf(x));
  out[i + 256] = cosf(x * 65536);
  out[i + 384] = tanhf(x / 16);
  out[i + 512] = __sinf(x / 64) + __cosf(x / 64) + __log2f(fabsf(x) + 8);
}
