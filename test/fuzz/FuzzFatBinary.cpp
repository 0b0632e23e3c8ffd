//===- FuzzFatBinary.cpp - Fuzzes the reader of fat binaries --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Binary/FatBinary.h"

#include <cstdlib>

using namespace coral;

static void require(bool condition) {
  if (!condition)
    std::abort();
}

static void requireLocated(const Failure &failure) {
  require(failure.message.starts_with("malformed fat binary at byte "));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  auto entries = binary::readFatBinary({data, size});
  if (!entries) {
    requireLocated(entries.failure());
    return 0;
  }
  for (const binary::FatEntry &entry : *entries) {
    // The decompressors are not instrumented, so ASan would miss this.
    require(entry.stored.data() >= data &&
            entry.stored.data() + entry.stored.size() <= data + size);
    // Large allocations that the reader allows only make ASan slow.
    if (entry.size > (1 << 20) && entry.size <= (1 << 30))
      continue;
    if (Result<OwnedBytes> contents = entry.extract())
      require(contents->size() == entry.size);
    else
      requireLocated(contents.failure());
  }
  return 0;
}
