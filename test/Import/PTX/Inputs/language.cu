// What CUDA programs commonly use, through nvcc's headers and its libdevice.

#include "../../LLVM/Inputs/cases.h"

#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;
#else
#include <math.h>
#endif

/// Adds up `term(word, index)` over the `group` threads around thread `i`.
template <typename Function>
__device__ u64 sumOver(const u64 *in, u32 i, u32 group, Function term) {
  u64 sum = 0;
  for (u32 k = 0; k < group; ++k)
    sum += term(in[i - i % group + k], k);
  return sum;
}

__device__ u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ u64 twice(u64 x) { return 2 * x; }
__device__ u64 square(u64 x) { return x * x; }
__device__ u64 (*operations[])(u64) = {twice, square};
struct Shape {
  u32 size;
  __device__ virtual u32 area() const { return size; }
};
struct Square : Shape {
  __device__ u32 area() const override { return size * size; }
};
struct Odd { u8 tag; short parts[3]; double weight; };
__device__ __attribute__((noinline)) Odd mix(Odd odd, u32 at, u64 *total) {
  odd.parts[at % 3] *= 3, odd.weight += odd.tag;
  *total += odd.parts[1];
  return odd;
}

CASE(calls) {
  put(fibonacci(x % 9));
  put(operations[x & 1](x));
  Shape plain;
  Square square;
  plain.size = i, square.size = x;
  put((x & 2 ? &plain : &square)->area());
  u64 total = i;
  Odd mixed = mix({u8(x), {short(x), -7, short(i)}, 0.5}, x, &total);
  put(mixed.parts[i % 3] + total), put.real(mixed.weight);
}

__constant__ u64 table[4] = {11, 22, 33, 44};
__device__ u64 slots[128];
__device__ const char *words[] = {"zero", "one", "three"};

CASE(memory) {
  __shared__ u64 tile[64];
  u64 own[5] = {x, ~x};
  tile[i % 64] = x + 1, slots[i] = x + 2;
  u64 *any = x % 3 == 0 ? &tile[i % 64] : x % 3 == 1 ? &slots[i] : &own[i % 5];
  *any += table[x % 4];
  put(tile[i % 64] + 3 * slots[i] + 5 * own[0] + 7 * own[x % 5]);
  put(words[x % 3][i % 3]);
  unsigned __int128 wide = (unsigned __int128)x << 64 | in[i ^ 1];
  put(wide / (x >> i % 60 | 1)), put(wide * wide >> 70), put(i64(x) % (int(i) - 200));
}

NEAR(mathematics, 4) {
  double a = i64(x) / 0x1p60, b = u32(x) / 0x1p28;
  put.real(sin(a * 1e9)), put.real(exp(a)), put.real(log(b)), put.real(pow(b, a));
  put.real(atan2(a, b)), put.real(erf(a)), put.real(fmod(a, b)), put.real(cbrt(a));
}

#ifdef __CUDACC__
__device__ u32 sortWord(u32 word) {
  using Sort = cub::BlockRadixSort<u32, 64, 1>;
  __shared__ Sort::TempStorage storage;
  u32 keys[1] = {word};
  Sort(storage).Sort(keys);
  return keys[0];
}
__device__ u64 scanWord(u64 word) {
  using Scan = cub::BlockScan<u64, 64>;
  __shared__ Scan::TempStorage storage;
  Scan(storage).InclusiveSum(word, word);
  return word;
}
__device__ u64 sumTile(u64 word) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  for (u32 step = 4; step; step /= 2)
    word += tile.shfl_xor(word, step);
  return word;
}
__device__ u32 countBin(u32 bin) {
  extern __shared__ u32 bins[];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[bin], 1);
  __syncthreads();
  return bins[bin];
}
__device__ double fuseHalves(int a, int b) {
  __half2 pair = __floats2half2_rn(a, b);
  float2 result = __half22float2(__hfma2(pair, pair, __lowhigh2highlow(pair)));
  return result.x * 1000.0 + result.y;
}
#endif

CASE(libraries) {
  auto ifRanked = [=](u64 y, u32) {
    return sumOver(in, i, 64, [=](u64 z, u32) { return u32(z) < u32(y); }) == i % 64 ? u32(y) : 0;
  };
  put(ON_DEVICE(sortWord(x), sumOver(in, i, 64, ifRanked)));
  put(ON_DEVICE(scanWord(x), sumOver(in, i, 64, [=](u64 y, u32 k) { return y * (k <= i % 64); })));
  put(ON_DEVICE(sumTile(x), sumOver(in, i, 8, [](u64 y, u32) { return y; })));
  put(ON_DEVICE(countBin(x % 9), sumOver(in, i, 64, [=](u64 y, u32) { return y % 9 == x % 9; })));
  int a = x % 30, b = i % 20;
  put.real(ON_DEVICE(fuseHalves(a, b), (a * a + b) * 1000.0 + b * b + a));
}
