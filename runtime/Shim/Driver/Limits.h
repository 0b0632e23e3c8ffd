//===- Limits.h - A device, as CUDA's attributes describe it --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SHIM_DRIVER_LIMITS_H
#define CORAL_RUNTIME_SHIM_DRIVER_LIMITS_H

#include "coral/ISA/Chip.h"
#include "coral/Runtime/Device.h"

namespace coral::shim {

/// What a block may have before its kernel asks for more.
constexpr uint32_t usualSharedBytes = 48 << 10;

struct Limits {
  Limits() = default;
  explicit Limits(const runtime::DeviceInfo &device);

  /// How many blocks fit a multiprocessor; zero if one cannot be launched.
  unsigned getResidentBlocks(const binary::KernelInfo &kernel, uint32_t threads,
                             uint64_t dynamicSharedBytes) const;

  /// Null if the device is not NVIDIA's. It then passes for the first chip that
  /// has all the instructions that Coral takes.
  const isa::Chip *chip = nullptr;
  unsigned sm = 80;
  /// Kernels reach all of the host's memory, and the host all of theirs.
  bool sharesHostMemory = false;
  uint64_t memoryBytes = 0;
  uint32_t sharedPerBlock = 64 << 10, reservedShared = 0;
  // One multiprocessor.
  uint32_t sharedBytes = 64 << 10, warps = 64, blocks = 32, registers = 1 << 16;
};

} // namespace coral::shim

#endif // CORAL_RUNTIME_SHIM_DRIVER_LIMITS_H
