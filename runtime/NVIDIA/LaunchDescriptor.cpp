//===- LaunchDescriptor.cpp - What the GPU reads to start a kernel --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/LaunchDescriptor.h"

#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <algorithm>
#include <cstring>

namespace coral::runtime::nvidia {
namespace {

/// The first and last bit, as in NVIDIA/open-gpu-doc,
/// classes/compute/clcbc0qmd.h.
struct Field {
  unsigned high, low;

  constexpr Field element(unsigned index, unsigned stride) const {
    return {high + index * stride, low + index * stride};
  }
};

namespace qmd {
constexpr Field groupId{21, 16};
constexpr Field type{25, 23};
constexpr Field successorEnable{368, 368};
constexpr Field successorAction{371, 369};
constexpr Field successorPrefetch{372, 372};
constexpr Field successorAddressShifted8{479, 448};
constexpr Field sassVersion{543, 536};
constexpr Field localHighBytes{567, 544};
constexpr Field noCallLimit{568, 568};
constexpr Field samplerViaHeader{569, 569};
constexpr Field majorVersion{583, 580};
constexpr Field sharedBytes{601, 584};
/// Texture headers, samplers, texture data and shader data.
constexpr Field invalidateDataCaches{605, 602};
constexpr Field leastSharedConfig{613, 608};
constexpr Field greatestSharedConfig{619, 614};
constexpr Field targetSharedConfig{625, 620};
constexpr Field grid[] = {{1055, 1024}, {1071, 1056}, {1103, 1088}};
constexpr Field membarType{1137, 1136};
constexpr Field block[] = {{1167, 1152}, {1183, 1168}, {1199, 1184}};
constexpr Field registers{1208, 1200};
constexpr Field barriers{1215, 1211};
constexpr Field programAddress{1272, 1216};
constexpr Field prefetchAddressShifted8{1392, 1344};
constexpr Field prefetchBytesShifted8{1401, 1393};
constexpr Field bankValid(unsigned i) { return Field{416, 416}.element(i, 4); }
constexpr Field bankInvalidate(unsigned i) {
  return Field{419, 419}.element(i, 4);
}
constexpr Field bankAddressShifted6(unsigned i) {
  return Field{1586, 1536}.element(i, 64);
}
constexpr Field bankBytesShifted4(unsigned i) {
  return Field{1599, 1587}.element(i, 64);
}

constexpr unsigned typeGridOfBlocks = 2, actionSchedule = 1, membarSystem = 1;
} // namespace qmd

class Writer {
public:
  explicit Writer(uint8_t *start) : bytes(start) {}

  /// The field is still zero.
  void set(Field field, uint64_t value) {
    uint64_t bits = (value & mostIn(field)) << field.low % 8;
    for (unsigned byte = field.low / 8; bits; bits >>= 8)
      bytes[byte++] |= uint8_t(bits);
  }

  template <typename T>
  void put(uint32_t offset, const T &value) {
    std::memcpy(bytes + offset, &value, sizeof value);
  }

  static uint64_t mostIn(Field field) {
    return (uint64_t(2) << (field.high - field.low)) - 1;
  }

private:
  uint8_t *bytes;
};

} // namespace

/// The QMD's 384 bytes, rounded up.
constexpr uint64_t bankOffset = 0x200;

/// The stack grows down from here. What lies above, up to 16 MiB, is the
/// hardware's, and counts as local memory too.
constexpr uint32_t stackTop = 0xfffdc0, localTop = 0x1000000;

/// Where sm_70 to sm_90 keep the shared window in bank 0.
constexpr uint32_t sharedWindowConstant = 0x18;

/// The ways in which Hopper can split an SM's memory, in KiB of shared memory;
/// the rest is L1 cache. libcuda too asks for no less than 32.
constexpr uint32_t sharedConfigs[] = {32, 64, 100, 132, 164, 196, 228};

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
  return roundUpTo(chip.constants.params + launch.params.size(), 0x400);
}

uint64_t descriptorBytes(const isa::Chip &chip, const Launch &launch) {
  return bankOffset + bankBytes(chip, launch);
}

uint64_t paramsOffset(const isa::Chip &chip) {
  return bankOffset + chip.constants.params;
}

/// The code of the smallest configuration that holds `bytes`.
static uint32_t sharedConfigFor(uint64_t bytes) {
  const uint32_t *kib =
      std::find_if(std::begin(sharedConfigs), std::end(sharedConfigs) - 1,
                   [&](uint64_t config) { return config * 1024 >= bytes; });
  return *kib / 4 + 1;
}

static void describeResources(Writer &out, const isa::Chip &chip,
                              const Launch &launch,
                              const ResidentKernel &kernel) {
  uint64_t shared = roundUpTo(chip.reservedSharedBytes + ownSharedBytes(launch),
                              chip.sharedGranule);
  out.set(qmd::sharedBytes, shared);
  out.set(qmd::leastSharedConfig, sharedConfigFor(shared));
  out.set(qmd::greatestSharedConfig, sharedConfigFor(chip.sharedBytes));
  // A smaller target would cost occupancy, and a greater one L1 cache.
  out.set(qmd::targetSharedConfig,
          sharedConfigFor(shared * residentBlocks(chip, launch)));
  out.set(qmd::registers, kernel.info().registers);
  out.set(qmd::barriers, std::max(kernel.barriers, 1U));
  for (unsigned axis = 0; axis < 3; ++axis) {
    out.set(qmd::grid[axis], launch.groups[axis]);
    out.set(qmd::block[axis], launch.block[axis]);
  }
}

static void describeProgram(Writer &out, const ResidentKernel &kernel,
                            DeviceRange launchBank) {
  out.set(qmd::programAddress, kernel.code.address);
  out.set(qmd::prefetchAddressShifted8, kernel.code.address >> 8);
  out.set(qmd::prefetchBytesShifted8,
          std::min<uint64_t>(kernel.code.bytes >> 8,
                             Writer::mostIn(qmd::prefetchBytesShifted8)));
  for (unsigned i = 0; i < kernel.banks.size(); ++i) {
    DeviceRange bank = i == 0 ? launchBank : kernel.banks[i];
    if (bank.bytes == 0)
      continue;
    out.set(qmd::bankValid(i), 1);
    out.set(qmd::bankAddressShifted6(i), bank.address >> 6);
    out.set(qmd::bankBytesShifted4(i),
            roundUpTo(bank.bytes, descriptorAlignment) >> 4);
  }
  // The other banks do not change while their module is loaded.
  out.set(qmd::bankInvalidate(0), 1);
}

static void fillLaunchBank(uint8_t *bank, const isa::Chip &chip,
                           const Launch &launch) {
  const isa::DriverConstants &at = chip.constants;
  Writer out(bank);
  out.put(at.blockSize, launch.block);
  out.put(at.gridSize, launch.groups);
  out.put(sharedWindowConstant, sharedWindow);
  out.put(at.localWindow, localWindow);
  out.put(at.stackTop, stackTop);
  out.put(at.dynamicSharedBytes, launch.dynamicSharedBytes);
  std::ranges::copy(launch.params, bank + at.params);
}

std::vector<uint8_t> describeLaunch(const isa::Chip &chip, const Launch &launch,
                                    const Placement &placement) {
  const auto &kernel = static_cast<const ResidentKernel &>(*launch.kernel);
  std::vector<uint8_t> bytes(descriptorBytes(chip, launch));
  Writer out(bytes.data());
  out.set(qmd::majorVersion, 4);
  out.set(qmd::type, qmd::typeGridOfBlocks);
  out.set(qmd::groupId, 0x3f);
  out.set(qmd::sassVersion, chip.sm / 10 << 4 | chip.sm % 10);
  out.set(qmd::noCallLimit, 1);
  out.set(qmd::samplerViaHeader, 1);
  out.set(qmd::localHighBytes, placement.localBytesPerThread);
  // Together these let a launch see what the one before it wrote.
  out.set(qmd::invalidateDataCaches, 0xf);
  out.set(qmd::membarType, qmd::membarSystem);
  if (placement.successor) {
    out.set(qmd::successorEnable, 1);
    out.set(qmd::successorAction, qmd::actionSchedule);
    out.set(qmd::successorPrefetch, 1);
    out.set(qmd::successorAddressShifted8, placement.successor >> 8);
  }
  describeResources(out, chip, launch, kernel);
  describeProgram(out, kernel,
                  {placement.address + bankOffset, bankBytes(chip, launch)});
  fillLaunchBank(bytes.data() + bankOffset, chip, launch);
  return bytes;
}

} // namespace coral::runtime::nvidia
