//===- Client.h - A connection to NVIDIA's resource manager ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_NVIDIA_CLIENT_H
#define CORAL_RUNTIME_NVIDIA_CLIENT_H

#include "Core/Cleanup.h"
#include "Core/SystemFailure.h"
#include "NVIDIA/KernelABI.h"
#include "coral/Runtime/System.h"

#include <memory>

namespace coral::runtime::nvidia {

/// Opens a device node until `owner` runs.
Result<int> openNode(System &system, const std::string &path, Cleanup &owner);

/// The root of a tree of objects. They all go when it does.
class Client {
public:
  static Result<std::unique_ptr<Client>> open(System &system);

  System &system() const { return os; }
  const Branch &branch() const { return *release; }
  int descriptor() const { return fd; }
  Handle handle() const { return root; }

  /// The cards that this process may open. A container is often told of all
  /// the host's cards and given the node of one. The nodes stay open until
  /// `owner` runs, because an unused card shuts down and is slow to restart.
  Result<std::vector<CardInfo>> listCards(Cleanup &owner) const;

  /// A new descriptor of the card's node, open until `owner` runs.
  Result<int> openCard(const CardInfo &card, Cleanup &owner) const;

  /// Makes an object that lives as long as its parent.
  Result<Handle> allocate(Handle parent, ObjectClass kind,
                          void *params = nullptr) const;
  /// Makes one that lives until `owner` runs.
  Result<Handle> allocate(Handle parent, ObjectClass kind, void *params,
                          Cleanup &owner) const;

  template <typename Control>
  Status control(Handle object, Control &params,
                 uint32_t bytes = sizeof(Control)) const {
    return control(object, Control::command, &params, bytes);
  }

  /// Prepares `mappable`, a fresh descriptor, for an mmap of the object.
  Status prepareMapping(Handle device, Handle object, uint64_t bytes,
                        uint32_t flags, int mappable) const;

private:
  explicit Client(System &system) : os(system) {}

  Status control(Handle object, Command command, void *params,
                 uint32_t bytes) const;
  template <typename Call>
  Status issue(int node, Call &call, std::string_view what) const;

  System &os;
  const Branch *release = nullptr;
  int fd = -1;
  Handle root = 0;
  Cleanup cleanup;
};

} // namespace coral::runtime::nvidia

#endif // CORAL_RUNTIME_NVIDIA_CLIENT_H
