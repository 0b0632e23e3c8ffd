#include "cases.h"

__device__ u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ u64 odd(u64 x, u32 depth);
__device__ u64 even(u64 x, u32 depth) { return depth ? odd(x * 3 + 1, depth - 1) * x + depth : x; }
__device__ u64 odd(u64 x, u32 depth) { return depth ? even(x >> 1, depth / 2) ^ odd(x + 5, depth - 1) : 7; }

// Each level points at its caller's variable.
struct Link { const Link *up; u32 values[3]; };
__device__ u32 descend(Link link, u32 depth) {
  Link next{&link, {link.values[depth % 3] + 1, depth, link.values[0] * 5}};
  if (depth)
    return descend(next, depth - 1) + next.values[depth % 3];
  u32 sum = 0;
  for (const Link *at = &next; at; at = at->up)
    sum = sum * 31 + at->values[0];
  return sum;
}

CASE(recursion) {
  put(fibonacci(x % 9));
  put(even(x, x % 7));
  put(odd(x, i % 4));
  put(descend({nullptr, {u32(x), i, 3}}, x % 6));
}

__device__ u64 twice(u64 x) { return 2 * x; }
__device__ u64 square(u64 x) { return x * x; }
__device__ u64 (*operations[])(u64) = {twice, square, nullptr};
struct Shape {
  u32 size;
  __device__ virtual u32 area() const { return size; }
};
struct Square : Shape {
  __device__ u32 area() const override { return size * size; }
};
struct Pair : Shape {
  const Shape *first, *second;
  __device__ u32 area() const override { return first->area() + 2 * second->area(); }
};
struct Wide { u64 parts[5]; };
__device__ __attribute__((noinline)) Wide mix(Wide wide, u32 at, u64 *total) {
  wide.parts[at % 5] *= 3;
  *total += wide.parts[1];
  return wide;
}

CASE(calls) {
  put(operations[x & 1](x));
  Shape plain;
  Square square;
  Pair pair;
  plain.size = i, square.size = x, pair.first = &square;
  pair.second = x & 2 ? &plain : &square;
  const Shape *shapes[] = {&plain, &square, &pair};
  put(shapes[x % 3]->area());
  u64 total = i;
  Wide wide{{x, x + 1, x + 2, x + 3, x + 4}}, mixed = mix(wide, x, &total);
  put(mixed.parts[i % 5] + wide.parts[x % 5]);
  put(mix(mixed, i, put.next + 128).parts[2] + total);
}

CASE(irreducible) {
  u32 steps = x % 11;
  if (x & 16)
    goto second;
  if (x & 32)
    goto third;
first:
  x = x * 5 + 1;
second:
  x ^= in[x % 128];
  if (x & 1 && steps && --steps)
    goto first;
third:
  x += steps;
  if (steps--)
    goto second;
  put(x);
}

__constant__ u64 table[4] = {11, 22, 33, 44};
__device__ u64 slots[128];
struct Holder { u64 *pointer; };
__device__ Holder holders[128];

CASE(generic_pointers) {
  __shared__ u64 tile[64];
  u64 own[2] = {x, ~x};
  tile[i % 64] = x + 1, slots[i] = x + 2;
  u64 *writable = x % 3 == 0 ? &tile[i % 64] : x % 3 == 1 ? &slots[i] : &own[i & 1];
  *writable += 5;
  __atomic_fetch_add(writable, i, __ATOMIC_RELAXED);
  const u64 *any = x & 8 ? writable : table + 1;
  put(any[x & 8 ? 0 : i % 3]);
  // Through memory, the origin is lost.
  *(u64 *volatile *)&holders[i].pointer = writable;
  ++**(u64 *volatile *)&holders[i].pointer;
  put(tile[i % 64] + 3 * slots[i] + 5 * own[0] + 7 * own[1]);
  put(writable == &slots[i]);
  put(*(u64 *)((u64(writable) + 7) & ~7ULL));
}

__device__ int counter = 5;
__device__ const char *const words[] = {"zero", "one", "three"};
struct Node { const Node *next; short value; };
__device__ Node ring[3] = {{&ring[2], 10}, {&ring[0], -20}, {&ring[1], 30}};
__device__ int *const counterAddress = &counter;

CASE(initialisers) {
  put(words[x % 3][i % 3]);
  const Node *node = ring;
  for (u32 step = 0; step < x % 5; ++step)
    node = node->next;
  put(node->value + *counterAddress);
}

#ifdef __CUDA__
extern __shared__ u64 dynamicWords[];
extern __shared__ u8 dynamicBytes[];
__device__ u64 shareBoth(u32 t, u64 x) {
  __shared__ u8 fixed[67];
  dynamicWords[t] = x, fixed[t] = x >> 8;
  __syncthreads();
  return dynamicBytes[8 * (63 - t)] + fixed[t ^ 1];
}
__device__ u64 sumTree(u64 x, u32 width) {
  if (width == 0)
    return x;
  __syncthreads();
  dynamicWords[threadIdx.x] = x;
  __syncthreads();
  return sumTree(x + dynamicWords[threadIdx.x ^ width], width / 2) + 1;
}
#endif

template <typename Function>
__device__ u64 sumOver(const u64 *in, u32 i, u32 group, Function term) {
  u64 sum = 0;
  for (u32 k = 0; k < group; ++k)
    sum += term(in[i - i % group + k], k);
  return sum;
}

CASE(cooperation) {
  put(ON_DEVICE(shareBoth(i % 64, x), u8(in[i ^ 63]) + u8(in[i ^ 1] >> 8)));
  put(ON_DEVICE(sumTree(x, 32), sumOver(in, i, 64, [](u64 y, u32) { return y; }) + 6));
  put(ON_DEVICE(__syncthreads_count(x & 1), sumOver(in, i, 64, [](u64 y, u32) { return y & 1; })));
  put(ON_DEVICE(__syncthreads_and(i < 100) + 2 * __syncthreads_or(i == 70), i < 64 ? 1 : 2));
  put(ON_DEVICE(__nvvm_vote_ballot_sync(~0U, x & 1),
                sumOver(in, i, 32, [](u64 y, u32 k) { return (y & 1) << k; })));
  put(ON_DEVICE(u32(__nvvm_shfl_sync_bfly_i32(~0U, x, 5, 31)), u32(in[i ^ 5])));
  put(ON_DEVICE((__threadfence(), __nvvm_read_ptx_sreg_warpid()), i % 64 / 32));
  put(ON_DEVICE(__nvvm_ldg_ull(in + 127 - i), in[127 - i]));
  put(ON_DEVICE(__nvvm_isspacep_shared(x & 4 ? dynamicWords + 1 : dynamicWords) + 2 * __nvvm_isspacep_global(in), 3));
  if (x & 2)
    return ON_DEVICE(__nvvm_exit(), void());
  put(1);
}

struct [[gnu::packed]] Packed { u8 tag; u64 value; u16 rest[3]; };
__device__ u8 arena[128][256];

CASE(copies) {
  u8 *bytes = arena[i];
  u32 words[100];
  __builtin_memset(words, x, sizeof words);
  __builtin_memcpy(words + 3, in, x % 200);
  __builtin_memset(bytes, i, 256);
  __builtin_memcpy(bytes + i % 7, words, 131);
  __builtin_memmove(bytes + x % 9, bytes + 4, i);
  __builtin_memmove(words + 1, words, 28);
  Packed packed = *(Packed *)(bytes + i % 5);
  packed.value += packed.rest[x % 3];
  *(Packed *)(bytes + 201) = packed;
  u64 sum = 0;
  for (u32 k = 0; k < 256; ++k)
    sum = sum * 31 + bytes[k] + words[k % 100];
  put(sum);
}

template <typename T>
__device__ void exercise(Column &put, T a, T b, u32 count) {
  T all[] = {T(a / b), T(a % b), T(a << count), T(a >> count), T(a * b), a < b ? a : b};
  for (T value : all)
    put(u64(value) ^ u64(value >> (count | 1)));
}

CASE(integers) {
  unsigned __int128 wide = (unsigned __int128)x << 64 | in[i ^ 1];
  exercise(put, wide, wide >> x % 120 | 1, i);
  exercise<__int128>(put, wide, __int128(wide * 3) >> x % 120 | 1, i);
  exercise<_BitInt(24)>(put, x, x >> 30 | 2, i % 24);
  exercise<unsigned _BitInt(37)>(put, x, x >> 40 | 2, i % 36);
  exercise<_BitInt(72)>(put, wide, i64(x) >> 20 | 2, i % 72);
  put.real(wide >> i), put.real(float(__int128(wide) >> i));
  put(__int128(double(i64(x)) * double(1ULL << i % 63)) >> 40);
  u64 product;
  put(__builtin_mul_overflow(x, u64(i % 3), &product) + product);
  put(__builtin_bswap64(x) + __builtin_rotateleft16(x, i));
}

template <typename T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

CASE(vectors) {
  auto bytes = ((const Vector<u8, 8> *)in)[i];
  auto shorts = ((const Vector<short, 8> *)in)[i / 2];
  shorts += __builtin_convertvector(bytes, Vector<short, 8>);
  shorts[x % 8] = i;
  ((Vector<short, 8> *)arena[i])[1] = shorts;
  *(Vector<u8, 3> *)arena[i] = bytes.zyx;
  put(arena[i][16 + x % 16] + 256 * arena[i][i % 3]);
  put(__builtin_reduce_add(shorts) + __builtin_reduce_max(bytes));
  auto reals = __builtin_convertvector(bytes.xyz, Vector<float, 3>);
  put.real((reals / (reals.zxy + 1))[i % 3]);
}

CASE(narrow) {
  float a = short(x) / 64.0f, b = u8(x >> 16) + 0.3f;
  // Volatile, or a host keeps more digits than the type has.
  volatile _Float16 half = _Float16(a) / _Float16(b);
  put.real(half);
  __shared__ u8 counts[64];
  counts[i % 64] = x;
  put(__atomic_fetch_add(&counts[i % 64], 200, __ATOMIC_RELAXED));
  u8 expected = x + 200 + (i & 4);
  put(__atomic_compare_exchange_n(&counts[i % 64], &expected, 9, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  put(counts[i % 64] + 256 * expected);
  put.real(__builtin_fmodf(a, b)), put.real(__builtin_round(a));
  put.real(__builtin_ldexp(a, i)), put(__builtin_lround(a));
}
