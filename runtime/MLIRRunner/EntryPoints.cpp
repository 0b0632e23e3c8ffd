//===- EntryPoints.cpp - What MLIR's gpu dialect calls at run time --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The names and signatures are those that `gpu-to-llvm` and the translation of
// `gpu.launch_func` emit. They have no way to report an error, so one ends the
// program: going on would print wrong results.
//
//===----------------------------------------------------------------------===//

#include "Session.h"

#include "coral/Binary/Assembly.h"
#include "coral/Support/Bytes.h"

using namespace coral;
using namespace coral::runtime;
using mgpu::Session;

[[noreturn]] static void stop(const char *entry, const Failure &failure) {
  std::fflush(nullptr);
  std::fprintf(stderr, "coral: error: %s: %s\n", entry,
               failure.message.c_str());
  std::_Exit(int(failure.kind));
}

/// Never destroyed: modules are unloaded by destructors that may run later.
static Session &lockSession(std::unique_lock<std::mutex> &lock) {
  static auto *state = new std::pair<std::mutex, Session>;
  lock = std::unique_lock(state->first);
  return state->second;
}

/// Calls `action` with the session, one thread at a time, and gives its value.
template <typename Action>
static auto perform(const char *entry, Action action) {
  std::unique_lock<std::mutex> lock;
  auto outcome = action(lockSession(lock));
  if (!outcome)
    stop(entry, outcome.failure());
  if constexpr (!std::is_same_v<decltype(outcome), Status>)
    return *outcome;
}

static Result<Dim3> toDim3(intptr_t x, intptr_t y, intptr_t z) {
  for (intptr_t extent : {x, y, z})
    if (!std::in_range<uint32_t>(extent))
      return usageFailure("a launch cannot have an extent of " +
                          std::to_string(extent));
  return Dim3{uint32_t(x), uint32_t(y), uint32_t(z)};
}

template <typename T>
static void fill(const char *entry, void *to, T value, size_t count) {
  auto pattern = std::bit_cast<std::array<uint8_t, sizeof(T)>>(value);
  perform(entry, [&](Session &s) { return s.fill(to, pattern, count); });
}

/// All work is done when its call returns, so streams and events hold nothing.
static char placeholder;

namespace {
/// The descriptor of a ranked memref. Its sizes follow it, and then its
/// strides.
struct MemRef {
  void *allocated;
  void *aligned;
  int64_t offset;

  /// From `aligned` to the end of the last element.
  uint64_t countElements(int64_t rank) const {
    const int64_t *sizes = &offset + 1, *strides = sizes + rank;
    int64_t last = offset;
    for (int64_t i = 0; i < rank; ++i) {
      if (sizes[i] == 0)
        return 0;
      last += std::max<int64_t>((sizes[i] - 1) * strides[i], 0);
    }
    return last + 1;
  }
};
} // namespace

extern "C" {

Module *mgpuModuleLoad(const uint8_t *object, size_t bytes) {
  return perform(__func__, [&](Session &s) { return s.load({object, bytes}); });
}

/// Text: the SASS of `#coral.target`, or the PTX of `#nvvm.target`.
Module *mgpuModuleLoadJIT(const char *object, int) {
  return perform(__func__, [&](Session &s) -> Result<Module *> {
    std::string_view text = object;
    if (text.find(".address_size") != text.npos)
      return s.load(bytesOf(text));
    Result<binary::Cubin> cubin = binary::assemble(text, "gpu.binary");
    CORAL_TRY(cubin);
    Result<std::vector<uint8_t>> bytes = binary::writeCubin(*cubin);
    CORAL_TRY(bytes);
    return s.load(*bytes);
  });
}

void mgpuModuleUnload(Module *module) {
  std::unique_lock<std::mutex> lock;
  lockSession(lock).unload(module);
}

const Kernel *mgpuModuleGetFunction(Module *module, const char *name) {
  return perform(__func__, [&](Session &) { return module->findKernel(name); });
}

void mgpuLaunchKernel(const Kernel *kernel, intptr_t gridX, intptr_t gridY,
                      intptr_t gridZ, intptr_t blockX, intptr_t blockY,
                      intptr_t blockZ, int32_t dynamicSharedBytes, void *,
                      void **params, void **, size_t paramCount) {
  perform(__func__, [&](Session &s) -> Status {
    Result<Dim3> groups = toDim3(gridX, gridY, gridZ);
    CORAL_TRY(groups);
    Result<Dim3> block = toDim3(blockX, blockY, blockZ);
    CORAL_TRY(block);
    return s.launch(*kernel, *groups, *block, dynamicSharedBytes,
                    {params, paramCount});
  });
}

void mgpuLaunchClusterKernel() {
  stop(__func__, usageFailure("clusters are not supported"));
}

void mgpuSetDefaultDevice(int32_t index) {
  if (index != 0)
    stop(__func__, usageFailure("a program has one device, number 0; choose "
                                "it with CORAL_DEVICE"));
}

void *mgpuStreamCreate() { return &placeholder; }
void mgpuStreamDestroy(void *) {}
void mgpuStreamSynchronize(void *) {}
void mgpuStreamWaitEvent(void *, void *) {}
void *mgpuEventCreate() { return &placeholder; }
void mgpuEventDestroy(void *) {}
void mgpuEventSynchronize(void *) {}
void mgpuEventRecord(void *, void *) {}

void *mgpuMemAlloc(uint64_t bytes, void *, uint8_t isHostShared) {
  return perform(__func__,
                 [&](Session &s) { return s.allocate(bytes, isHostShared); });
}

void mgpuMemFree(void *pointer, void *) {
  perform(__func__, [&](Session &s) { return s.free(pointer); });
}

void mgpuMemcpy(void *to, const void *from, size_t bytes, void *) {
  perform(__func__, [&](Session &s) { return s.copy(to, from, bytes); });
}

void mgpuMemset16(void *to, uint16_t value, size_t count, void *) {
  fill(__func__, to, value, count);
}

void mgpuMemset32(void *to, uint32_t value, size_t count, void *) {
  fill(__func__, to, value, count);
}

void mgpuMemHostRegister(void *start, uint64_t bytes) {
  std::unique_lock<std::mutex> lock;
  lockSession(lock).share(start, bytes);
}

void mgpuMemHostUnregister(void *start) {
  std::unique_lock<std::mutex> lock;
  lockSession(lock).unshare(start);
}

void mgpuMemHostRegisterMemRef(int64_t rank, const MemRef *memref,
                               int64_t elementBytes) {
  mgpuMemHostRegister(memref->aligned,
                      memref->countElements(rank) * elementBytes);
}

void mgpuMemHostUnregisterMemRef(int64_t, const MemRef *memref, int64_t) {
  mgpuMemHostUnregister(memref->aligned);
}

} // extern "C"
