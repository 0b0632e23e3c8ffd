//===- Bytes.cpp - Host memory whose allocation may fail ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <algorithm>

namespace coral {

static Failure outOfMemory(uint64_t size) {
  return inputFailure(concat("cannot allocate ", size, " bytes on the host"));
}

Result<OwnedBytes> OwnedBytes::zeros(uint64_t size) {
  OwnedBytes bytes;
  bytes.storage.reset(
      static_cast<uint8_t *>(std::calloc(std::max<uint64_t>(size, 1), 1)));
  if (!bytes.storage)
    return outOfMemory(size);
  bytes.length = size;
  return bytes;
}

Result<OwnedBytes> OwnedBytes::copyOf(std::span<const uint8_t> bytes) {
  Result<OwnedBytes> copy = zeros(bytes.size());
  if (copy)
    std::ranges::copy(bytes, copy->data());
  return copy;
}

Status OwnedBytes::resize(uint64_t size) {
  void *moved = std::realloc(storage.get(), std::max<uint64_t>(size, 1));
  if (!moved)
    return outOfMemory(size);
  (void)storage.release();
  storage.reset(static_cast<uint8_t *>(moved));
  length = size;
  return {};
}

} // namespace coral
