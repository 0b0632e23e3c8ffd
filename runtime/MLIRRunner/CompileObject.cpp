//===- CompileObject.cpp - Objects that are not yet binaries --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Session.h"

#include "coral-c/Compiler.h"
#include "coral/Support/Text.h"

#include <dlfcn.h>

namespace coral::runtime::mgpu {

Result<std::vector<uint8_t>> compileObject(std::span<const uint8_t> object,
                                           const std::string &target) {
  static void *library = dlopen("libcoral.so.0", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return usageFailure("the object is not a binary, and libcoral.so.0, which "
                        "would compile it, is not to be found");
#define CORAL_FROM_LIBRARY(name)                                               \
  reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

  bool isBitcode = object.size() > 1 && object[0] == 'B' && object[1] == 'C';
  CoralCompilation *compiled = nullptr;
  if (CoralError *error = CORAL_FROM_LIBRARY(coralCompile)(
          target.c_str(), isBitcode ? "gpu.binary.bc" : "gpu.binary.ptx",
          object.data(), object.size(), nullptr, &compiled)) {
    Failure failure{FailureKind(CORAL_FROM_LIBRARY(coralErrorKind)(error)),
                    CORAL_FROM_LIBRARY(coralErrorMessage)(error)};
    CORAL_FROM_LIBRARY(coralErrorRelease)(error);
    return failure;
  }
  const auto *data = static_cast<const uint8_t *>(
      CORAL_FROM_LIBRARY(coralCompilationData)(compiled));
  std::vector bytes(data,
                    data + CORAL_FROM_LIBRARY(coralCompilationSize)(compiled));
  CORAL_FROM_LIBRARY(coralCompilationRelease)(compiled);
  return bytes;
#undef CORAL_FROM_LIBRARY
}

} // namespace coral::runtime::mgpu
