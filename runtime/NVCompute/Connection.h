//===- Connection.h - What a kernel driver provides -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// NVIDIA's driver and nouveau differ only in how they hand out memory and pass
// commands on. The commands, and all that is above them, are the chip's.

#ifndef CORAL_RUNTIME_NVCOMPUTE_CONNECTION_H
#define CORAL_RUNTIME_NVCOMPUTE_CONNECTION_H

#include "Core/Cleanup.h"
#include "Core/RangeAllocator.h"
#include "NVCompute/Generation.h"
#include "coral/Runtime/System.h"

namespace coral::runtime::nvidia {

/// The two in the middle lie below 2^40, as rings, pushbuffers, semaphores and
/// launch descriptors must.
enum class Place {
  Video,       ///< On the card, out of the host's reach.
  VideoMapped, ///< On the card; the host writes it, and reads it only slowly.
  System,      ///< In the host's memory.
  SystemBulk,  ///< The same, for data that is copied.
};

/// Allocations are multiples of this, and aligned to it.
constexpr uint64_t hugePageBytes = 2 << 20;

struct Memory {
  uint32_t handle = 0;
  uint64_t address = 0;
  uint64_t bytes = 0;
  /// Null for Place::Video.
  uint8_t *host = nullptr;
  Cleanup cleanup;

  template <typename T>
  volatile T &at(uint64_t offset) const {
    return *reinterpret_cast<volatile T *>(host + offset);
  }
};

/// Memory that has addresses for `bytes` and nothing else yet. An unmapped page
/// follows them, so that running off the end faults.
Result<Memory> takeAddresses(RangeAllocator &arena, uint64_t bytes);

struct CardDescription {
  DeviceInfo info;
  Engine engine;
  uint32_t copyClass;
  /// What local memory must be sized for.
  uint32_t tpcs, warpsPerTPC;
};

/// An address space on one card, and one channel in it. It must outlive the
/// memory that it hands out.
class Connection {
public:
  virtual ~Connection() = default;

  virtual System &system() const = 0;
  virtual Result<Memory> allocate(uint64_t bytes, Place place) = 0;

  /// Has the channel run the words at `address`, after those pushed before.
  /// Only a few pushes are unfinished at any time.
  virtual Status push(uint64_t address, uint32_t words) = 0;

  /// Fails if the channel has died. A wait that has lasted `waited` calls this
  /// as often as it polls.
  virtual Status checkAlive(System::Duration waited) = 0;

  /// Takes the channel off the GPU for good.
  virtual void stop() = 0;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVCOMPUTE_CONNECTION_H
