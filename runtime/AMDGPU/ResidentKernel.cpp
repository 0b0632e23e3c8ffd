//===- ResidentKernel.cpp - A kernel on an AMD card -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Under HSA, firmware turns a kernel's descriptor into registers. On a ring of
// the render node that is left to the driver.

#include "AMDGPU/ResidentKernel.h"

#include "coral/Support/Bytes.h"

namespace coral::runtime::amdgpu {

using binary::KernelDescriptor;

namespace {

/// HSA's dispatch packet. LLVM reads only the workgroup's size from it.
struct DispatchPacket {
  static constexpr uint64_t bytes = 64;

  uint16_t header, dimensions;
  std::array<uint16_t, 3> block;
};

uint64_t packetOffset(const KernelDescriptor &descriptor) {
  return roundUpTo(descriptor.kernargBytes, DispatchPacket::bytes);
}

} // namespace

Result<ScratchLayout> layOutScratch(const Card &card,
                                    const binary::CodeObjectKernel &kernel) {
  const KernelDescriptor &descriptor = kernel.descriptor;
  if (descriptor.scratchBytes == 0)
    return ScratchLayout{};
  bool countsByEngine = card.generation() >= 11;
  uint64_t unit = countsByEngine ? 256 : 1024;
  uint64_t waveBytes = roundUpTo(
      uint64_t(descriptor.scratchBytes) * descriptor.waveSize(), unit);
  unsigned sizeBits = card.generation() >= 12 ? 18 : countsByEngine ? 15 : 13;
  if (waveBytes / unit >> sizeBits)
    return inputFailure(concat("'", kernel.info.name, "' needs a stack of ",
                               descriptor.scratchBytes, " bytes, more than ",
                               card.chip->name, " can address"));

  // Every engine has room for the largest workgroup, and for all the waves
  // that it can hold as far as an eighth of the memory goes.
  constexpr uint64_t wavesPerUnit = 32, mostWaves = 4095;
  uint64_t engines = card.shaderEngines;
  uint64_t budget = std::max<uint64_t>(card.info.memoryBytes / 8, 256 << 20);
  uint64_t waves =
      std::min({wavesPerUnit * card.info.computeUnits, budget / waveBytes,
                countsByEngine ? mostWaves * engines : mostWaves});
  uint64_t wavesPerEngine =
      std::max<uint64_t>(waves / engines, 1024 / descriptor.waveSize());
  waves = wavesPerEngine * engines;
  return ScratchLayout{waves * waveBytes,
                       uint32_t((countsByEngine ? wavesPerEngine : waves) |
                                waveBytes / unit << 12)};
}

Status ResidentKernel::check(const Launch &launch) const {
  auto [x, y, z] = launch.block;
  if (uint64_t count = uint64_t(x) * y * z; count > kernel.mostInvocations)
    return usageFailure(concat("'", info().name, "' was compiled for at most ",
                               kernel.mostInvocations,
                               " invocations in a workgroup, not ", count));
  uint64_t bytes =
      uint64_t(kernel.descriptor.ldsBytes) + launch.dynamicSharedBytes;
  if (bytes > card.mostLDSBytes())
    return usageFailure(concat("'", info().name, "' needs ", bytes,
                               " bytes of workgroup memory, and ",
                               card.chip->name, " has ", card.mostLDSBytes()));
  return {};
}

std::vector<uint8_t> ResidentKernel::getArguments(const Launch &launch) const {
  std::vector<uint8_t> bytes = kernel.getKernargs(
      launch.params, launch.groups, launch.block, launch.dynamicSharedBytes);
  if (kernel.descriptor.has(KernelDescriptor::DispatchPointer)) {
    auto [x, y, z] = launch.block;
    DispatchPacket packet{0, 3, {uint16_t(x), uint16_t(y), uint16_t(z)}};
    uint64_t offset = packetOffset(kernel.descriptor);
    bytes.resize(offset + DispatchPacket::bytes);
    std::memcpy(&bytes[offset], &packet, sizeof packet);
  }
  return bytes;
}

Dispatch ResidentKernel::getDispatch(const Launch &launch,
                                     uint64_t arguments) const {
  using enum KernelDescriptor::Property;
  const KernelDescriptor &descriptor = kernel.descriptor;
  Words userData;
  auto pass = [&](KernelDescriptor::Property property, uint64_t address) {
    if (descriptor.has(property))
      userData.insert(userData.end(),
                      {uint32_t(address), uint32_t(address >> 32)});
  };
  if (descriptor.has(PrivateSegmentBuffer))
    std::ranges::copy(
        describeScratch(card, scratchAddress, descriptor.has(Wave32)),
        std::back_inserter(userData));
  pass(DispatchPointer, arguments + packetOffset(descriptor));
  pass(KernargPointer, arguments);
  pass(FlatScratchInit, scratchAddress);
  if (descriptor.has(PrivateSegmentSize))
    userData.push_back(roundUpTo(descriptor.scratchBytes, 4));

  constexpr unsigned ldsField = 15;
  uint32_t ldsUnits = roundUpTo(descriptor.ldsBytes + launch.dynamicSharedBytes,
                                card.ldsUnit()) /
                      card.ldsUnit();
  return {.entry = imageAddress + kernel.entry,
          .rsrc1 = descriptor.rsrc1,
          .rsrc2 = descriptor.rsrc2 | ldsUnits << ldsField,
          .rsrc3 = descriptor.rsrc3,
          .isWave32 = descriptor.has(Wave32),
          .groups = launch.groups,
          .block = launch.block,
          .userData = std::move(userData),
          .scratchAddress = scratchAddress,
          .scratchRing = scratchRing};
}

} // namespace coral::runtime::amdgpu
