//===- Emulator.h - Runs SASS on the host and finds hazards ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_EMULATOR_EMULATOR_H
#define CORAL_EMULATOR_EMULATOR_H

#include "coral/Binary/Cubin.h"
#include "coral/ISA/Chip.h"

#include <map>

namespace coral::emu {

/// A range of device addresses and the host memory behind it.
struct Region {
  uint64_t address = 0;
  uint64_t size = 0;
  uint8_t *host = nullptr;
  bool writable = true;
};

/// The global memory of a launch. It must not change during the launch.
class AddressSpace {
public:
  virtual ~AddressSpace() = default;
  /// The region that holds the address.
  virtual std::optional<Region> find(uint64_t address) const = 0;
};

/// An address space made of regions that do not overlap.
class AddressMap final : public AddressSpace {
public:
  void add(Region region) { regions[region.address] = region; }
  void remove(uint64_t address) { regions.erase(address); }
  std::optional<Region> find(uint64_t address) const override;

private:
  std::map<uint64_t, Region> regions;
};

class Profile;

using Dim3 = std::array<uint32_t, 3>;

struct Limits {
  /// A block that issues more warp instructions is taken to hang.
  uint64_t stepsPerBlock = uint64_t(1) << 28;
};

/// A launch as the hardware sees it.
struct Launch {
  /// For messages.
  std::string name;
  /// From the entry point on. Only words that execute are decoded, so other
  /// data may follow the kernel.
  binary::Bytes code;
  /// The stack top is read from bank 0.
  std::array<binary::Bytes, isa::numConstantBanks> banks;
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  /// The declared counts.
  uint32_t registers = 0;
  uint32_t barriers = 0;
  /// With the part that the chip reserves.
  uint32_t sharedBytes = 0;
  /// Local memory of one thread, below the stack top.
  uint32_t stackBytes = 0;
  Limits limits;
  /// If set, the launch adds its counts there.
  Profile *profile = nullptr;
};

struct Statistics {
  /// Instructions issued, counted once for each warp and once for each lane.
  uint64_t warpInstructions = 0;
  uint64_t threadInstructions = 0;
  /// Warp instructions, indexed by isa::Opcode.
  std::array<uint64_t, isa::numOpcodes> byOpcode{};
};

/// Runs the blocks one after another. The first hazard ends the run with a
/// device failure that names it and the instruction; see docs/emulator.md.
Result<Statistics> run(const isa::Chip &chip, const Launch &launch,
                       const AddressSpace &memory);

/// A launch as a user of a cubin sees it.
struct KernelLaunch {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  binary::Bytes params;
  uint32_t dynamicSharedBytes = 0;
  Limits limits;
  Profile *profile = nullptr;
};

/// A cubin's data, as a caller keeps it from one launch to the next.
struct ResidentData {
  /// Where the address space has the global data.
  uint64_t globalAddress = 0;
  binary::Bytes constants;
};

/// Does a driver's work too: it fills the constant banks and, without `data`,
/// maps a fresh copy of the cubin's global data at an address above 2^47.
Result<Statistics> run(const binary::Cubin &cubin,
                       const binary::CubinKernel &kernel,
                       const KernelLaunch &launch, const AddressSpace &memory,
                       std::optional<ResidentData> data = std::nullopt);

} // namespace coral::emu

#endif // CORAL_EMULATOR_EMULATOR_H
