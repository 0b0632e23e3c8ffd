//===- Launches.cpp - Calls that describe and launch kernels --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Session.h"

#include "coral/Support/Text.h"

#include <cstring>

namespace coral::shim {

/// Calls `action(session, function)`.
template <typename Action>
static Code withFunction(FunctionHandle handle, Action action) {
  return withContext([&](Session &session, ContextHandle context) -> Code {
    FunctionHandle found = nullptr;
    CORAL_CHECK(session.findFunction(context, handle, found));
    return action(session, session.functions[found]);
  });
}

/// Many programs never look at a launch's result, so the cause is printed.
static Code refuseLaunch(Code code, const Function &function,
                         const std::string &cause) {
  return report(code, concat("cannot launch '", function.kernel->info().name,
                             "': ", cause));
}

static Code checkShape(const Function &function, const LaunchConfig &config) {
  if (!isValidShape(config.grid, config.block))
    return refuseLaunch(InvalidValue, function, describe(InvalidShape).meaning);
  auto [x, y, z] = config.block;
  const runtime::Dim3 &required = function.kernel->info().workgroupSize;
  if (required[0] && required != runtime::Dim3{x, y, z})
    return refuseLaunch(InvalidValue, function,
                        concat("it was compiled for blocks of ", required[0],
                               ",", required[1], ",", required[2]));
  if (uint32_t threads = x * y * z; threads > function.maxThreads)
    return refuseLaunch(
        threads > function.boundThreads ? InvalidValue : OutOfResources,
        function,
        concat("a block of ", threads, " threads is beyond its limit of ",
               function.maxThreads));
  if (config.sharedBytes > function.maxDynamicShared)
    return refuseLaunch(InvalidValue, function,
                        concat(config.sharedBytes,
                               " bytes of dynamic shared memory are beyond its "
                               "limit of ",
                               function.maxDynamicShared));
  return Success;
}

/// Only those that merely allow or advise something are taken.
static Code checkAttributes(const LaunchConfig &config) {
  enum { Ignored = 0, CacheWindow = 1, MayOverlap = 6, Priority = 8 };
  if (config.attributeCount && !config.attributes)
    return InvalidValue;
  for (const auto &[id, value] :
       std::span(config.attributes, config.attributeCount))
    if (id != Ignored && id != CacheWindow && id != MayOverlap &&
        id != Priority)
      return refuse(concat("the launch attribute number ", id));
  return Success;
}

/// `extra` is a list of keys and values that ends with a null key.
static Code findPackedArguments(void **extra, binary::Bytes &packed) {
  enum { BufferKey = 1, SizeKey = 2 };
  const void *buffer = nullptr, *size = nullptr;
  for (; *extra; extra += 2) {
    Address key = addressOf(*extra);
    if (key != BufferKey && key != SizeKey)
      return InvalidValue;
    (key == BufferKey ? buffer : size) = extra[1];
  }
  if (buffer && size)
    packed = {static_cast<const uint8_t *>(buffer),
              *static_cast<const size_t *>(size)};
  return Success;
}

static Code packArguments(const Function &function, void **arguments,
                          void **extra, std::vector<uint8_t> &block) {
  if (arguments && extra)
    return InvalidValue;
  binary::Bytes packed;
  if (extra)
    CORAL_CHECK(findPackedArguments(extra, packed));
  const binary::KernelInfo &info = function.kernel->info();
  block.resize(info.paramBytes);
  for (size_t i = 0; i < info.params.size(); ++i) {
    const binary::Param &param = info.params[i];
    uint64_t end = uint64_t(param.offset) + param.bytes;
    const void *value = arguments              ? arguments[i]
                        : end <= packed.size() ? packed.data() + param.offset
                                               : nullptr;
    if (!value || end > block.size())
      return refuseLaunch(InvalidValue, function,
                          concat("argument ", i, " is missing"));
    std::memcpy(block.data() + param.offset, value, param.bytes);
  }
  return Success;
}

extern "C" {

Code cuLaunchKernelEx(const LaunchConfig *config, FunctionHandle handle,
                      void **arguments, void **extra) {
  return withFunction(handle, [&](Session &session, Function &function) {
    if (!config)
      return InvalidValue;
    CORAL_CHECK(session.checkStream(config->stream));
    CORAL_CHECK(checkAttributes(*config));
    CORAL_CHECK(checkShape(function, *config));
    const Extents &grid = config->grid, &block = config->block;
    runtime::Launch launch{.kernel = function.kernel,
                           .groups = {grid.x, grid.y, grid.z},
                           .block = {block.x, block.y, block.z},
                           .dynamicSharedBytes = config->sharedBytes};
    CORAL_CHECK(packArguments(function, arguments, extra, launch.params));
    session.enqueue(std::move(launch));
    return Success;
  });
}

Code cuLaunchKernel(FunctionHandle function, unsigned gridX, unsigned gridY,
                    unsigned gridZ, unsigned blockX, unsigned blockY,
                    unsigned blockZ, unsigned sharedBytes, StreamHandle stream,
                    void **arguments, void **extra) {
  LaunchConfig config{
      {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream};
  return cuLaunchKernelEx(&config, function, arguments, extra);
}

Code cuFuncGetAttribute(int *value, FunctionAttribute attribute,
                        FunctionHandle handle) {
  return withFunction(handle, [&](Session &session, Function &function) {
    const binary::KernelInfo &info = function.kernel->info();
    using enum FunctionAttribute;
    switch (attribute) {
    case MaxThreads:
      return give(value, function.maxThreads);
    case SharedBytes:
      return give(value, info.sharedBytes);
    case LocalBytes:
      return give(value, info.stackBytes);
    case Registers:
      return give(value, info.registers);
    case PTXVersion:
      return give(value, session.modules[function.module].image.sourceSM);
    case BinaryVersion:
      return give(value, session.limits.sm);
    case MaxDynamicShared:
      return give(value, function.maxDynamicShared);
    case SharedCarveout:
      return give(value, function.sharedCarveout);
    default:
      return attribute < MaxThreads || attribute > Last ? InvalidValue
                                                        : give(value, 0);
    }
  });
}

Code cuFuncSetAttribute(FunctionHandle handle, FunctionAttribute attribute,
                        int value) {
  return withFunction(handle, [&](Session &session, Function &function) {
    if (attribute == FunctionAttribute::MaxDynamicShared)
      return value >= 0 && session.limits.getResidentBlocks(
                               function.kernel->info(), 1, value)
                 ? give(&function.maxDynamicShared, value)
                 : InvalidValue;
    if (attribute == FunctionAttribute::SharedCarveout)
      return value >= -1 && value <= 100 ? give(&function.sharedCarveout, value)
                                         : InvalidValue;
    return attribute > FunctionAttribute::SharedCarveout &&
                   attribute <= FunctionAttribute::Last
               ? refuse("an attribute of clusters")
               : InvalidValue;
  });
}

Code cuKernelGetAttribute(int *value, FunctionAttribute attribute,
                          FunctionHandle kernel, int device) {
  return device ? InvalidDevice : cuFuncGetAttribute(value, attribute, kernel);
}

Code cuKernelSetAttribute(FunctionAttribute attribute, int value,
                          FunctionHandle kernel, int device) {
  return device ? InvalidDevice : cuFuncSetAttribute(kernel, attribute, value);
}

/// A preference, which the runtime's own choice overrules.
Code cuFuncSetCacheConfig(FunctionHandle handle, int preference) {
  return withFunction(handle, [&](Session &, Function &) {
    return unsigned(preference) > 3 ? InvalidValue : Success;
  });
}

Code cuFuncGetName(const char **name, FunctionHandle handle) {
  return withFunction(handle, [&](Session &, Function &function) {
    return give(name, function.kernel->info().name.c_str());
  });
}

Code cuFuncGetModule(ModuleHandle *module, FunctionHandle handle) {
  return withFunction(handle, [&](Session &, Function &function) {
    return give(module, function.module);
  });
}

Code cuFuncGetParamInfo(FunctionHandle handle, size_t index, size_t *offset,
                        size_t *bytes) {
  return withFunction(handle, [&](Session &, Function &function) {
    const std::vector<binary::Param> &params = function.kernel->info().params;
    if (index >= params.size())
      return InvalidValue;
    give(bytes, params[index].bytes);
    return give(offset, params[index].offset);
  });
}

Code cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                 FunctionHandle handle,
                                                 int threads,
                                                 size_t sharedBytes) {
  return withFunction(handle, [&](Session &session, Function &function) {
    if (threads <= 0)
      return InvalidValue;
    if (unsigned(threads) > function.maxThreads ||
        sharedBytes > function.maxDynamicShared)
      return give(blocks, 0);
    return give(blocks, session.limits.getResidentBlocks(
                            function.kernel->info(), threads, sharedBytes));
  });
}

/// The largest block among those that keep the most threads resident.
Code cuOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize,
                                      FunctionHandle function,
                                      size_t (*sharedBytesOf)(int threads),
                                      size_t sharedBytes, int blockLimit) {
  int most = 0, units = 0, bestThreads = 0, bestBlocks = 0;
  CORAL_CHECK(
      cuFuncGetAttribute(&most, FunctionAttribute::MaxThreads, function));
  CORAL_CHECK(cuDeviceGetAttribute(&units, Attribute::Multiprocessors, 0));
  if (blockLimit < 0)
    return InvalidValue;
  for (int threads = blockLimit ? std::min(most, blockLimit) : most;
       threads > 0; threads = (threads - 1) / 32 * 32) {
    int blocks = 0;
    CORAL_CHECK(cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, function, threads,
        sharedBytesOf ? sharedBytesOf(threads) : sharedBytes));
    if (blocks * threads > bestBlocks * bestThreads) {
      bestThreads = threads;
      bestBlocks = blocks;
    }
  }
  CORAL_CHECK(give(gridSize, bestBlocks * units));
  return give(blockSize, bestThreads);
}

} // extern "C"
} // namespace coral::shim
