//===- Packets.h - Commands for AMD's compute and copy rings --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pure builders. Packets and fields are those of Mesa's src/amd/registers.

#ifndef CORAL_RUNTIME_AMDGPU_PACKETS_H
#define CORAL_RUNTIME_AMDGPU_PACKETS_H

#include "AMDGPU/Card.h"

namespace coral::runtime::amdgpu {

using Words = std::vector<uint32_t>;

/// Everything that the hardware reads to start a launch.
struct Dispatch {
  uint64_t entry;
  uint32_t rsrc1, rsrc2, rsrc3;
  bool isWave32;
  Dim3 groups, block;
  Words userData;
  /// Zero without scratch memory.
  uint64_t scratchAddress = 0;
  uint32_t scratchRing = 0;
};

/// The buffer descriptor through which gfx9 and gfx10 reach
/// scratch memory.
std::array<uint32_t, 4> describeScratch(const Card &card, uint64_t address,
                                        bool isWave32);

/// PM4, for a compute ring.
class ComputePackets {
public:
  enum class Caches : uint8_t {
    Shader, ///< Those between the compute units and L2.
    All,    ///< Also L2, which is written back, and instructions.
  };

  /// A ring keeps the registers of its last user, who may be anyone. So this
  /// starts by setting those that no dispatch does.
  explicit ComputePackets(const Card &card);

  void dispatch(const Dispatch &dispatch);
  /// Waits for all dispatches, and then invalidates caches.
  void barrier(Caches caches);
  /// Waits for the copy. It needs a barrier for all caches on either side.
  void copy(uint64_t to, uint64_t from, uint64_t bytes);
  /// Stores the 64-bit counter once all before it has ended.
  void timestamp(uint64_t address);

  /// Leaves the results in memory, and pads.
  Words finish() &&;

private:
  void add(uint32_t opcode, std::span<const uint32_t> body);
  void set(uint32_t address, const Words &values);

  const Card &card;
  Words words;
};

/// SDMA packets for one copy, padded.
Words buildTransfer(uint64_t to, uint64_t from, uint64_t bytes);

} // namespace coral::runtime::amdgpu

#endif // CORAL_RUNTIME_AMDGPU_PACKETS_H
