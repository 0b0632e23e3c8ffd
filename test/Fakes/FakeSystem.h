//===- FakeSystem.h - What all the fake kernels have in common ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKESYSTEM_H
#define CORAL_TEST_FAKES_FAKESYSTEM_H

#include "Block.h"

#include "coral/Runtime/System.h"

#include <map>
#include <memory>

namespace coral::test {

/// A clock and a sysfs. Every other call is a broken rule until a kernel
/// overrides it.
class FakeSystem : public runtime::System {
public:
  /// Of sysfs, by path.
  std::map<std::string, std::string> files, links;

  /// Puts a card with 16 lanes of PCIe 4 in sysfs, on memory node 1.
  void addPCIDevice(const std::string &address);

  int reserve(uint64_t address, uint64_t bytes) override;
  void release(uint64_t address, uint64_t bytes) override;
  int map(int fd, uint64_t address, uint64_t bytes, uint8_t *&mapped) override;
  void unmap(uint64_t address, uint64_t bytes) override;
  int mapAnywhere(int fd, uint64_t offset, uint64_t bytes,
                  uint8_t *&mapped) override;
  void unmapAnywhere(uint8_t *mapped, uint64_t bytes) override;
  std::optional<std::string> readText(const std::string &path) override;
  std::optional<std::string> readLink(const std::string &path) override;
  Duration now() override { return clock; }
  void pause(Duration waited) override;

protected:
  /// Pages that cost nothing until they are touched.
  static std::shared_ptr<uint8_t> allocateZeros(uint64_t bytes);

  Duration clock{};
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKESYSTEM_H
