//===- Version12.cpp - What only libcudart.so.12 has ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Runtime/Calls.h"

namespace coral::shim {
extern "C" {

Code cudaRuntimeGetVersion(int *version) {
  return remember(give(version, 12090));
}

Code cudaGetDeviceProperties_v2(void *properties, int device) {
  return call(getProperties, properties, device, 12);
}

Code cudaMemPrefetchAsync(const void *pointer, size_t bytes, int /*device*/,
                          StreamHandle stream) {
  return call(prefetch, pointer, bytes, stream);
}

Code cudaMemPrefetchAsync_v2(const void *pointer, size_t bytes,
                             uint64_t /*location*/, unsigned /*flags*/,
                             StreamHandle stream) {
  return call(prefetch, pointer, bytes, stream);
}

} // extern "C"
} // namespace coral::shim
