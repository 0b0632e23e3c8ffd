//===- Launches.cpp - The runtime's calls on kernels ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Runtime/Calls.h"

#include <algorithm>

namespace coral::shim {
namespace {

/// cudaLaunchConfig_t.
struct RuntimeConfig {
  Extents grid, block;
  size_t sharedBytes;
  StreamHandle stream;
  const LaunchAttribute *attributes;
  unsigned attributeCount;
};

/// cudaFuncAttributes.
struct FunctionAttributes {
  size_t sharedBytes, constantBytes, localBytes;
  int maxThreads;
  /// In the driver's order, from FunctionAttribute::Registers.
  std::array<int, 12> others;
};

/// What `<<<>>>` gives, until the kernel's stub takes it. An argument of one
/// launch may make another.
thread_local struct {
  std::array<RuntimeConfig, 64> configs;
  size_t depth;
} pending;

/// Calls `action(kernel)`.
template <typename Action>
Code withKernel(const void *function, Action action) {
  return call([&] {
    FunctionHandle kernel = nullptr;
    CORAL_CHECK(findKernel(function, kernel));
    return action(kernel);
  });
}

} // namespace

extern "C" {

/// The launch is skipped unless this gives zero.
Code __cudaPushCallConfiguration(Extents grid, Extents block,
                                 size_t sharedBytes, StreamHandle stream) {
  if (pending.depth == pending.configs.size())
    return remember(report(OutOfMemory, "launches are nested too deeply"));
  pending.configs[pending.depth++] = {grid, block, sharedBytes, stream};
  return Success;
}

Code __cudaPopCallConfiguration(Extents *grid, Extents *block,
                                size_t *sharedBytes, StreamHandle *stream) {
  if (pending.depth == 0)
    return remember(MissingConfiguration);
  const RuntimeConfig &config = pending.configs[--pending.depth];
  *grid = config.grid;
  *block = config.block;
  *sharedBytes = config.sharedBytes;
  *stream = config.stream;
  return Success;
}

/// A stub asks once, and ignores a failure. So it gets its own function back,
/// and each launch finds out.
Code __cudaGetKernel(const void **kernel, const void *function) {
  return give(kernel, function);
}

Code cudaLaunchKernelExC(const RuntimeConfig *given, const void *function,
                         void **arguments) {
  return withKernel(function, [&](FunctionHandle kernel) {
    if (!given)
      return InvalidValue;
    LaunchConfig config{
        given->grid,
        given->block,
        uint32_t(std::min<size_t>(given->sharedBytes, UINT32_MAX)),
        given->stream,
        given->attributes,
        given->attributeCount};
    Code code = cuLaunchKernelEx(&config, kernel, arguments, nullptr);
    return code == InvalidValue && !isValidShape(config.grid, config.block)
               ? InvalidShape
               : code;
  });
}

Code cudaLaunchKernel(const void *function, Extents grid, Extents block,
                      void **arguments, size_t sharedBytes,
                      StreamHandle stream) {
  RuntimeConfig config{grid, block, sharedBytes, stream};
  return cudaLaunchKernelExC(&config, function, arguments);
}

Code cudaGetKernel(FunctionHandle *result, const void *function) {
  return withKernel(
      function, [&](FunctionHandle kernel) { return give(result, kernel); });
}

Code cudaGetFuncBySymbol(FunctionHandle *result, const void *function) {
  return withKernel(function, [&](FunctionHandle kernel) {
    return cuKernelGetFunction(result, kernel);
  });
}

Code cudaFuncGetName(const char **name, const void *function) {
  return withKernel(function, [&](FunctionHandle kernel) {
    return cuFuncGetName(name, kernel);
  });
}

Code cudaFuncGetAttributes(FunctionAttributes *result, const void *function) {
  return withKernel(function, [&](FunctionHandle kernel) {
    using enum FunctionAttribute;
    std::array<int, int(Last) + 1> values{};
    for (int i = 0; i <= int(Last); ++i)
      CORAL_CHECK(cuFuncGetAttribute(&values[i], FunctionAttribute(i), kernel));
    auto size = [&](FunctionAttribute name) {
      return size_t(values[int(name)]);
    };
    FunctionAttributes all{size(SharedBytes), size(ConstantBytes),
                           size(LocalBytes), values[int(MaxThreads)]};
    std::copy(values.begin() + int(Registers), values.end(),
              all.others.begin());
    return give(result, all);
  });
}

Code cudaFuncSetAttribute(const void *function, FunctionAttribute attribute,
                          int value) {
  return withKernel(function, [&](FunctionHandle kernel) {
    return cuFuncSetAttribute(kernel, attribute, value);
  });
}

Code cudaFuncSetCacheConfig(const void *function, int preference) {
  return withKernel(function, [&](FunctionHandle kernel) {
    return cuFuncSetCacheConfig(kernel, preference);
  });
}

Code cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                   const void *function,
                                                   int threads,
                                                   size_t sharedBytes) {
  return withKernel(function, [&](FunctionHandle kernel) {
    return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads,
                                                       sharedBytes);
  });
}

} // extern "C"
} // namespace coral::shim
