//===- RenderNode.cpp - Finding and calling the kernel's DRM drivers ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DRM/RenderNode.h"

#include "Core/DeviceIndex.h"
#include "Core/Topology.h"

#include <cerrno>
#include <drm.h>

namespace coral::runtime::drm {

/// The minor numbers that Linux gives to render nodes. A container may be
/// given any few of them.
constexpr unsigned firstMinor = 128, lastMinor = 191;

/// The value of `key` in lines of "KEY=value", or empty.
static std::string findProperty(std::string_view uevent, std::string_view key) {
  for (std::string_view line : splitAt(uevent, '\n'))
    if (line.starts_with(concat(key, "=")))
      return std::string(line.substr(key.size() + 1));
  return "";
}

static Failure explainOpenFailure(const std::string &path, int result) {
  Failure failure = systemFailure("opening " + path, result);
  if (result == -EACCES || result == -EPERM)
    failure.message += "; join the group that owns it, usually 'render'";
  if (result == -ENOENT)
    failure.message += "; if this is a container, pass the node in";
  return failure;
}

Result<std::string> RenderNode::identify() {
  char name[32] = {};
  drm_version query{.name_len = sizeof name - 1, .name = name};
  CORAL_TRY(call("DRM_IOCTL_VERSION", DRM_IOCTL_VERSION, query));
  release = {query.version_major, query.version_minor,
             query.version_patchlevel};
  return std::string(name);
}

Result<std::vector<std::unique_ptr<RenderNode>>>
RenderNode::openAll(System &system, std::string_view driver) {
  std::vector<std::unique_ptr<RenderNode>> nodes;
  Failure whyNone = deviceFailure(
      concat("no render node in /dev/dri belongs to the kernel's ", driver,
             " driver"));
  for (unsigned minor = firstMinor; minor <= lastMinor; ++minor) {
    // Opening a node wakes its card, so pass over those that sysfs rules out.
    std::string uevent =
        system
            .readText(concat("/sys/class/drm/renderD", minor, "/device/uevent"))
            .value_or("");
    std::string bound = findProperty(uevent, "DRIVER");
    if (!bound.empty() && bound != driver)
      continue;
    std::string path = concat("/dev/dri/renderD", minor);
    int fd = system.open(path);
    if (fd < 0) {
      if (fd != -ENOENT || !bound.empty())
        whyNone = explainOpenFailure(path, fd);
      continue;
    }
    std::unique_ptr<RenderNode> node(new RenderNode(system, fd));
    Result<std::string> name = node->identify();
    if (!name)
      whyNone = name.failure();
    if (!name || *name != driver)
      continue;
    node->description.id = concat(driver, ":", nodes.size());
    node->description.pciAddress = findProperty(uevent, "PCI_SLOT_NAME");
    describeTopology(system, node->description);
    nodes.push_back(std::move(node));
  }
  if (nodes.empty())
    return whyNone;
  return nodes;
}

Result<std::unique_ptr<RenderNode>> RenderNode::open(System &system,
                                                     std::string_view driver,
                                                     std::string_view which) {
  auto nodes = openAll(system, driver);
  CORAL_TRY(nodes);
  Result<size_t> index = parseDeviceIndex(driver, which, nodes->size());
  CORAL_TRY(index);
  return std::move((*nodes)[*index]);
}

int RenderNode::tryCall(unsigned long request, void *argument) const {
  // DRM asks to be called again when it has lost a race for a lock.
  int result = 0;
  os.waitUntil(std::chrono::seconds(1), [&] {
    return (result = os.ioctl(fd, request, argument)) != -EAGAIN;
  });
  return std::min(result, 0);
}

void RenderNode::adoptBuffer(uint32_t handle, Cleanup &owner) const {
  // If this fails, the object goes with the node.
  owner.add([this, close = drm_gem_close{handle}]() mutable {
    tryCall(DRM_IOCTL_GEM_CLOSE, &close);
  });
}

Result<uint8_t *> RenderNode::map(uint64_t offset, uint64_t bytes,
                                  Cleanup &owner) const {
  uint8_t *mapped = nullptr;
  if (int result = os.mapAnywhere(fd, offset, bytes, mapped); result < 0)
    return systemFailure("mmap", result);
  owner.add([this, mapped, bytes] { os.unmapAnywhere(mapped, bytes); });
  return mapped;
}

Result<uint32_t> RenderNode::createSyncObject(Cleanup &owner) const {
  drm_syncobj_create create{};
  CORAL_TRY(call("DRM_IOCTL_SYNCOBJ_CREATE", DRM_IOCTL_SYNCOBJ_CREATE, create));
  owner.add([this, destroy = drm_syncobj_destroy{create.handle}]() mutable {
    tryCall(DRM_IOCTL_SYNCOBJ_DESTROY, &destroy);
  });
  return create.handle;
}

Result<bool> RenderNode::waitForSyncObject(uint32_t handle,
                                           System::Duration limit) const {
  // The call takes a time of the monotonic clock, not a duration.
  drm_syncobj_wait wait{.handles = reinterpret_cast<uintptr_t>(&handle),
                        .timeout_nsec = (os.now() + limit).count(),
                        .count_handles = 1};
  int result = tryCall(DRM_IOCTL_SYNCOBJ_WAIT, &wait);
  if (result < 0 && result != -ETIME)
    return systemFailure("DRM_IOCTL_SYNCOBJ_WAIT", result);
  return result == 0;
}

Result<std::vector<DeviceInfo>> enumerateNodes(
    System &system, std::string_view driver,
    const std::function<Result<DeviceInfo>(const RenderNode &)> &describe) {
  auto nodes = RenderNode::openAll(system, driver);
  CORAL_TRY(nodes);
  std::vector<DeviceInfo> devices;
  Failure whyNone;
  for (const std::unique_ptr<RenderNode> &node : *nodes) {
    if (Result<DeviceInfo> info = describe(*node))
      devices.push_back(*info);
    else
      whyNone = info.failure();
  }
  if (devices.empty())
    return whyNone;
  return devices;
}

} // namespace coral::runtime::drm
