// The driver's interface at its edges. The argument is kernels.ptx, in any
// form. A second argument leaves out the kernel that traps, for a shared card.
#include "expect.h"

#include <cuda.h>

#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

static char image[1 << 16];

static CUresult launch(CUfunction function, unsigned threads, void **arguments,
                       void **extra = nullptr, unsigned shared = 0,
                       CUstream stream = nullptr) {
  return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, shared, stream,
                        arguments, extra);
}

static unsigned wordAt(CUdeviceptr address, size_t index) {
  unsigned word = 0;
  OK(cuMemcpyDtoH(&word, address + 4 * index, 4));
  return word;
}

static void checkContexts() {
  CUdeviceptr memory;
  CUdevice device;
  EXPECT(cuMemAlloc(&memory, 4), CUDA_ERROR_NOT_INITIALIZED);
  OK(cuInit(0));
  EXPECT(cuDeviceGet(&device, 1), CUDA_ERROR_INVALID_DEVICE);
  EXPECT(cuMemAlloc(&memory, 4), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);

  CUcontext outer, inner, current;
  CUstream stream;
  OK(cuCtxCreate(&outer, nullptr, 0, 0));
  OK(cuCtxCreate(&inner, nullptr, 0, 0));
  OK(cuMemAlloc(&memory, 4));
  OK(cuStreamCreate(&stream, 0));
  OK(cuCtxDestroy(inner));
  OK(cuCtxGetCurrent(&current));
  EXPECT(current == outer, true);
  EXPECT(cuMemFree(memory), CUDA_ERROR_INVALID_VALUE);
  EXPECT(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE);
  EXPECT(cuCtxPushCurrent(inner), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT(cuEventSynchronize((CUevent)outer), CUDA_ERROR_INVALID_HANDLE);

  // What knows its context needs no current one.
  OK(cuMemAlloc(&memory, 4));
  OK(cuStreamCreate(&stream, 0));
  OK(cuCtxPopCurrent(&current));
  OK(cuStreamSynchronize(stream));
  EXPECT(cuStreamSynchronize(nullptr), CUDA_ERROR_INVALID_CONTEXT);
  OK(cuMemFree(memory));
  OK(cuCtxPushCurrent(outer));

  if (fork() == 0)
    _exit(cuInit(0));
  int status = 0;
  wait(&status);
  EXPECT(WEXITSTATUS(status), CUDA_ERROR_NOT_INITIALIZED);
}

static void checkMemory() {
  const size_t words = 70001;
  CUdeviceptr memory, base;
  size_t bytes;
  EXPECT(cuMemAlloc(&memory, ~size_t(0)), CUDA_ERROR_OUT_OF_MEMORY);
  OK(cuMemAlloc(&memory, 4 * words));
  EXPECT(memory % 256, 0);
  OK(cuMemGetAddressRange(&base, &bytes, memory + 99));
  EXPECT(base == memory && bytes == 4 * words, true);

  OK(cuMemsetD8(memory, 0, 4 * words));
  OK(cuMemsetD32(memory + 4, 0x01020304, words - 2));
  static unsigned all[words];
  OK(cuMemcpy(CUdeviceptr(all), memory, sizeof all));
  for (size_t i = 0; i < words; ++i)
    EXPECT(all[i], i == 0 || i == words - 1 ? 0 : 0x01020304);
  OK(cuMemsetD2D16(memory, 8, 0xabcd, 1, 3));
  EXPECT(wordAt(memory, 3), 0x01020304);
  EXPECT(wordAt(memory, 4), 0x0102abcd);
  EXPECT(wordAt(memory, 6), 0x01020304);
  OK(cuMemcpyDtoD(memory + 4, memory, 8));
  EXPECT(wordAt(memory, 1), 0xabcd);
  EXPECT(wordAt(memory, 2), 0x01020304);

  EXPECT(cuMemsetD32(memory + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT(cuMemsetD32(memory, 0, words + 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT(cuMemcpyHtoD(memory + 1, all, sizeof all), CUDA_ERROR_INVALID_VALUE);
  EXPECT(cuMemcpyDtoH(all, CUdeviceptr(all), 4), CUDA_ERROR_INVALID_VALUE);
  EXPECT(cuMemFree(memory + 256), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemFree(memory));
  EXPECT(cuMemFree(memory), CUDA_ERROR_INVALID_VALUE);
}

static void checkModules() {
  CUmodule module;
  CUfunction store, other;
  CUdeviceptr memory, offset;
  size_t bytes;
  OK(cuModuleLoadData(&module, image));
  OK(cuModuleGetFunction(&store, module, "store"));
  EXPECT(cuModuleGetFunction(&other, module, "decoy"), CUDA_ERROR_NOT_FOUND);
  OK(cuModuleGetGlobal(&offset, &bytes, module, "offset"));
  EXPECT(bytes, 4);
  EXPECT(cuMemFree(offset), CUDA_ERROR_INVALID_VALUE);
  int value, grid;
  OK(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_PTX_VERSION, store));
  EXPECT(value, 75);
  OK(cuOccupancyMaxPotentialBlockSize(&grid, &value, store, nullptr, 0, 0));
  EXPECT(value, 64);

  OK(cuMemAlloc(&memory, 4 * 64));
  unsigned char factor = 3;
  void *arguments[] = {&factor, &memory};
  OK(launch(store, 64, arguments));
  EXPECT(wordAt(memory, 63), 3 * 63 + 7);
  struct {
    unsigned char factor;
    CUdeviceptr memory;
  } packed{5, memory};
  bytes = sizeof packed;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  OK(cuMemsetD32(offset, 100, 1));
  OK(launch(store, 64, nullptr, extra, 0, CU_STREAM_PER_THREAD));
  EXPECT(wordAt(memory, 63), 5 * 63 + 100);

  bytes = 8;
  EXPECT(launch(store, 64, nullptr, extra), CUDA_ERROR_INVALID_VALUE);
  EXPECT(launch(store, 65, arguments), CUDA_ERROR_INVALID_VALUE);
  EXPECT(launch(store, 1, arguments, nullptr, 50000), CUDA_ERROR_INVALID_VALUE);
  OK(cuFuncSetAttribute(store, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                        50000));
  OK(launch(store, 1, arguments, nullptr, 50000));
  OK(cuModuleUnload(module));
  EXPECT(launch(store, 1, arguments), CUDA_ERROR_INVALID_HANDLE);
  EXPECT(cuMemsetD8(offset, 0, 1), CUDA_ERROR_INVALID_VALUE);

  char log[200];
  CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER,
                         CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log};
  const char *wrong =
      ".version 8.0\n.target sm_75\n.address_size 64\n.entry k() { frob; }";
  EXPECT(cuModuleLoadDataEx(&module, wrong, 2, keys, values),
         CUDA_ERROR_INVALID_PTX);
  EXPECT(std::strncmp(log, "<module>:4:14: error: ", 22), 0);
  alignas(8) const char damaged[32] = "\x50\xed\x55\xba\x01\x00\x10\x00\x08";
  EXPECT(cuModuleLoadData(&module, damaged), CUDA_ERROR_INVALID_IMAGE);
}

static void checkLinks(size_t imageBytes) {
  CUlinkState link;
  CUmodule module;
  void *linked;
  size_t bytes;
  char log[200], wrong[] = ".version";
  CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER,
                         CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log};
  OK(cuLinkCreate(2, keys, values, &link));
  auto add = [&](char *data, size_t size, const char *name) {
    return cuLinkAddData(link,
                         *data == 0x7f ? CU_JIT_INPUT_CUBIN : CU_JIT_INPUT_PTX,
                         data, size, name, 0, nullptr, nullptr);
  };
  EXPECT(add(wrong, 8, "wrong.ptx"), CUDA_ERROR_INVALID_PTX);
  EXPECT(std::strncmp(log, "wrong.ptx:1:9: error: ", 22), 0);
  EXPECT(cuLinkComplete(link, &linked, &bytes), CUDA_ERROR_INVALID_VALUE);
  OK(add(image, imageBytes, nullptr));
  EXPECT(add(image, imageBytes, nullptr), CUDA_ERROR_NOT_SUPPORTED);
  OK(cuLinkComplete(link, &linked, &bytes));
  OK(cuModuleLoadData(&module, linked));
  OK(cuLinkDestroy(link));
  EXPECT(cuLinkDestroy(link), CUDA_ERROR_INVALID_HANDLE);
  CUdeviceptr offset;
  OK(cuModuleGetGlobal(&offset, nullptr, module, "offset"));
  EXPECT(wordAt(offset, 0), 7);
}

static void checkEntryPoints() {
  void *function;
  CUdriverProcAddressQueryResult status;
  OK(cuGetProcAddress("cuMemAlloc", &function, 12000, 0, &status));
  EXPECT(function == (void *)cuMemAlloc, true);
  OK(cuGetProcAddress("cuCtxCreate", &function, 13000, 0, &status));
  EXPECT(function == (void *)cuCtxCreate, true);
  OK(cuGetProcAddress("cuCtxCreate", &function, 11000, 0, &status));
  EXPECT(function && function != (void *)cuCtxCreate, true);
  OK(cuGetProcAddress("malloc", &function, 13000, 0, &status));
  EXPECT(!function && status == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND, true);

  CUgraph graph;
  EXPECT(cuGraphCreate(&graph, 0), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT(cuGraphCreate(&graph, 0), CUDA_ERROR_NOT_SUPPORTED);
  const char *name;
  OK(cuGetErrorName(CUDA_ERROR_NOT_SUPPORTED, &name));
  EXPECT(std::strcmp(name, "CUDA_ERROR_NOT_SUPPORTED"), 0);
}

/// A fault lasts until the context is gone. A library outlives that.
static void checkFaults() {
  CUlibrary library;
  CUkernel fail, store;
  CUdeviceptr memory;
  CUcontext context;
  OK(cuLibraryLoadData(&library, image, nullptr, nullptr, 0, nullptr, nullptr,
                       0));
  OK(cuLibraryGetKernel(&fail, library, "fail"));
  OK(cuLibraryGetKernel(&store, library, "store"));
  OK(launch(CUfunction(fail), 1, nullptr));
  EXPECT(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
  EXPECT(cuMemAlloc(&memory, 8), CUDA_ERROR_LAUNCH_FAILED);
  OK(cuCtxGetCurrent(&context));
  OK(cuCtxDestroy(context));

  OK(cuCtxCreate(&context, nullptr, 0, 0));
  OK(cuMemAlloc(&memory, 8));
  unsigned char factor = 2;
  void *arguments[] = {&factor, &memory};
  OK(launch(CUfunction(store), 2, arguments));
  EXPECT(wordAt(memory, 1), 9);
  if (CUresult result = cuLibraryGetKernel(&store, library, "tensor"))
    EXPECT(result, CUDA_ERROR_NOT_SUPPORTED);
}

int main(int argc, char **argv) {
  FILE *file = std::fopen(argv[1], "rb");
  size_t imageBytes = file ? std::fread(image, 1, sizeof image - 1, file) : 0;
  EXPECT(imageBytes > 0, true);
  checkContexts();
  checkMemory();
  checkModules();
  checkLinks(imageBytes);
  checkEntryPoints();
  if (argc == 2)
    checkFaults();
  std::puts("passed");
}
