//===- EmuDevice.cpp - The SASS emulator as a device ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Core/HostRange.h"
#include "Core/RangeAllocator.h"
#include "coral/Emulator/Emulator.h"
#include "coral/ISA/CycleModel.h"
#include "coral/Runtime/Binaries.h"
#include "coral/Runtime/Driver.h"
#include "coral/Runtime/Profiling.h"
#include "coral/Support/Bytes.h"
#include "coral/Support/Text.h"

#include <algorithm>

namespace coral::runtime {
namespace {

struct Addresses {
  RangeAllocator free{uint64_t(1) << 40, uint64_t(1) << 46};
  emu::AddressMap mapped;
};

/// Placed to expose wrong address arithmetic: far from every other buffer, no
/// better aligned than promised, and across a multiple of 4 GiB, where a lost
/// carry shows.
class EmuBuffer final : public HostRange {
public:
  static uint64_t rangeBytes(uint64_t bytes) {
    return 2 * roundUpTo(bytes + 1, uint64_t(1) << 32);
  }

  EmuBuffer(Addresses &addresses, uint64_t range, OwnedBytes bytes,
            uint64_t alignment)
      : HostRange(range + rangeBytes(bytes.size()) / 2 -
                      roundUpTo(bytes.size() / 2, alignment),
                  {bytes.data(), bytes.size()}),
        addresses(addresses), range(range), storage(std::move(bytes)) {
    addresses.mapped.add({address(), size(), storage.data()});
  }

  ~EmuBuffer() override {
    addresses.mapped.remove(address());
    addresses.free.giveBack(range, rangeBytes(size()));
  }

private:
  Addresses &addresses;
  uint64_t range;
  OwnedBytes storage;
};

Result<std::unique_ptr<EmuBuffer>> place(Addresses &addresses, uint64_t bytes,
                                         uint64_t alignment) {
  Result<OwnedBytes> storage = OwnedBytes::zeros(bytes);
  if (!storage)
    return deviceFailure(storage.failure().message);
  std::optional<uint64_t> range =
      addresses.free.take(EmuBuffer::rangeBytes(bytes));
  if (!range)
    return deviceFailure("the emulator has no address left for a buffer");
  return std::make_unique<EmuBuffer>(addresses, *range, std::move(*storage),
                                     alignment);
}

struct EmuKernel final : Kernel {
  EmuKernel(const binary::Cubin &cubin, const binary::CubinKernel &kernel,
            emu::ResidentData data)
      : Kernel(kernel.info), cubin(cubin), kernel(kernel), data(data) {}

  const binary::Cubin &cubin;
  const binary::CubinKernel &kernel;
  emu::ResidentData data;
};

class EmuModule final : public Module {
public:
  EmuModule(binary::Cubin parsed, std::unique_ptr<EmuBuffer> globalMemory,
            std::unique_ptr<EmuBuffer> constantMemory)
      : cubin(std::move(parsed)), globals(std::move(globalMemory)),
        constants(std::move(constantMemory)) {
    std::ranges::copy(cubin.globalData, globals->host().begin());
    std::ranges::copy(cubin.constantData, constants->host().begin());
    for (const binary::CubinKernel &kernel : cubin.kernels)
      addKernel(std::make_unique<EmuKernel>(
          cubin, kernel,
          emu::ResidentData{globals->address(), constants->host()}));
    for (const binary::CubinVariable &variable : cubin.variables) {
      EmuBuffer &whole = variable.isConstant ? *constants : *globals;
      addVariable(variable.name,
                  std::make_unique<HostRange>(
                      whole.address() + variable.offset,
                      whole.host().subspan(variable.offset, variable.bytes)));
    }
  }

private:
  binary::Cubin cubin;
  std::unique_ptr<EmuBuffer> globals, constants;
};

class EmuDevice final : public Device {
public:
  explicit EmuDevice(DeviceInfo info) : Device(std::move(info)) {}

  Result<std::unique_ptr<Buffer>> allocate(uint64_t bytes) override {
    auto buffer = place(addresses, bytes, binary::bindingAlignment);
    CORAL_TRY(buffer);
    return std::move(*buffer);
  }

  Result<std::unique_ptr<Module>>
  loadImage(std::span<const uint8_t> bytes) override {
    Result<binary::Cubin> cubin = readCubinFor(info(), bytes);
    CORAL_TRY(cubin);
    constexpr uint64_t alignment = binary::Cubin::globalAlignment;
    auto globals = place(addresses, cubin->globalData.size(), alignment);
    CORAL_TRY(globals);
    auto constants = place(addresses, cubin->constantData.size(), alignment);
    CORAL_TRY(constants);
    return std::make_unique<EmuModule>(std::move(*cubin), std::move(*globals),
                                       std::move(*constants));
  }

  Status runLaunches(std::span<const Launch> launches) override {
    counted.clear();
    for (const Launch &launch : launches) {
      const auto &kernel = static_cast<const EmuKernel &>(*launch.kernel);
      Result<emu::Statistics> statistics =
          emu::run(kernel.cubin, kernel.kernel,
                   {launch.groups,
                    launch.block,
                    launch.params,
                    launch.dynamicSharedBytes,
                    {},
                    profile},
                   addresses.mapped, kernel.data);
      CORAL_TRY(statistics);
      count(*statistics);
    }
    return {};
  }

  std::map<std::string, uint64_t> counters() const override { return counted; }

  emu::Profile *profile = nullptr;

private:
  void count(const emu::Statistics &statistics) {
    counted["warp_instructions"] += statistics.warpInstructions;
    counted["thread_instructions"] += statistics.threadInstructions;
    isa::CycleModel model(*isa::findChip(info().target));
    for (unsigned opcode = 0; opcode < isa::numOpcodes; ++opcode)
      if (uint64_t issued = statistics.byOpcode[opcode]) {
        counted[concat("opcode.", isa::getName(isa::Opcode(opcode)))] += issued;
        model.add(isa::Opcode(opcode), issued);
      }
    counted["modelled_cycles"] += model.getCycles();
  }

  Addresses addresses;
  std::map<std::string, uint64_t> counted;
};

} // namespace

static DeviceInfo describe(const isa::Chip &chip) {
  return {concat("emu:", chip.name), "SASS emulator", std::string(chip.name)};
}

static Result<std::vector<DeviceInfo>> enumerateEmulators() {
  std::vector devices = {describe(isa::getDefaultChip())};
  for (const isa::Chip &chip : isa::getChips())
    if (&chip != &isa::getDefaultChip())
      devices.push_back(describe(chip));
  return devices;
}

static Result<std::unique_ptr<Device>> openEmulator(std::string_view which,
                                                    const DeviceOptions &) {
  const isa::Chip *chip =
      which.empty() ? &isa::getDefaultChip() : isa::findChip(which);
  if (!chip)
    return usageFailure("the emulator knows only " +
                        joinWith(isa::getChips(), ", ",
                                 [](auto &known) { return known.name; }));
  return std::make_unique<EmuDevice>(describe(*chip));
}

Result<std::unique_ptr<Device>> openProfilingEmulator(std::string_view chip,
                                                      emu::Profile &profile) {
  Result<std::unique_ptr<Device>> device = openEmulator(chip, {});
  if (device)
    static_cast<EmuDevice &>(**device).profile = &profile;
  return device;
}

const Driver emuDriver{"emu", DeviceKind::Emulator, enumerateEmulators,
                       openEmulator};

} // namespace coral::runtime
