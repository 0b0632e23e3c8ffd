//===- EntryPoints.cpp - Finding entry points, and naming errors ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/DriverAPI.h"

#include "coral/Support/Text.h"

#include <dlfcn.h>

namespace coral::shim {

Code refuseEntryPoint(const char *name) { return refuse(name); }

/// The version of CUDA from which a name without a suffix means `symbol`. Only
/// those matter whose parameters differ among the entry points that work.
static int getFirstVersion(std::string_view symbol) {
  constexpr std::pair<std::string_view, int> late[] = {
      {"cuCtxCreate_v3", 11040},      {"cuCtxCreate_v4", 12050},
      {"cuCtxGetDevice_v2", 13000},   {"cuCtxSynchronize_v2", 13000},
      {"cuGetProcAddress_v2", 12000}, {"cuMemPrefetchAsync_v2", 12020},
      {"cuStreamGetCtx_v2", 12050},
  };
  for (auto [name, version] : late)
    if (name == symbol)
      return version;
  // That release made addresses 64 bits wide.
  return 3020;
}

static void *findEntryPoint(std::string_view name, int version) {
  static void *const self = [] {
    Dl_info info{};
    dladdr(reinterpret_cast<void *>(&getFirstVersion), &info);
    return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  // dlsym also searches the libraries that this one needs.
  if (!name.starts_with("cu") || name.size() < 3 || !std::isupper(name[2]))
    return nullptr;
  for (const char *suffix : {"_v4", "_v3", "_v2"}) {
    std::string symbol = concat(name, suffix);
    if (void *found = dlsym(self, symbol.c_str());
        found && version >= getFirstVersion(symbol))
      return found;
  }
  return dlsym(self, std::string(name).c_str());
}

extern "C" {

/// The flags choose among default streams, which are all the same here.
Code cuGetProcAddress_v2(const char *name, void **function, int version,
                         uint64_t flags, int *status) {
  if (!name || !function || flags > 2)
    return InvalidValue;
  *function = findEntryPoint(name, version);
  give(status, *function == nullptr);
  return Success;
}

Code cuGetProcAddress(const char *name, void **function, int version,
                      uint64_t flags) {
  CORAL_CHECK(cuGetProcAddress_v2(name, function, version, flags, nullptr));
  return *function ? Success : NotFound;
}

/// NVIDIA's own libraries reach private parts of the driver through this.
Code cuGetExportTable(const void **table, const void *) {
  give(table, nullptr);
  return refuse("cuGetExportTable",
                "the program uses a library of NVIDIA's, such as the static "
                "CUDA runtime; link it with 'nvcc -cudart shared'");
}

Code cuGetErrorName(Code code, const char **name) {
  CORAL_CHECK(give(name, describe(code).driverName));
  return *name ? Success : InvalidValue;
}

Code cuGetErrorString(Code code, const char **text) {
  CORAL_CHECK(cuGetErrorName(code, text));
  return give(text, describe(code).meaning);
}

} // extern "C"
} // namespace coral::shim
