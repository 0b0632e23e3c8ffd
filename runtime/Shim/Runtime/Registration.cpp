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
  /// The host's pointer to each managed variable, and its name.
  std::map<void **, std::string> managed;
  bool isPlaced = false;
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

Code placeManagedVariables(Unit *unit) {
  int hasManagedMemory = 0;
  CORAL_CHECK(
      cuDeviceGetAttribute(&hasManagedMemory, Attribute::ManagedMemory, 0));
  if (!hasManagedMemory)
    return refuse("managed memory on this device",
                  "only the kernels of 'cpu' reach the host's memory");
  CORAL_CHECK(load(*unit));
  for (const auto &[pointer, name] : unit->managed) {
    Address address = 0;
    CORAL_CHECK(
        cuLibraryGetGlobal(&address, nullptr, unit->library, name.c_str()));
    *pointer = pointerTo(address);
    // As a symbol, the program names it by this address.
    variables[*pointer] = {unit, name};
  }
  unit->isPlaced = true;
  return Success;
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

Code renewManagedVariables() {
  std::lock_guard lock(mutex);
  // One variable may come to lie where another did.
  for (const Unit &unit : units)
    for (const auto &[pointer, name] : unit.managed)
      if (unit.isPlaced)
        variables.erase(*pointer);
  for (Unit &unit : units)
    if (unit.isPlaced)
      CORAL_CHECK(placeManagedVariables(&unit));
  return Success;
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

void __cudaRegisterManagedVar(Unit *unit, void **pointer, const char *,
                              const char *name) {
  std::lock_guard lock(mutex);
  unit->managed.try_emplace(pointer, name);
}

/// Comes before the host first follows one of those pointers. It does so
/// whatever the result is, so a failure must end the program.
char __cudaInitModule(Unit *unit) {
  std::unique_lock lock(mutex);
  if (call(placeManagedVariables, unit) == Success)
    return true;
  report(NotSupported, "the program's __managed__ variables cannot be loaded");
  // Exiting unregisters the units.
  lock.unlock();
  std::exit(EXIT_FAILURE);
}

} // extern "C"
} // namespace coral::shim
