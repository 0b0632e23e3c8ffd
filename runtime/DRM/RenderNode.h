//===- RenderNode.h - Finding and calling the kernel's DRM drivers --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_DRM_RENDERNODE_H
#define CORAL_RUNTIME_DRM_RENDERNODE_H

#include "Core/Cleanup.h"
#include "Core/SystemFailure.h"
#include "coral/Runtime/Driver.h"
#include "coral/Runtime/System.h"

namespace coral::runtime::drm {

/// An open /dev/dri/renderD*. Each has an address space and objects of its own,
/// which all go when it does. It must outlive the `owner`s that it is given.
class RenderNode {
public:
  /// The nodes of the kernel driver `driver` that this process may open, in
  /// order. The failure says why there is none, and what to do about it.
  static Result<std::vector<std::unique_ptr<RenderNode>>>
  openAll(System &system, std::string_view driver);

  /// The one that `which`, the part of a device's id after the colon, counts.
  static Result<std::unique_ptr<RenderNode>>
  open(System &system, std::string_view driver, std::string_view which);

  RenderNode(const RenderNode &) = delete;
  ~RenderNode() { os.close(fd); }

  System &system() const { return os; }
  /// Of the driver's interface: major, minor and patch level.
  const std::array<int, 3> &version() const { return release; }
  /// Holds the id, and the place on the bus. The driver adds the rest.
  const DeviceInfo &info() const { return description; }

  /// Makes an ioctl, and gives zero or the negated errno.
  int tryCall(unsigned long request, void *argument) const;

  /// The same, with a failure that calls the ioctl `name`.
  template <typename Argument>
  Status call(std::string_view name, unsigned long request,
              Argument &argument) const {
    if (int result = tryCall(request, &argument); result < 0)
      return systemFailure(name, result);
    return {};
  }

  /// Has `owner` close a buffer object.
  void adoptBuffer(uint32_t handle, Cleanup &owner) const;

  /// Maps a buffer object by the offset that its driver gave, until `owner`
  /// runs.
  Result<uint8_t *> map(uint64_t offset, uint64_t bytes, Cleanup &owner) const;

  /// A sync object that lives until `owner` runs.
  Result<uint32_t> createSyncObject(Cleanup &owner) const;
  /// Whether it was signalled within `limit`.
  Result<bool> waitForSyncObject(uint32_t handle, System::Duration limit) const;

private:
  RenderNode(System &system, int fd) : os(system), fd(fd) {}

  /// Learns the version, and gives the driver's name.
  Result<std::string> identify();

  System &os;
  int fd;
  std::array<int, 3> release{};
  DeviceInfo description;
};

/// A driver's list of devices: what `describe` makes of each of its nodes. If
/// it refuses them all, the last refusal.
Result<std::vector<DeviceInfo>> enumerateNodes(
    System &system, std::string_view driver,
    const std::function<Result<DeviceInfo>(const RenderNode &)> &describe);

} // namespace coral::runtime::drm

#endif // CORAL_RUNTIME_DRM_RENDERNODE_H
