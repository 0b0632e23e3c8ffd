//===- FakeDRM.cpp - A strict stand-in for the kernel's DRM core ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeDRM.h"

#include "coral/Support/Text.h"

#include <cerrno>
#include <drm.h>

namespace coral::test {

void FakeDRM::addNode(const std::string &driver, std::array<int, 3> version,
                      bool accessible) {
  std::string address = concat("0000:0", nodes.size() + 1, ":00.0");
  files[concat("/sys/class/drm/renderD", 128 + nodes.size(),
               "/device/uevent")] =
      concat("DRIVER=", driver, "\nPCI_CLASS=30000\nPCI_SLOT_NAME=", address,
             "\n");
  addPCIDevice(address);
  nodes.push_back({driver, version, accessible});
}

size_t FakeDRM::countResources() const {
  return descriptors.size() + buffers.size() + syncObjects.size() +
         hostMappings.size();
}

int FakeDRM::open(const std::string &path) {
  constexpr std::string_view prefix = "/dev/dri/renderD";
  size_t node = path.starts_with(prefix)
                    ? std::stoul(path.substr(prefix.size())) - 128
                    : nodes.size();
  if (node >= nodes.size())
    return -ENOENT;
  if (!nodes[node].accessible)
    return -EACCES;
  if (failsNow())
    return -EMFILE;
  descriptors[nextDescriptor] = node;
  return nextDescriptor++;
}

void FakeDRM::close(int fd) {
  require(descriptors.contains(fd), "a descriptor is closed once");
  closing(fd);
  auto isOwn = [&](auto &entry) { return entry.second.fd == fd; };
  std::erase_if(buffers, isOwn);
  std::erase_if(syncObjects, isOwn);
  descriptors.erase(fd);
}

uint32_t FakeDRM::createBuffer(int fd, uint64_t bytes, bool isMappable,
                               uint32_t domain) {
  buffers[nextHandle] = {fd, bytes, isMappable, domain, allocateZeros(bytes)};
  return nextHandle++;
}

template <typename Object>
static Object &findOwn(std::map<uint32_t, Object> &objects, int fd,
                       uint32_t handle) {
  auto found = objects.find(handle);
  require(found != objects.end() && found->second.fd == fd,
          "the handle is of a live object of this descriptor");
  return found->second;
}

FakeDRM::BufferObject &FakeDRM::buffer(int fd, uint32_t handle) {
  return findOwn(buffers, fd, handle);
}

FakeDRM::SyncObject &FakeDRM::syncObject(int fd, uint32_t handle) {
  return findOwn(syncObjects, fd, handle);
}

int FakeDRM::mapAnywhere(int fd, uint64_t offset, uint64_t bytes,
                         uint8_t *&mapped) {
  if (failsNow())
    return -ENOMEM;
  uint32_t handle = offset / mapOffsetOf(1);
  const BufferObject &object = buffer(fd, handle);
  mapped = object.storage.get();
  require(offset == mapOffsetOf(handle) && bytes == object.bytes &&
              object.isMappable && hostMappings.emplace(mapped, object).second,
          "an mmap covers one mappable object, once");
  return 0;
}

void FakeDRM::unmapAnywhere(uint8_t *mapped, uint64_t bytes) {
  require(hostMappings[mapped].bytes == bytes, "an unmap matches a mapping");
  hostMappings.erase(mapped);
}

void FakeDRM::tellVersion(int fd, void *argument) const {
  const Node &node = nodes[nodeOf(fd)];
  Block call(argument, 64, "drm_version");
  call.put(0, node.version.data(), sizeof node.version);
  node.driver.copy(static_cast<char *>(call.pointer(24)), call.get64(16));
  call.put32(16, node.driver.size());
}

int FakeDRM::waitForSyncObject(int fd, void *argument) {
  Block call(argument, 32, "drm_syncobj_wait");
  call.expect32(16, 1);
  const SyncObject &object =
      syncObject(fd, *static_cast<uint32_t *>(call.pointer(0)));
  require(bool(object.isSignalled),
          "a sync object has been given work before it is waited on");
  Duration deadline(call.get64(8));
  while (!object.isSignalled()) {
    if (clock >= deadline)
      return -ETIME;
    pause(deadline - clock);
  }
  return 0;
}

int FakeDRM::ioctl(int fd, unsigned long request, void *argument) {
  require(descriptors.contains(fd), "the descriptor is open");
  if (failsNow())
    return -EIO;
  auto readHandle = [&] { return Block(argument, 8, "a handle").get32(0); };
  switch (request) {
  case DRM_IOCTL_VERSION:
    tellVersion(fd, argument);
    return 0;
  case DRM_IOCTL_GEM_CLOSE:
    buffer(fd, readHandle());
    buffers.erase(readHandle());
    return 0;
  case DRM_IOCTL_SYNCOBJ_CREATE:
    syncObjects[nextHandle] = {fd};
    Block(argument, 8, "drm_syncobj_create").put32(0, nextHandle++);
    return 0;
  case DRM_IOCTL_SYNCOBJ_DESTROY:
    syncObject(fd, readHandle());
    syncObjects.erase(readHandle());
    return 0;
  case DRM_IOCTL_SYNCOBJ_WAIT:
    return waitForSyncObject(fd, argument);
  default:
    return callDriver(fd, request, argument);
  }
}

} // namespace coral::test
