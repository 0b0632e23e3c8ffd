//===- System.cpp - The seam between a driver and the kernel --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Runtime/System.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace coral::runtime {
namespace {

class HostSystem final : public System {
public:
  int open(const std::string &path) override {
    return retry([&] { return ::open(path.c_str(), O_RDWR | O_CLOEXEC); });
  }

  void close(int fd) override { ::close(fd); }

  int ioctl(int fd, unsigned long request, void *argument) override {
    return retry([&] { return ::ioctl(fd, request, argument); });
  }

  int reserve(uint64_t address, uint64_t bytes) override {
    void *got = mapNothing(address, bytes, MAP_FIXED_NOREPLACE);
    if (got == MAP_FAILED)
      return -errno;
    if (got == pointer(address))
      return 0;
    // A kernel that does not know the flag takes the address as a hint.
    munmap(got, bytes);
    return -EEXIST;
  }

  void release(uint64_t address, uint64_t bytes) override {
    munmap(pointer(address), bytes);
  }

  int map(int fd, uint64_t address, uint64_t bytes, uint8_t *&mapped) override {
    void *got = mmap(pointer(address), bytes, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_FIXED, fd, 0);
    if (got != MAP_FAILED) {
      mapped = static_cast<uint8_t *>(got);
      return 0;
    }
    // A failed fixed mapping may have removed the reservation.
    int error = errno;
    mapNothing(address, bytes, MAP_FIXED_NOREPLACE);
    return -error;
  }

  void unmap(uint64_t address, uint64_t bytes) override {
    mapNothing(address, bytes, MAP_FIXED);
  }

  int mapAnywhere(int fd, uint64_t offset, uint64_t bytes,
                  uint8_t *&mapped) override {
    void *got = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                     off_t(offset));
    if (got == MAP_FAILED)
      return -errno;
    mapped = static_cast<uint8_t *>(got);
    return 0;
  }

  void unmapAnywhere(uint8_t *mapped, uint64_t bytes) override {
    munmap(mapped, bytes);
  }

  std::optional<std::string> readText(const std::string &path) override {
    int fd = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
      return std::nullopt;
    auto text = fillPage([&](char *to, size_t n) { return read(fd, to, n); });
    ::close(fd);
    return text;
  }

  std::optional<std::string> readLink(const std::string &path) override {
    return fillPage(
        [&](char *to, size_t n) { return readlink(path.c_str(), to, n); });
  }

  Duration now() override {
    return std::chrono::steady_clock::now().time_since_epoch();
  }

  /// Short waits spin. Longer ones sleep, and are late by a few per cent.
  void pause(Duration waited) override {
    using namespace std::chrono_literals;
    if (waited > 2ms)
      std::this_thread::sleep_for(std::min<Duration>(waited / 64, 1ms));
  }

private:
  static void *pointer(uint64_t address) {
    return reinterpret_cast<void *>(address);
  }

  static void *mapNothing(uint64_t address, uint64_t bytes, int placement) {
    return mmap(pointer(address), bytes, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
  }

  /// Nothing in sysfs is longer than a page.
  template <typename Fill>
  static std::optional<std::string> fillPage(Fill fill) {
    char page[4096];
    ssize_t length = fill(page, sizeof page);
    if (length < 0)
      return std::nullopt;
    return std::string(page, length);
  }

  /// Repeats a call that a signal interrupted.
  template <typename Call>
  static int retry(Call call) {
    constexpr unsigned mostAttempts = 100;
    for (unsigned attempt = 1;; ++attempt) {
      int result = call();
      if (result >= 0)
        return result;
      if (errno != EINTR || attempt == mostAttempts)
        return -errno;
    }
  }
};

} // namespace

System &System::host() {
  static HostSystem system;
  return system;
}

} // namespace coral::runtime
