//===- AddressSpace.h - A GPU's addresses and memory ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVIDIA_ADDRESSSPACE_H
#define CORAL_RUNTIME_NVIDIA_ADDRESSSPACE_H

#include "NVCompute/Connection.h"
#include "NVIDIA/Card.h"

namespace coral::runtime::nvidia {

/// Allocates plain memory from the resource manager, and has UVM map it as an
/// external range at an address that is also reserved in this process. It must
/// outlive all that it hands out.
class AddressSpace {
public:
  static Result<std::unique_ptr<AddressSpace>> create(const Client &client,
                                                      const Card &card);

  Handle handle() const { return space; }

  Result<Memory> allocate(uint64_t bytes, Place place);

  /// Maps an object of registers for the host, until `owner` runs.
  Result<uint8_t *> mapRegisters(Handle object, uint64_t bytes, Cleanup &owner);

  /// Lets the channel run in this address space, until `owner` runs.
  Status registerChannel(Handle channel, Cleanup &owner);

private:
  AddressSpace(const Client &client, const Card &card)
      : client(client), card(card) {}

  Status connect();
  Result<RangeAllocator> reserveArena(uint64_t from, uint64_t below,
                                      uint64_t bytes);
  Result<Handle> allocatePages(uint64_t bytes, Place place, Cleanup &owner);
  Result<uint8_t *> mapForHost(Result<int> fd, Handle object, uint64_t address,
                               uint64_t bytes, uint32_t flags, Cleanup &owner);
  Status mapForGPU(Memory &memory);
  template <typename Call>
  Status callUVM(Call call) const;

  const Client &client;
  const Card &card;
  int uvm = -1;
  Handle space = 0;
  RangeAllocator lowAddresses, dataAddresses;
  Cleanup cleanup;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_ADDRESSSPACE_H
