//===- FakeSystem.cpp - What all the fake kernels have in common ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeSystem.h"

#include <sys/mman.h>

namespace coral::test {

static int refuse() {
  require(false, "the call is one that this kernel's driver makes");
  return 0;
}

int FakeSystem::reserve(uint64_t, uint64_t) { return refuse(); }
void FakeSystem::release(uint64_t, uint64_t) { refuse(); }
int FakeSystem::map(int, uint64_t, uint64_t, uint8_t *&) { return refuse(); }
void FakeSystem::unmap(uint64_t, uint64_t) { refuse(); }
int FakeSystem::mapAnywhere(int, uint64_t, uint64_t, uint8_t *&) {
  return refuse();
}
void FakeSystem::unmapAnywhere(uint8_t *, uint64_t) { refuse(); }

void FakeSystem::addPCIDevice(const std::string &address) {
  std::string folder = "/sys/bus/pci/devices/" + address;
  links[folder] = "../../../devices/pci0000:00/0000:00:01.0/" + address;
  files[folder + "/numa_node"] = "1\n";
  files[folder + "/max_link_speed"] = "16.0 GT/s PCIe\n";
  files[folder + "/current_link_width"] = "16\n";
}

static std::optional<std::string>
lookUp(const std::map<std::string, std::string> &entries,
       const std::string &path) {
  auto found = entries.find(path);
  return found == entries.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> FakeSystem::readText(const std::string &path) {
  return lookUp(files, path);
}

std::optional<std::string> FakeSystem::readLink(const std::string &path) {
  return lookUp(links, path);
}

void FakeSystem::pause(Duration waited) {
  clock += std::max<Duration>(std::chrono::microseconds(1), waited / 8);
}

std::shared_ptr<uint8_t> FakeSystem::allocateZeros(uint64_t bytes) {
  void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(pages != MAP_FAILED, "the test has memory");
  return {static_cast<uint8_t *>(pages),
          [bytes](uint8_t *start) { munmap(start, bytes); }};
}

} // namespace coral::test
