//===- Limits.cpp - A device, as CUDA's attributes describe it ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Limits.h"

#include <algorithm>

#include <unistd.h>

namespace coral::shim {

Limits::Limits(const runtime::DeviceInfo &device)
    : chip(isa::findChip(device.target)),
      sharesHostMemory(device.target == "cpu"),
      memoryBytes(device.memoryBytes) {
  if (!memoryBytes)
    memoryBytes = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (sharesHostMemory)
    sharedPerBlock = sharedBytes = 256 << 10;
  if (!chip)
    return;
  sm = chip->sm;
  sharedPerBlock = chip->maxSharedBytesPerBlock;
  reservedShared = chip->reservedSharedBytes;
  sharedBytes = chip->sharedBytes;
  warps = chip->maxWarps;
  blocks = chip->maxBlocks;
  registers = chip->registerFileWords;
}

unsigned Limits::getResidentBlocks(const binary::KernelInfo &kernel,
                                   uint32_t threads,
                                   uint64_t dynamicSharedBytes) const {
  if (threads == 0 || threads > 1024 || dynamicSharedBytes > sharedPerBlock ||
      kernel.sharedBytes + dynamicSharedBytes > sharedPerBlock)
    return 0;
  uint32_t blockWarps = (threads + 31) / 32;
  uint32_t shared = kernel.sharedBytes + dynamicSharedBytes;
  if (chip)
    return chip->getResidentWarps(kernel.registers, threads, shared) /
           blockWarps;
  return std::min(
      {blocks, warps / blockWarps, sharedBytes / std::max(shared, 1U)});
}

} // namespace coral::shim
