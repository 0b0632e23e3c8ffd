//===- FakeCUDA.cpp - A stand-in for libcuda ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It has one card, and runs launches in the emulator. With FAKE_HANG set they
// never finish, and the calls that would then block end the process. With
// FAKE_FLIPPED_BIT, all that is read from the card has an error. FAKE_SM
// changes the chip that it claims to be; ptxas turns any PTX into sm_90's code.

#include "Block.h"

#include "coral/Emulator/Emulator.h"
#include "coral/Support/File.h"
#include "coral/Support/Text.h"

#include <algorithm>

#include <elf.h>
#include <filesystem>
#include <unistd.h>

using namespace coral;
using test::require;

namespace {

constexpr int outOfMemory = 2, notReady = 600, launchFailed = 719;

struct Function {
  const binary::Cubin &cubin;
  const binary::CubinKernel &kernel;
  emu::ResidentData data;
};

struct Module {
  binary::Cubin cubin;
  std::vector<Function> functions;
  uint64_t globals = 0, constants = 0;
};

struct Card {
  bool isInitialised = false, isCurrent = false, isHung = false,
       hasFaulted = false;
  emu::AddressMap memory;
  float milliseconds = 0;
} card;

void requireIdleContext() {
  require(card.isCurrent, "a context is current");
  require(!card.isHung, "nothing blocks behind a hung kernel");
}

uint8_t *resolve(uint64_t address, size_t bytes) {
  requireIdleContext();
  std::optional<emu::Region> region = card.memory.find(address);
  require(region && address + bytes <= region->address + region->size,
          "a copy is in range");
  return reinterpret_cast<uint8_t *>(address);
}

/// Gives the address of a copy on the card.
uint64_t upload(binary::Bytes data) {
  constexpr size_t alignment = binary::Cubin::globalAlignment;
  auto *host = static_cast<uint8_t *>(
      std::aligned_alloc(alignment, (data.size() / alignment + 1) * alignment));
  std::ranges::copy(data, host);
  card.memory.add({reinterpret_cast<uint64_t>(host), data.size(), host});
  return reinterpret_cast<uint64_t>(host);
}

OwnedBytes compilePTX(std::string_view text) {
  std::string path = std::filesystem::temp_directory_path() /
                     concat("fake-libcuda-", getpid());
  FILE *ptxas =
      popen(concat("ptxas -arch=sm_90 - -o '", path, "'").c_str(), "w");
  std::fwrite(text.data(), 1, text.size(), ptxas);
  require(pclose(ptxas) == 0, "ptxas accepts the PTX");
  Result<OwnedBytes> cubin = readWholeFile(path);
  std::filesystem::remove(path);
  require(bool(cubin), "ptxas writes a cubin");
  return std::move(*cubin);
}

template <typename T, typename U>
int answer(T *to, U value) {
  require(card.isInitialised, "cuInit comes first");
  *to = value;
  return 0;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

int cuInit(unsigned) {
  std::fputs("fake libcuda: initialised\n", stderr);
  card.isInitialised = true;
  return 0;
}

int cuGetErrorName(int error, const char **name) {
  return answer(name, error == outOfMemory ? "CUDA_ERROR_OUT_OF_MEMORY"
                                           : "CUDA_ERROR_LAUNCH_FAILED");
}
int cuGetErrorString(int, const char **meaning) {
  return answer(meaning, "fake");
}

int cuDeviceGetCount(int *count) { return answer(count, 1); }
int cuDeviceGet(int *device, int index) { return answer(device, index); }
int cuDeviceTotalMem_v2(size_t *bytes, int) { return answer(bytes, 1 << 30); }
int cuDeviceGetAttribute(int *value, int attribute, int) {
  if (attribute == 16)
    return answer(value, 132);
  require(attribute == 75 || attribute == 76, "the attribute is known");
  const char *claimed = std::getenv("FAKE_SM");
  int sm = claimed ? std::atoi(claimed) : 90;
  return answer(value, attribute == 75 ? sm / 10 : sm % 10);
}
int cuDeviceGetName(char *name, int size, int) {
  std::snprintf(name, size, "Fake H100");
  return 0;
}
int cuDeviceGetPCIBusId(char *id, int size, int) {
  std::snprintf(id, size, "0000:3B:00.0");
  return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int) {
  return answer(context, &card);
}
int cuDevicePrimaryCtxRelease_v2(int) {
  requireIdleContext();
  card.isCurrent = false;
  return 0;
}
int cuCtxSetCurrent(void *context) {
  return answer(&card.isCurrent, context == &card);
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  requireIdleContext();
  require(bytes > 0, "an allocation is not empty");
  if (bytes > 1 << 30)
    return outOfMemory;
  auto *host = static_cast<uint8_t *>(std::malloc(bytes));
  card.memory.add({ *address = reinterpret_cast<uint64_t>(host), bytes, host});
  return 0;
}
int cuMemFree_v2(uint64_t address) {
  std::free(resolve(address, 1));
  card.memory.remove(address);
  return 0;
}
int cuMemHostAlloc(void **start, size_t bytes, unsigned flags) {
  requireIdleContext();
  require(bytes > 0 && !flags, "an allocation is plain and not empty");
  return answer(start, std::malloc(bytes));
}
int cuMemFreeHost(void *start) {
  requireIdleContext();
  std::free(start);
  return 0;
}
int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t bytes, void *) {
  std::memcpy(resolve(to, bytes), resolve(from, bytes), bytes);
  return 0;
}
int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t bytes) {
  std::memcpy(resolve(to, bytes), from, bytes);
  return 0;
}
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes) {
  std::memcpy(to, resolve(from, bytes), bytes);
  if (std::getenv("FAKE_FLIPPED_BIT"))
    *static_cast<uint8_t *>(to) ^= 1;
  return 0;
}

int cuModuleLoadData(Module **module, const uint8_t *image) {
  requireIdleContext();
  std::optional<OwnedBytes> compiled;
  if (!binary::ElfFile::hasMagic({image, SELFMAG})) {
    compiled = compilePTX(reinterpret_cast<const char *>(image));
    image = compiled->data();
  }
  // The call gives no size. A cubin ends with one of its two tables.
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  size_t size = std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                         header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
  Result<binary::Cubin> cubin = binary::readCubin({image, size});
  require(bool(cubin), "the image is a cubin");
  Module *loaded = *module = new Module{std::move(*cubin)};
  loaded->globals = upload(loaded->cubin.globalData);
  loaded->constants = upload(loaded->cubin.constantData);
  emu::ResidentData data{loaded->globals,
                         {reinterpret_cast<uint8_t *>(loaded->constants),
                          loaded->cubin.constantData.size()}};
  for (const binary::CubinKernel &kernel : loaded->cubin.kernels)
    loaded->functions.push_back({loaded->cubin, kernel, data});
  return 0;
}
int cuModuleUnload(Module *module) {
  requireIdleContext();
  for (uint64_t address : {module->globals, module->constants}) {
    card.memory.remove(address);
    std::free(reinterpret_cast<void *>(address));
  }
  delete module;
  return 0;
}
int cuModuleGetGlobal_v2(uint64_t *address, size_t *bytes, Module *module,
                         const char *name) {
  auto found = std::ranges::find(module->cubin.variables, name,
                                 &binary::CubinVariable::name);
  require(found != module->cubin.variables.end(), "the variable exists");
  *bytes = found->bytes;
  return answer(address,
                (found->isConstant ? module->constants : module->globals) +
                    found->offset);
}
int cuModuleGetFunction(Function **result, Module *module, const char *symbol) {
  for (Function &function : module->functions)
    if (function.kernel.info.symbol == symbol)
      return answer(result, &function);
  require(false, "the function is named by its symbol");
  return 0;
}
int cuFuncSetAttribute(Function *, int attribute, int) {
  require(attribute == 8, "the attribute is known");
  return 0;
}

int cuLaunchKernel(Function *function, unsigned gridX, unsigned gridY,
                   unsigned gridZ, unsigned x, unsigned y, unsigned z,
                   unsigned shared, void *stream, void **params, void **extra) {
  require(card.isCurrent && !stream && !params,
          "a launch is on the default stream");
  binary::Bytes block;
  if (extra) {
    require(uintptr_t(extra[0]) == 1 && uintptr_t(extra[2]) == 2 && !extra[4],
            "the extra list is a pointer, a size and an end");
    block = {static_cast<uint8_t *>(extra[1]),
             *static_cast<size_t *>(extra[3])};
  }
  require(block.size() == function->kernel.info.paramBytes,
          "the parameters have their size");
  card.isHung = std::getenv("FAKE_HANG");
  card.milliseconds += 2;
  card.hasFaulted |=
      !emu::run(function->cubin, function->kernel,
                {{gridX, gridY, gridZ}, {x, y, z}, block, shared}, card.memory,
                function->data);
  return 0;
}

int cuEventCreate(float **event, unsigned) { return answer(event, new float); }
int cuEventDestroy_v2(float *event) {
  delete event;
  return 0;
}
int cuEventRecord(float *event, void *) {
  return answer(event, card.milliseconds);
}
int cuEventQuery(float *) {
  return card.isHung ? notReady : card.hasFaulted ? launchFailed : 0;
}
int cuEventElapsedTime(float *result, float *from, float *to) {
  return answer(result, *to - *from);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
