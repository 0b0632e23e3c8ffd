//===- LaunchDescriptor.cpp - What the GPU reads to start a kernel --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/LaunchDescriptor.h"

#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <algorithm>
#include <cstring>

namespace coral::runtime::nvidia {
namespace {

// Values of the QMD's fields.
constexpr unsigned gridOfBlocks = 2;
constexpr unsigned membarSystem = 1, membarGPU = 3;
constexpr unsigned semaphoreOfTwoWords = 2;
constexpr unsigned prefetchAndScheduleSuccessor = 0b1'001'1;

class Writer {
public:
  explicit Writer(uint8_t *start) : bytes(start) {}

  /// The field is still zero.
  void set(Field field, uint64_t value) {
    uint64_t bits = (value >> field.shift & field.mask()) << field.low % 8;
    for (unsigned byte = field.low / 8; bits; bits >>= 8)
      bytes[byte++] |= uint8_t(bits);
  }

  void setAtMost(Field field, uint64_t value) {
    set(field, std::min(value, field.mask() << field.shift));
  }

  template <typename T>
  void put(uint32_t offset, const T &value) {
    std::memcpy(bytes + offset, &value, sizeof value);
  }

private:
  uint8_t *bytes;
};

} // namespace

/// The largest QMD's 384 bytes, rounded up.
constexpr uint64_t bankOffset = 0x200;

/// The stack grows down from here. What lies above, up to 16 MiB, is the
/// hardware's, and counts as local memory too.
constexpr uint32_t stackTop = 0xfffdc0, localTop = 0x1000000;

uint32_t localBytesPerThread(uint32_t stackBytes) {
  return roundUpTo(stackBytes + localTop - stackTop, 32);
}

static uint32_t threadsOf(const Launch &launch) {
  return launch.block[0] * launch.block[1] * launch.block[2];
}

static uint64_t ownSharedBytes(const Launch &launch) {
  return uint64_t(launch.kernel->info().sharedBytes) +
         launch.dynamicSharedBytes;
}

static uint32_t residentBlocks(const isa::Chip &chip, const Launch &launch) {
  uint32_t threads = threadsOf(launch);
  return chip.getResidentWarps(launch.kernel->info().registers, threads,
                               ownSharedBytes(launch)) /
         (roundUpTo(threads, 32) / 32);
}

Status checkResources(const isa::Chip &chip, const Launch &launch) {
  const binary::KernelInfo &info = launch.kernel->info();
  auto tooMany = [&](uint64_t wanted, std::string_view what, uint64_t most) {
    return inputFailure(concat("'", info.name, "' needs ", wanted, " ", what,
                               ", but ", chip.name, " has ", most));
  };
  if (ownSharedBytes(launch) > chip.maxSharedBytesPerBlock)
    return tooMany(ownSharedBytes(launch), "bytes of workgroup memory",
                   chip.maxSharedBytesPerBlock);
  if (info.registers > chip.maxRegisters)
    return tooMany(info.registers, "registers", chip.maxRegisters);
  if (chip.constants.params + launch.params.size() > isa::constantBankBytes)
    return tooMany(launch.params.size(), "bytes of parameters",
                   isa::constantBankBytes - chip.constants.params);
  uint32_t threads = threadsOf(launch);
  if (threads == 0 || threads > chip.maxThreadsPerBlock ||
      residentBlocks(chip, launch) == 0)
    return inputFailure(concat("a workgroup of ", threads, " invocations with ",
                               info.registers, " registers each does not fit ",
                               chip.name, "; make it smaller"));
  return {};
}

static uint32_t bankBytes(const isa::Chip &chip, const Launch &launch) {
  return roundUpTo(chip.constants.params + launch.params.size(),
                   descriptorAlignment);
}

uint64_t descriptorBytes(const isa::Chip &chip, const Launch &launch) {
  return bankOffset + bankBytes(chip, launch);
}

uint64_t paramsOffset(const isa::Chip &chip) {
  return bankOffset + chip.constants.params;
}

/// The code of the smallest configuration that holds `bytes`.
static uint32_t sharedConfigFor(const Generation &generation, uint64_t bytes) {
  std::span<const uint32_t> configs = generation.sharedConfigs;
  auto kib =
      std::find_if(configs.begin(), configs.end() - 1,
                   [&](uint64_t config) { return config * 1024 >= bytes; });
  return *kib / 4 + 1;
}

static void describeResources(Writer &out, const Engine &engine,
                              const Launch &launch,
                              const ResidentKernel &kernel) {
  const auto &[generation, chip] = engine;
  const QMDLayout &qmd = generation.qmd;
  uint64_t shared = roundUpTo(chip.sharedOverhead + ownSharedBytes(launch),
                              chip.sharedGranule);
  out.set(qmd.sharedBytes, shared);
  out.set(qmd.leastSharedConfig, sharedConfigFor(generation, shared));
  out.set(qmd.greatestSharedConfig,
          sharedConfigFor(generation, chip.sharedBytes));
  // A smaller target would cost occupancy, and a greater one L1 cache.
  out.set(qmd.targetSharedConfig,
          sharedConfigFor(generation, shared * residentBlocks(chip, launch)));
  out.set(qmd.registers, kernel.info().registers);
  out.set(qmd.barriers, std::max(kernel.barriers, 1U));
  for (unsigned axis = 0; axis < 3; ++axis) {
    out.set(qmd.grid[axis], launch.groups[axis]);
    out.set(qmd.block[axis], launch.block[axis]);
  }
}

static void describeProgram(Writer &out, const QMDLayout &qmd,
                            const ResidentKernel &kernel,
                            DeviceRange launchBank) {
  out.set(qmd.programAddress, kernel.code.address);
  out.set(qmd.prefetchAddressLow, kernel.code.address);
  out.set(qmd.prefetchAddressHigh, kernel.code.address);
  out.setAtMost(qmd.prefetchBytes, kernel.code.bytes);
  for (unsigned i = 0; i < kernel.banks.size(); ++i) {
    DeviceRange bank = i == 0 ? launchBank : kernel.banks[i];
    if (bank.bytes == 0)
      continue;
    out.set(qmd.bankValid[i], 1);
    out.set(qmd.bankAddress[i], bank.address);
    out.set(qmd.bankBytes[i], roundUpTo(bank.bytes, descriptorAlignment));
  }
  // The other banks do not change while their module is loaded.
  out.set(qmd.bankInvalidate[0], 1);
  out.set(qmd.bankPrefetch[0], 1);
  out.setAtMost(qmd.bankPrefetchBytes, launchBank.bytes);
}

static void describeOrder(Writer &out, const QMDLayout &qmd,
                          const Placement &placement) {
  // Together these let a launch see what the one before it wrote. Without the
  // membar Hopper does miss writes: the benchmark's trial "order" shows it.
  // Inside a chain the settings are those of libcuda's graphs; the last launch
  // makes all writes visible to the host.
  out.set(qmd.invalidateDataCaches, 0xf);
  bool isChased = placement.successor && qmd.membarChasing;
  out.set(qmd.membarType, isChased ? membarGPU : membarSystem);
  out.set(qmd.membarChasing, isChased);
  if (placement.successor) {
    out.set(qmd.successorControl, prefetchAndScheduleSuccessor);
    out.set(qmd.successorAddress, placement.successor);
  }
  if (auto [address, value] = placement.signal; address) {
    out.set(qmd.signalEnable, 1);
    out.set(qmd.signalSize, semaphoreOfTwoWords);
    out.set(qmd.signalIsWide, 1);
    out.set(qmd.signalAddress, address);
    out.set(qmd.signalLow, value);
    out.set(qmd.signalHigh, value);
  }
}

static void fillLaunchBank(uint8_t *bank, const isa::Chip &chip,
                           const Launch &launch) {
  const isa::DriverConstants &at = chip.constants;
  Writer out(bank);
  out.put(at.blockSize, launch.block);
  out.put(at.gridSize, launch.groups);
  // Every generation keeps the two windows side by side.
  out.put(at.localWindow - sizeof sharedWindow, sharedWindow);
  out.put(at.localWindow, localWindow);
  out.put(at.stackTop, stackTop);
  out.put(at.dynamicSharedBytes, launch.dynamicSharedBytes);
  std::ranges::copy(launch.params, bank + at.params);
}

std::vector<uint8_t> describeLaunch(const Engine &engine, const Launch &launch,
                                    const Placement &placement) {
  const auto &[generation, chip] = engine;
  const QMDLayout &qmd = generation.qmd;
  const auto &kernel = static_cast<const ResidentKernel &>(*launch.kernel);
  std::vector<uint8_t> bytes(descriptorBytes(chip, launch));
  Writer out(bytes.data());
  out.set(qmd.version, qmd.versionValue);
  out.set(qmd.type, gridOfBlocks);
  out.set(qmd.groupId, 0x3f);
  out.set(qmd.globalCaching, 1);
  out.set(qmd.sassVersion, generation.sassVersion);
  out.set(qmd.noCallLimit, 1);
  out.set(qmd.samplerViaHeader, 1);
  out.set(qmd.localHighBytes, placement.localBytesPerThread);
  describeOrder(out, qmd, placement);
  describeResources(out, engine, launch, kernel);
  describeProgram(out, qmd, kernel,
                  {placement.address + bankOffset, bankBytes(chip, launch)});
  fillLaunchBank(bytes.data() + bankOffset, chip, launch);
  return bytes;
}

} // namespace coral::runtime::nvidia
