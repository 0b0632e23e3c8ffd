//===- System.h - The seam between a driver and the kernel ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_SYSTEM_H
#define CORAL_RUNTIME_SYSTEM_H

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace coral::runtime {

/// Everything that a driver asks of the operating system, so that tests can put
/// a fake kernel and a fake clock under the real code. A call that can fail
/// returns the negated errno.
class System {
public:
  using Duration = std::chrono::nanoseconds;

  virtual ~System() = default;

  /// The real one.
  static System &host();

  /// Opens a device node for reading and writing, and gives its descriptor.
  virtual int open(const std::string &path) = 0;
  virtual void close(int fd) = 0;
  virtual int ioctl(int fd, unsigned long request, void *argument) = 0;

  /// Keeps the process from using a range of addresses. Fails with EEXIST if it
  /// already does.
  virtual int reserve(uint64_t address, uint64_t bytes) = 0;
  virtual void release(uint64_t address, uint64_t bytes) = 0;

  /// Maps the start of a descriptor over reserved addresses, which `unmap`
  /// leaves reserved again. The host reaches the memory through `mapped`.
  virtual int map(int fd, uint64_t address, uint64_t bytes,
                  uint8_t *&mapped) = 0;
  virtual void unmap(uint64_t address, uint64_t bytes) = 0;

  /// Maps a part of a descriptor wherever the process has room.
  virtual int mapAnywhere(int fd, uint64_t offset, uint64_t bytes,
                          uint8_t *&mapped) = 0;
  virtual void unmapAnywhere(uint8_t *mapped, uint64_t bytes) = 0;

  /// The contents of a small file of sysfs, and where one of its links leads.
  virtual std::optional<std::string> readText(const std::string &path) = 0;
  virtual std::optional<std::string> readLink(const std::string &path) = 0;

  /// Of a monotonic clock.
  virtual Duration now() = 0;
  /// Passes a moment of a wait that has lasted `waited`.
  virtual void pause(Duration waited) = 0;

  /// Polls until `isDone` holds; false if `limit` passes first.
  template <typename Predicate>
  bool waitUntil(Duration limit, Predicate isDone) {
    for (Duration start = now(), waited{}; !isDone(); waited = now() - start) {
      if (waited > limit)
        return false;
      pause(waited);
    }
    return true;
  }
};

} // namespace coral::runtime

#endif // CORAL_RUNTIME_SYSTEM_H
