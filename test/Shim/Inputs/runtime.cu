// The runtime's interface at its edges.
#include "expect.h"

#include <cstring>

__device__ int table[4] = {1, 2, 3, 4};

__global__ void __launch_bounds__(96) twice(int *values) {
  __shared__ int copy[96];
  copy[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = 2 * copy[blockDim.x - 1 - threadIdx.x];
}

__device__ int negate(int value) { return -value; }
__device__ int square(int value) { return value * value; }
using Operation = int (*)(int);
// Only the host reads these.
__device__ Operation operations[] = {negate, square};
__device__ int *third = &table[2];

__global__ void apply(Operation operation, int *value) { *value = operation(*value); }

/// Its destructor runs after the program has unregistered its kernels.
static struct Owner {
  ~Owner() { OK(cudaFree(memory)); }
  int *memory = nullptr;
} owner;

static void checkProperties(const cudaDeviceProp &device) {
#define SAME(field, attribute)                                                                     \
  do {                                                                                             \
    int value = -1;                                                                                \
    OK(cudaDeviceGetAttribute(&value, cudaDevAttr##attribute, 0));                                 \
    EXPECT(device.field, value);                                                                   \
  } while (false)
  SAME(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
  SAME(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
  SAME(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
  SAME(multiProcessorCount, MultiProcessorCount);
  SAME(major, ComputeCapabilityMajor);
  SAME(managedMemory, ManagedMemory);
  SAME(canMapHostMemory, CanMapHostMemory);
  SAME(pciBusID, PciBusId);
  SAME(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
  SAME(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
  SAME(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
  EXPECT(device.warpSize, 32);
  EXPECT(device.sharedMemPerBlock, 49152);
  EXPECT(device.totalConstMem, 65536);
  EXPECT(device.maxThreadsDim[2], 64);
  EXPECT(device.maxGridSize[0], 0x7fffffff);
  EXPECT(device.unifiedAddressing, 1);
  EXPECT(device.cooperativeLaunch, 0);
  size_t free, total;
  OK(cudaMemGetInfo(&free, &total));
  EXPECT(device.totalGlobalMem, total);
  EXPECT(total > 0 && device.name[0], true);
}

static void checkVariables() {
  int *address, values[4];
  size_t bytes;
  OK(cudaGetSymbolAddress((void **)&address, table));
  OK(cudaGetSymbolSize(&bytes, table));
  EXPECT(bytes, sizeof values);
  twice<<<1, 4>>>(address);
  OK(cudaMemcpyFromSymbol(values, table, 8, 4));
  EXPECT(values[0] * 10 + values[1], 64);
  EXPECT(cudaMemcpyFromSymbol(values, table, 16, 4), cudaErrorInvalidValue);
  EXPECT(cudaMemcpyFromSymbol(values, bytes, 4), cudaErrorInvalidSymbol);
  EXPECT(cudaMemcpy(address, values, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EXPECT(cudaMemcpy(address, values, 4, cudaMemcpyKind(9)), cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaPeekAtLastError(), cudaErrorInvalidMemcpyDirection);
  EXPECT(std::strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidMemcpyDirection"), 0);
  OK(cudaGetLastError());
}

/// No kernel of the program has run yet.
static void checkAddressesInVariables() {
  Operation copied[2];
  int *address, value;
  OK(cudaMemcpyFromSymbol(copied, operations, sizeof copied));
  OK(cudaMemcpyFromSymbol(&address, third, sizeof address));
  apply<<<1, 1>>>(copied[1], address);
  apply<<<1, 1>>>(copied[0], address);
  OK(cudaMemcpyFromSymbol(&value, table, 4, 8));
  EXPECT(value, -9);
}

static void checkLaunches() {
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, twice));
  EXPECT(attributes.maxThreadsPerBlock, 96);
  EXPECT(attributes.sharedSizeBytes, 96 * 4);
  EXPECT(attributes.maxDynamicSharedSizeBytes, 49152 - 96 * 4);
  EXPECT(attributes.ptxVersion, 80);
  int grid, block;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, twice));
  EXPECT(grid > 0 && block > 0 && block <= 96, true);
  twice<<<0, 1>>>(nullptr);
  EXPECT(cudaGetLastError(), cudaErrorInvalidConfiguration);
  twice<<<1, 97>>>(nullptr);
  EXPECT(cudaGetLastError(), cudaErrorInvalidValue);
  EXPECT(cudaLaunchKernel((void *)checkLaunches, 1, 1, nullptr), cudaErrorInvalidDeviceFunction);
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  EXPECT(cudaGetLastError(), cudaErrorNotSupported);
}

static void checkVolumes() {
  char host[3][4][5];
  cudaPitchedPtr device;
  cudaExtent whole = make_cudaExtent(5, 4, 3);
  OK(cudaMalloc3D(&device, whole));
  OK(cudaMemset3D(device, -1, whole));
  OK(cudaMemset3D(device, -2, make_cudaExtent(1, 1, 2)));
  for (int i = 0; i < 60; ++i)
    host[i / 20][i / 5 % 4][i % 5] = i;
  cudaMemcpy3DParms in{}, out{};
  in.srcPtr = out.dstPtr = make_cudaPitchedPtr(host, 5, 5, 4);
  in.dstPtr = out.srcPtr = device;
  in.srcPos = make_cudaPos(1, 0, 0);
  in.dstPos = make_cudaPos(2, 1, 1);
  in.extent = make_cudaExtent(3, 3, 2);
  in.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&in));
  // One slice too many, and nothing is copied.
  in.dstPos.z = 2;
  EXPECT(cudaMemcpy3D(&in), cudaErrorInvalidValue);
  out.extent = whole;
  out.kind = cudaMemcpyDefault;
  OK(cudaMemcpy3DAsync(&out, cudaStreamPerThread));
  OK(cudaStreamSynchronize(cudaStreamPerThread));
  for (int i = 0; i < 60; ++i) {
    int z = i / 20, y = i / 5 % 4, x = i % 5;
    EXPECT(host[z][y][x], x >= 2 && y && z ? i - 26 : !x && !y && z < 2 ? -2 : -1);
  }
  OK(cudaMemcpyPeer(device.ptr, 0, (char *)device.ptr + 1, 0, 1));
  OK(cudaMemcpy(host, device.ptr, 1, cudaMemcpyDeviceToHost));
  EXPECT(host[0][0][0], -1);
  EXPECT(cudaMemcpyPeer(device.ptr, 1, device.ptr, 0, 1), cudaErrorInvalidDevice);
}

static void checkHostMemory(const cudaDeviceProp &device) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, &device));
  EXPECT(attributes.type, cudaMemoryTypeUnregistered);
  int *managed, *pinned, *mapped;
  if (!device.managedMemory) {
    EXPECT(cudaMallocManaged(&managed, 8), cudaErrorNotSupported);
    EXPECT(cudaHostAlloc(&pinned, 8, cudaHostAllocMapped), cudaErrorNotSupported);
    return;
  }
  OK(cudaMallocManaged(&managed, 8));
  OK(cudaHostAlloc(&pinned, 8, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  OK(cudaPointerGetAttributes(&attributes, managed + 1));
  EXPECT(attributes.type, cudaMemoryTypeManaged);
  *managed = 21;
  *pinned = 4;
  twice<<<1, 1>>>(managed);
  twice<<<1, 1>>>(mapped);
  OK(cudaDeviceSynchronize());
  EXPECT(*managed + *pinned, 50);
}

int main() {
  int version;
  OK(cudaRuntimeGetVersion(&version));
  EXPECT(version / 1000, CUDART_VERSION / 1000);
  cudaDeviceProp device;
  std::memset(&device, 1, sizeof device);
  OK(cudaGetDeviceProperties(&device, 0));
  checkProperties(device);
  checkAddressesInVariables();
  // The variables start again.
  OK(cudaDeviceReset());
  checkVariables();
  checkLaunches();
  checkVolumes();
  checkHostMemory(device);
  OK(cudaMalloc(&owner.memory, 4));
  // The program ends with a launch on its way.
  twice<<<1, 1>>>(owner.memory);
  std::puts("passed");
}
