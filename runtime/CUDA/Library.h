//===- Library.h - libcuda, loaded on demand ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The few entry points that the cuda driver calls are declared here, so that
// building needs no CUDA toolkit.

#ifndef CORAL_RUNTIME_CUDA_LIBRARY_H
#define CORAL_RUNTIME_CUDA_LIBRARY_H

#include "coral/Support/Result.h"

#include <cstddef>
#include <cstdint>

namespace coral::runtime::cuda {

using Error = int;
constexpr Error notReady = 600;

using Context = struct OpaqueContext *;
using ModuleHandle = struct OpaqueModule *;
using FunctionHandle = struct OpaqueFunction *;
using Stream = struct OpaqueStream *;
using Event = struct OpaqueEvent *;

constexpr int multiprocessorCount = 16;
constexpr int computeCapabilityMajor = 75, computeCapabilityMinor = 76;
constexpr int maxDynamicSharedBytes = 8;
/// The keys of cuLaunchKernel's `extra` list, which a null ends.
constexpr uintptr_t paramBufferPointer = 1, paramBufferSize = 2;

/// The member's name, the symbol's and the parameters.
#define CORAL_CUDA_FUNCTIONS(X)                                                \
  X(init, cuInit, unsigned)                                                    \
  X(deviceCount, cuDeviceGetCount, int *)                                      \
  X(device, cuDeviceGet, int *, int)                                           \
  X(deviceName, cuDeviceGetName, char *, int, int)                             \
  X(deviceAttribute, cuDeviceGetAttribute, int *, int, int)                    \
  X(deviceMemory, cuDeviceTotalMem_v2, size_t *, int)                          \
  X(deviceBusId, cuDeviceGetPCIBusId, char *, int, int)                        \
  X(retainContext, cuDevicePrimaryCtxRetain, Context *, int)                   \
  X(releaseContext, cuDevicePrimaryCtxRelease_v2, int)                         \
  X(setContext, cuCtxSetCurrent, Context)                                      \
  X(allocate, cuMemAlloc_v2, uint64_t *, size_t)                               \
  X(free, cuMemFree_v2, uint64_t)                                              \
  X(allocateHost, cuMemHostAlloc, void **, size_t, unsigned)                   \
  X(freeHost, cuMemFreeHost, void *)                                           \
  X(copy, cuMemcpyDtoDAsync_v2, uint64_t, uint64_t, size_t, Stream)            \
  X(copyIn, cuMemcpyHtoD_v2, uint64_t, const void *, size_t)                   \
  X(copyOut, cuMemcpyDtoH_v2, void *, uint64_t, size_t)                        \
  X(loadModule, cuModuleLoadData, ModuleHandle *, const void *)                \
  X(unloadModule, cuModuleUnload, ModuleHandle)                                \
  X(function, cuModuleGetFunction, FunctionHandle *, ModuleHandle,             \
    const char *)                                                              \
  X(variable, cuModuleGetGlobal_v2, uint64_t *, size_t *, ModuleHandle,        \
    const char *)                                                              \
  X(setFunctionAttribute, cuFuncSetAttribute, FunctionHandle, int, int)        \
  X(launch, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, unsigned, unsigned, Stream, void **, void **)          \
  X(createEvent, cuEventCreate, Event *, unsigned)                             \
  X(destroyEvent, cuEventDestroy_v2, Event)                                    \
  X(recordEvent, cuEventRecord, Event, Stream)                                 \
  X(queryEvent, cuEventQuery, Event)                                           \
  X(elapsedTime, cuEventElapsedTime, float *, Event, Event)

class Library {
public:
  /// Loads and initialises the library on the first call.
  static Result<const Library *> get();

  template <typename... Params>
  struct Function {
    const char *symbol;
    Error (*pointer)(Params...) = nullptr;
  };

#define CORAL_DECLARE(member, symbol, ...)                                     \
  Function<__VA_ARGS__> member{#symbol};
  CORAL_CUDA_FUNCTIONS(CORAL_DECLARE)
#undef CORAL_DECLARE

  template <typename... Params, typename... Arguments>
  Status call(const Function<Params...> &function,
              Arguments... arguments) const {
    return check(function.symbol, function.pointer(arguments...));
  }

  /// A failure that names the call and the error, if there is one.
  Status check(const char *symbol, Error error) const;

private:
  static Result<Library> load();

  Function<Error, const char **> errorName{"cuGetErrorName"};
  Function<Error, const char **> errorString{"cuGetErrorString"};
};

} // namespace coral::runtime::cuda

#endif // CORAL_RUNTIME_CUDA_LIBRARY_H
