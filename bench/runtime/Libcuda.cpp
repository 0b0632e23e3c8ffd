//===- Libcuda.cpp - libcuda's side of the benchmark ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It calls the driver API as a tuned CUDA program would, on a stream of its
// own, and loads it by name so that building needs no toolkit.

#include "Contender.h"

#include "coral/Binary/Cubin.h"
#include "coral/Support/Text.h"

#include <cstring>
#include <dlfcn.h>
#include <map>

namespace coral::bench {
namespace {

template <typename... Params>
auto resolve(const char *symbol) {
  static void *library = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = library ? dlsym(library, symbol) : nullptr;
  if (!function)
    fail(concat("cannot find ", symbol, " in libcuda.so.1"));
  return reinterpret_cast<int (*)(Params...)>(function);
}

/// Calls a function whose parameters have the types of the arguments, and looks
/// it up only once.
#define CU(symbol, ...)                                                        \
  [](auto... arguments) {                                                      \
    static auto *function = resolve<decltype(arguments)...>(#symbol);          \
    if (int status = function(arguments...))                                   \
      fail(concat(#symbol " failed with status ", status));                    \
  }(__VA_ARGS__)

class Libcuda final : public Contender {
public:
  explicit Libcuda(std::span<const uint8_t> binary) {
    constexpr unsigned nonBlocking = 1;
    void *context = nullptr, *module = nullptr;
    CU(cuInit, 0U);
    CU(cuDevicePrimaryCtxRetain, &context, 0);
    CU(cuCtxSetCurrent, context);
    CU(cuStreamCreate, &stream, nonBlocking);
    Result<binary::Cubin> cubin = binary::readCubin(binary);
    if (!cubin)
      fail(cubin.failure().message);
    CU(cuModuleLoadData, &module, binary.data());
    for (const binary::CubinKernel &kernel : cubin->kernels) {
      Entry &entry = entries[kernel.info.name] = {kernel.info};
      CU(cuModuleGetFunction, &entry.function, module,
         kernel.info.symbol.c_str());
    }
  }

  ~Libcuda() override { CU(cuDevicePrimaryCtxRelease_v2, 0); }

  std::string name() const override { return "libcuda"; }

  Allocation allocate(uint64_t bytes) override {
    Allocation memory{.bytes = bytes};
    CU(cuMemAlloc_v2, &memory.handle, bytes);
    return memory;
  }

  void free(Allocation memory) override { CU(cuMemFree_v2, memory.handle); }

  void *allocateHost(uint64_t bytes) override {
    void *memory = nullptr;
    CU(cuMemHostAlloc, &memory, bytes, 0U);
    return memory;
  }

  void write(Allocation to, const void *from, size_t bytes) override {
    CU(cuMemcpyHtoDAsync_v2, to.handle, from, bytes, stream);
    CU(cuStreamSynchronize, stream);
  }

  void read(void *to, Allocation from, uint64_t offset, size_t bytes) override {
    CU(cuMemcpyDtoHAsync_v2, to, from.handle + offset, bytes, stream);
    CU(cuStreamSynchronize, stream);
  }

  void launch(const Call &call) override {
    enqueue(call);
    CU(cuStreamSynchronize, stream);
  }

  void record(std::span<const Call> calls) override {
    void *graph = nullptr;
    CU(cuStreamBeginCapture_v2, stream, 0);
    for (const Call &call : calls)
      enqueue(call);
    CU(cuStreamEndCapture, stream, &graph);
    CU(cuGraphInstantiateWithFlags, &executable, graph, 0ULL);
    CU(cuGraphUpload, executable, stream);
    CU(cuStreamSynchronize, stream);
  }

  void replay() override {
    CU(cuGraphLaunch, executable, stream);
    CU(cuStreamSynchronize, stream);
  }

private:
  struct Entry {
    binary::KernelInfo info;
    void *function = nullptr;
  };

  void enqueue(const Call &call) {
    const auto &[info, function] = entries.find(call.entry)->second;
    uint8_t block[256] = {};
    for (const binary::Param &param : info.params) {
      const Allocation &bound = param.binding ? call.result : call.source;
      const void *from = &call.params;
      if (param.kind == binary::ParamKind::Address)
        from = &bound.handle;
      else if (param.kind == binary::ParamKind::Size)
        from = &bound.bytes;
      std::memcpy(block + param.offset, from, std::min(param.bytes, 8U));
    }
    size_t size = info.paramBytes;
    // CU_LAUNCH_PARAM_BUFFER_POINTER, _BUFFER_SIZE and _END.
    void *extra[] = {reinterpret_cast<void *>(1), block,
                     reinterpret_cast<void *>(2), &size, nullptr};
    CU(cuLaunchKernel, function, call.groups, 1U, 1U, info.workgroupSize[0], 1U,
       1U, 0U, stream, static_cast<void **>(nullptr), extra);
  }

  std::map<std::string, Entry, std::less<>> entries;
  void *stream = nullptr, *executable = nullptr;
};

} // namespace

std::unique_ptr<Contender> openLibcuda(std::span<const uint8_t> binary) {
  return std::make_unique<Libcuda>(binary);
}

} // namespace coral::bench
