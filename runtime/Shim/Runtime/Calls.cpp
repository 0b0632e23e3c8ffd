//===- Calls.cpp - The state of a thread, and its errors ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Runtime/Calls.h"

#include <utility>

namespace coral::shim {

static thread_local Code lastError = Success;

Code remember(Code code) {
  if (code)
    lastError = code;
  return code;
}

Code refuseEntryPoint(const char *name) { return remember(refuse(name)); }

Code enter() {
  CORAL_CHECK(cuInit(0));
  ContextHandle current = nullptr;
  CORAL_CHECK(cuCtxGetCurrent(&current));
  if (current)
    return Success;
  // Retained for good. If that fails, no context becomes current.
  static const ContextHandle primary = [] {
    ContextHandle context = nullptr;
    cuDevicePrimaryCtxRetain(&context, 0);
    return context;
  }();
  return cuCtxSetCurrent(primary);
}

extern "C" {

Code cudaGetLastError() { return std::exchange(lastError, Success); }

Code cudaPeekAtLastError() { return lastError; }

const char *cudaGetErrorName(Code code) {
  const char *name = describe(code).runtimeName;
  return name ? name : "unrecognized error code";
}

const char *cudaGetErrorString(Code code) {
  const char *meaning = describe(code).meaning;
  return meaning ? meaning : cudaGetErrorName(code);
}

} // extern "C"
} // namespace coral::shim
