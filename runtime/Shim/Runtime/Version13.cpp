//===- Version13.cpp - What only libcudart.so.13 has ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Runtime/Calls.h"

namespace coral::shim {
extern "C" {

Code cudaRuntimeGetVersion(int *version) {
  return remember(give(version, 13000));
}

Code cudaGetDeviceProperties(void *properties, int device) {
  return call(getProperties, properties, device, 13);
}

Code cudaMemPrefetchAsync(const void *pointer, size_t bytes,
                          uint64_t /*location*/, unsigned /*flags*/,
                          StreamHandle stream) {
  return call(prefetch, pointer, bytes, stream);
}

} // extern "C"
} // namespace coral::shim
