//===- Driver.cpp - What a driver does before a launch --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "State.h"

#include <cstring>

namespace coral::emu {
namespace {

// Addresses that no buffer has.
constexpr uint64_t globalDataAddress = uint64_t(0x00fc0000) << 32;
constexpr uint64_t localWindow = uint64_t(0x00fd0000) << 32;
constexpr uint32_t stackTop = 0xfffdc0;

/// The caller's memory, and the module's data.
class ModuleSpace final : public AddressSpace {
public:
  ModuleSpace(const AddressSpace &buffers, std::vector<uint8_t> &data)
      : buffers(buffers), own{globalDataAddress, data.size(), data.data()} {}

  std::optional<Region> find(uint64_t address) const override {
    return address - own.address < own.size ? own : buffers.find(address);
  }

private:
  const AddressSpace &buffers;
  Region own;
};

std::vector<uint8_t> buildParamBank(const isa::DriverConstants &layout,
                                    const KernelLaunch &launch) {
  std::vector<uint8_t> bank(layout.params);
  auto put = [&](uint32_t offset, const auto &value) {
    std::memcpy(&bank[offset], &value, sizeof value);
  };
  put(layout.blockSize, launch.block);
  put(layout.gridSize, launch.grid);
  if (layout.sharedWindow)
    put(*layout.sharedWindow, uint64_t(sharedWindowHigh) << 32);
  put(layout.localWindow, localWindow);
  put(layout.stackTop, stackTop);
  put(layout.dynamicSharedBytes, launch.dynamicSharedBytes);
  bank.insert(bank.end(), launch.params.begin(), launch.params.end());
  return bank;
}

/// The hardware sizes a bank in units of 16 bytes.
std::vector<uint8_t> padBank(std::vector<uint8_t> bank) {
  bank.resize((bank.size() + 15) / 16 * 16, 0xcd);
  return bank;
}

} // namespace

std::optional<Region> AddressMap::find(uint64_t address) const {
  auto after = regions.upper_bound(address);
  if (after == regions.begin())
    return std::nullopt;
  const Region &region = std::prev(after)->second;
  return address - region.address < region.size ? std::optional(region)
                                                : std::nullopt;
}

Result<Statistics> run(const binary::Cubin &cubin,
                       const binary::CubinKernel &kernel,
                       const KernelLaunch &launch, const AddressSpace &memory,
                       std::optional<ResidentData> data) {
  constexpr unsigned privateBank = 2;
  const isa::Chip *chip = isa::findChip(cubin.sm);
  if (!chip)
    return inputFailure("the emulator has no model of sm_" +
                        std::to_string(cubin.sm));
  const binary::KernelInfo &info = kernel.info;
  Launch hardware{
      .name = info.name,
      .code = kernel.code,
      .grid = launch.grid,
      .block = launch.block,
      .registers = info.registers,
      .barriers = kernel.barriers,
      .sharedBytes = uint32_t(std::min<uint64_t>(
          UINT32_MAX, uint64_t(chip->reservedSharedBytes) + info.sharedBytes +
                          launch.dynamicSharedBytes)),
      .stackBytes = info.stackBytes,
      .limits = launch.limits,
      .profile = launch.profile};

  std::array<std::vector<uint8_t>, isa::addressBank + 1> banks;
  banks[0] = padBank(buildParamBank(chip->constants, launch));
  banks[privateBank] = padBank(kernel.privateConstants);
  banks[isa::dataBank] =
      padBank(data ? std::vector(data->constants.begin(), data->constants.end())
                   : cubin.constantData);
  banks[isa::addressBank] =
      cubin.getAddressBank(data ? data->globalAddress : globalDataAddress);
  std::ranges::copy(banks, hardware.banks.begin());

  if (data)
    return run(*chip, hardware, memory);
  std::vector<uint8_t> globalData = cubin.globalData;
  return run(*chip, hardware, ModuleSpace(memory, globalData));
}

} // namespace coral::emu
