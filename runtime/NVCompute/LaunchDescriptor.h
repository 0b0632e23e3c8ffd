//===- LaunchDescriptor.h - What the GPU reads to start a kernel ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A launch is a QMD followed by the kernel's constant bank 0.
// These are pure functions of addresses, and know no kernel driver.

#ifndef CORAL_RUNTIME_NVCOMPUTE_LAUNCHDESCRIPTOR_H
#define CORAL_RUNTIME_NVCOMPUTE_LAUNCHDESCRIPTOR_H

#include "NVCompute/Commands.h"
#include "NVCompute/Generation.h"

namespace coral::runtime::nvidia {

/// Generic addresses in these windows reach shared and local memory.
constexpr uint64_t sharedWindow = 0x7294'0000'0000;
constexpr uint64_t localWindow = 0x7293'0000'0000;

/// Descriptors, code and constant banks start at a multiple of this.
constexpr uint64_t descriptorAlignment = 256;

struct DeviceRange {
  uint64_t address = 0;
  uint32_t bytes = 0;
};

/// A kernel whose code and constants are in device memory.
struct ResidentKernel final : Kernel {
  using Kernel::Kernel;

  DeviceRange code;
  /// Empty ones are not bound. Bank 0 is the launch's.
  std::array<DeviceRange, 8> banks;
  uint32_t barriers = 0;
};

/// The local memory of a thread whose stack takes `stackBytes`.
uint32_t localBytesPerThread(uint32_t stackBytes);

/// Refuses a launch that the chip cannot hold, which would fault or never
/// start.
Status checkResources(const isa::Chip &chip, const Launch &launch);

/// A multiple of descriptorAlignment.
uint64_t descriptorBytes(const isa::Chip &chip, const Launch &launch);

/// Where the kernel's parameters lie in a descriptor.
uint64_t paramsOffset(const isa::Chip &chip);

struct Placement {
  /// Where the descriptor will be.
  uint64_t address = 0;
  /// The descriptor to start when this launch has finished, or zero.
  uint64_t successor = 0;
  /// Written when this launch has finished, unless its address is zero. Like a
  /// successor, it needs Generation::chainsLaunches.
  Signal signal;
  /// What the channel's local memory was sized for.
  uint32_t localBytesPerThread = 0;
};

/// The launch's kernel is a ResidentKernel, and has passed checkResources.
std::vector<uint8_t> describeLaunch(const Engine &engine, const Launch &launch,
                                    const Placement &placement);

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_LAUNCHDESCRIPTOR_H
