//===- Registration.cpp - What a program registers at its start -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// nvcc and Clang emit these calls. They only take notes: nothing is opened or
// compiled until a kernel or a variable is used.

#include "Shim/Runtime/Calls.h"

#include <cstdlib>
#include <list>
#include <map>
#include <mutex>

namespace coral::shim {
namespace {

/// Its address is the program's handle, which must point to the image.
struct Unit {
  const void *image = nullptr;
  LibraryHandle library = nullptr;
};

struct Symbol {
  Unit *unit = nullptr;
  std::string name;
  /// Set at a kernel's first use.
  FunctionHandle kernel = nullptr;
};

std::mutex mutex;
std::list<Unit> units;
std::map<const void *, Symbol> kernels, variables;

Code load(Unit &unit) {
  return unit.library ? Success
                      : cuLibraryLoadData(&unit.library, unit.image, nullptr,
                                          nullptr, 0, nullptr, nullptr, 0);
}

} // namespace

Code findKernel(const void *function, FunctionHandle &kernel) {
  std::lock_guard lock(mutex);
  auto found = kernels.find(function);
  if (found == kernels.end()) {
    Code code = cuKernelGetFunction(
        &kernel, static_cast<FunctionHandle>(const_cast<void *>(function)));
    return code == InvalidHandle ? InvalidFunction : code;
  }
  Symbol &symbol = found->second;
  CORAL_CHECK(load(*symbol.unit));
  if (!symbol.kernel)
    CORAL_CHECK(cuLibraryGetKernel(&symbol.kernel, symbol.unit->library,
                                   symbol.name.c_str()));
  return give(&kernel, symbol.kernel);
}

Code findVariable(const void *symbol, Address &address, size_t &bytes) {
  std::lock_guard lock(mutex);
  auto found = variables.find(symbol);
  if (found == variables.end())
    return InvalidSymbol;
  Unit &unit = *found->second.unit;
  CORAL_CHECK(load(unit));
  return cuLibraryGetGlobal(&address, &bytes, unit.library,
                            found->second.name.c_str());
}

// The functions ignore the parameters after those that they name.
extern "C" {

Unit *__cudaRegisterFatBinary(const void *image) {
  std::lock_guard lock(mutex);
  return &units.emplace_back(image);
}

void __cudaRegisterFatBinaryEnd(Unit *) {}

void __cudaUnregisterFatBinary(Unit *handle) {
  std::lock_guard lock(mutex);
  auto isOfUnit = [&](auto &entry) { return entry.second.unit == handle; };
  std::erase_if(kernels, isOfUnit);
  std::erase_if(variables, isOfUnit);
  units.remove_if([&](Unit &unit) {
    if (&unit == handle && unit.library)
      cuLibraryUnload(unit.library);
    return &unit == handle;
  });
}

/// Several units may each hold an instance of one template. Any of them serves.
void __cudaRegisterFunction(Unit *unit, const void *function, const char *,
                            const char *name) {
  std::lock_guard lock(mutex);
  kernels.try_emplace(function, unit, name);
}

void __cudaRegisterVar(Unit *unit, const void *variable, const char *,
                       const char *name) {
  std::lock_guard lock(mutex);
  variables.try_emplace(variable, unit, name);
}

/// The variable fails at its first use: in a kernel, when that is compiled, and
/// on the host in __cudaInitModule.
void __cudaRegisterManagedVar() {}

/// The caller ignores the result, and would follow a null pointer next.
char __cudaInitModule(Unit *) {
  refuse("a __managed__ variable", "allocate it with cudaMallocManaged");
  std::exit(EXIT_FAILURE);
}

} // extern "C"
} // namespace coral::shim
