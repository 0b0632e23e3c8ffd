//===- FakeDRM.h - A strict stand-in for the kernel's DRM core ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKEDRM_H
#define CORAL_TEST_FAKES_FAKEDRM_H

#include "FakeSystem.h"

namespace coral::test {

/// Render nodes, buffer objects and sync objects. A fake driver derives from it
/// and answers the ioctls that are the driver's own.
class FakeDRM : public FakeSystem {
public:
  /// Which call fails, counting from one.
  unsigned failingCall = 0;
  /// Calls so far that could have failed.
  unsigned calls = 0;

  /// Adds the next render node, and its card at "0000:0N:00.0", N from 1.
  void addNode(const std::string &driver, std::array<int, 3> version,
               bool accessible = true);

  /// Descriptors, objects and mappings that are still held.
  size_t countResources() const;

  int open(const std::string &path) final;
  void close(int fd) final;
  int ioctl(int fd, unsigned long request, void *argument) final;
  int mapAnywhere(int fd, uint64_t offset, uint64_t bytes,
                  uint8_t *&mapped) final;
  void unmapAnywhere(uint8_t *mapped, uint64_t bytes) final;

protected:
  struct BufferObject {
    int fd;
    uint64_t bytes;
    bool isMappable;
    /// The driver's own.
    uint32_t domain;
    std::shared_ptr<uint8_t> storage;
  };

  struct SyncObject {
    int fd;
    /// Says whether the last work that it was given has ended.
    std::function<bool()> isSignalled;
  };

  /// Answers an ioctl that the core does not know, with zero or a negated
  /// errno.
  virtual int callDriver(int fd, unsigned long request, void *argument) = 0;
  /// The descriptor is about to close, and its objects with it.
  virtual void closing(int fd) {}

  /// Counts the nodes from zero.
  size_t nodeOf(int fd) const { return descriptors.at(fd); }
  uint32_t createBuffer(int fd, uint64_t bytes, bool isMappable,
                        uint32_t domain);
  /// The offset at which the object is mapped.
  static uint64_t mapOffsetOf(uint32_t handle) {
    return uint64_t(handle) << 40;
  }
  BufferObject &buffer(int fd, uint32_t handle);
  SyncObject &syncObject(int fd, uint32_t handle);

  std::map<uint32_t, BufferObject> buffers;

private:
  struct Node {
    std::string driver;
    std::array<int, 3> version;
    bool accessible;
  };

  bool failsNow() { return ++calls == failingCall; }
  void tellVersion(int fd, void *argument) const;
  int waitForSyncObject(int fd, void *argument);

  std::vector<Node> nodes;
  int nextDescriptor = 3;
  uint32_t nextHandle = 1;
  std::map<int, size_t> descriptors;
  std::map<uint32_t, SyncObject> syncObjects;
  std::map<uint8_t *, BufferObject> hostMappings;
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKEDRM_H
