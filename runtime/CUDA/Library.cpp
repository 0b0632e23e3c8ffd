//===- Library.cpp - libcuda, loaded on demand ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CUDA/Library.h"

#include "coral/Support/Text.h"

#include <dlfcn.h>

namespace coral::runtime::cuda {

template <typename Function>
static Status resolve(void *handle, Function &function) {
  function.pointer = reinterpret_cast<decltype(function.pointer)>(
      dlsym(handle, function.symbol));
  if (!function.pointer)
    return deviceFailure(concat("libcuda.so.1 has no ", function.symbol,
                                "; update NVIDIA's driver"));
  return {};
}

Result<Library> Library::load() {
  // Never closed: the library starts threads of its own.
  void *handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return deviceFailure(concat(dlerror(), "; it comes with NVIDIA's driver"));
  Library library;
  CORAL_TRY(resolve(handle, library.errorName));
  CORAL_TRY(resolve(handle, library.errorString));
#define CORAL_RESOLVE(member, ...) CORAL_TRY(resolve(handle, library.member));
  CORAL_CUDA_FUNCTIONS(CORAL_RESOLVE)
#undef CORAL_RESOLVE
  CORAL_TRY(library.call(library.init, 0));
  return library;
}

Result<const Library *> Library::get() {
  static const Result<Library> library = load();
  CORAL_TRY(library);
  return &*library;
}

Status Library::check(const char *symbol, Error error) const {
  if (!error)
    return {};
  const char *name = nullptr, *meaning = nullptr;
  errorName.pointer(error, &name);
  errorString.pointer(error, &meaning);
  if (!name || !meaning)
    return deviceFailure(concat(symbol, " failed with status ", error));
  return deviceFailure(
      concat(symbol, " failed with ", name, " (", meaning, ")"));
}

} // namespace coral::runtime::cuda
