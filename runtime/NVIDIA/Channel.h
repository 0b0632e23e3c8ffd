//===- Channel.h - The ring through which the GPU gets work ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVIDIA_CHANNEL_H
#define CORAL_RUNTIME_NVIDIA_CHANNEL_H

#include "NVIDIA/AddressSpace.h"

namespace coral::runtime::nvidia {

/// Submits by writing memory and a doorbell, and learns of errors by reading
/// memory, so neither makes a system call.
class Channel {
public:
  Status open(const Client &client, const Card &card,
              const Generation &generation, AddressSpace &space);

  // As in Connection.
  void push(uint64_t address, uint32_t words);
  Status checkAlive() const;
  void stop() { objects.run(); }

private:
  Status allocateMemory(AddressSpace &space);

  Memory ring, notifier;
  /// Declared after the memory, which the GPU uses until this has run.
  Cleanup objects;
  volatile uint32_t *doorbell = nullptr;
  uint32_t token = 0;
  uint32_t put = 0;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_CHANNEL_H
