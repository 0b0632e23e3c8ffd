//===- Handles.h - What the C interface's pointers point to ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CAPI_HANDLES_H
#define CORAL_RUNTIME_CAPI_HANDLES_H

#include "CAPI/Error.h"
#include "CAPI/Worker.h"

namespace coral::runtime {

/// A device that threads take turns at, and that lives while anything made from
/// it does.
struct SharedDevice {
  std::unique_ptr<Device> device;
  std::mutex turn;
  Worker worker{*device, turn};

  /// Calls `action` in the device's turn, after all that was enqueued.
  template <typename Action>
  Status perform(Action action) {
    CORAL_TRY(worker.wait());
    std::lock_guard lock(turn);
    return action();
  }
};

/// Something of a device. Dropping the last copy takes the device's turn.
template <typename T>
struct Owned {
  std::shared_ptr<SharedDevice> owner;
  std::shared_ptr<T> object;

  /// Calls `make` with the device, in its turn.
  template <typename Make>
  static Result<Owned> create(const std::shared_ptr<SharedDevice> &owner,
                              Make make) {
    std::lock_guard lock(owner->turn);
    Result<std::unique_ptr<T>> made = make(*owner->device);
    CORAL_TRY(made);
    auto destroy = [owner](T *object) {
      std::lock_guard lock(owner->turn);
      delete object;
    };
    return Owned{owner, {made->release(), destroy}};
  }

  /// Performs `action` with the object.
  template <typename Action>
  Status use(Action action) const {
    return owner->perform([&] { return action(*object); });
  }
};

} // namespace coral::runtime

struct CoralDevice {
  std::shared_ptr<coral::runtime::SharedDevice> shared;
  CoralDeviceInfo info;
};
struct CoralBuffer : coral::runtime::Owned<coral::runtime::Buffer> {};
struct CoralHostMemory : coral::runtime::Owned<coral::runtime::HostMemory> {};
struct CoralModule : coral::runtime::Owned<coral::runtime::Module> {
  std::vector<CoralKernelInfo> kernels;
};

#endif // CORAL_RUNTIME_CAPI_HANDLES_H
