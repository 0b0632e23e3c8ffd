//===- FakeKernel.h - A strict stand-in for NVIDIA's kernel driver --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKEKERNEL_H
#define CORAL_TEST_FAKES_FAKEKERNEL_H

#include "FakeChannel.h"
#include "FakeSystem.h"

#include <memory>

namespace coral::test {

/// Checks every call, and ends the process at the first that breaks a rule.
/// Time passes only in `pause`, which is also when the GPU works.
class FakeKernel final : public FakeSystem {
public:
  struct Card {
    /// False for a card that a container is told of, but may not open.
    bool accessible = true;
    unsigned sm = 90;
  };

  struct Machine {
    std::string version = "580.178.04";
    /// Indexed by minor number.
    std::vector<Card> cards{{false}, {false}, {true}};
    uint64_t videoBytes = uint64_t(80) << 30;
    /// Launches never finish.
    bool hangs = false;
    /// Which call fails, counting from one, and whether it does so through its
    /// status field, if it has one, in place of errno.
    unsigned failingCall = 0;
    bool failsWithStatus = false;
  };

  FakeKernel() = default;
  explicit FakeKernel(Machine machine) : machine(std::move(machine)) {}

  Machine machine;
  /// Calls so far that could have failed.
  unsigned calls = 0;
  std::vector<SeenLaunch> launches;

  /// Descriptors, objects, mappings and reservations that are still held.
  size_t countResources() const;

  int open(const std::string &path) override;
  void close(int fd) override;
  int ioctl(int fd, unsigned long request, void *argument) override;
  int reserve(uint64_t address, uint64_t bytes) override;
  void release(uint64_t address, uint64_t bytes) override;
  int map(int fd, uint64_t address, uint64_t bytes, uint8_t *&mapped) override;
  void unmap(uint64_t address, uint64_t bytes) override;

  void pause(Duration waited) override;

private:
  enum class Node { Control, Card, UVM };

  struct Descriptor {
    Node node;
    uint32_t minor = 0;
    /// REGISTER_FD or UVM_INITIALIZE was called on it.
    bool isSetUp = false;
    /// The object that an mmap of it would map.
    uint32_t mappable = 0;
    /// For UVM: the client of the registered address space.
    uint32_t client = 0;
    std::optional<uint32_t> registeredGPU;
    emu::AddressMap pages;
  };

  /// Stand for the classes that differ between chips.
  enum Kind : uint32_t { UserMode = 1, Channel, ComputeEngine, CopyEngine };

  struct Object {
    uint32_t kind = 0, parent = 0, client = 0, minor = 0;
    /// For a client: the descriptor that it lives on. For a channel: that of
    /// the UVM with which it is registered.
    int fd = -1;
    bool isScheduled = false;
    uint64_t bytes = 0;
    std::shared_ptr<uint8_t> storage;
    std::unique_ptr<FakeChannel> channel;
  };

  struct Range {
    int uvm;
    uint64_t bytes;
    /// UVM keeps mapped memory alive.
    std::shared_ptr<uint8_t> storage;
  };

  bool failsNow() { return ++calls == machine.failingCall; }
  unsigned branch() const { return std::stoi(machine.version); }
  const FakeChip &chipOf(uint32_t minor) const {
    return findFakeChip(machine.cards.at(minor).sm);
  }
  Descriptor &descriptor(int fd, Node node);
  Object &object(uint32_t handle, uint32_t kind);
  bool hasChild(uint32_t parent, uint32_t kind) const;
  bool isReserved(uint64_t address, uint64_t bytes) const;
  void destroy(uint32_t handle);

  // Each gives the call's status.
  void listCards(Block &call) const;
  uint32_t allocate(int fd, Block &call);
  uint32_t allocateMemory(Object &memory, void *params);
  void allocateChannel(Object &channel, void *params);
  void control(Block &call);
  void prepareMapping(Block &call);
  int callUVM(int fd, unsigned long request, void *argument);
  void registerWithUVM(int fd, unsigned long request, Block &call);
  void changeRange(int fd, unsigned long request, Block &call);

  int nextDescriptor = 3;
  uint32_t nextHandle = 0xcaf00000;
  std::map<int, Descriptor> descriptors;
  std::map<uint32_t, Object> objects;
  std::map<uint64_t, Range> ranges;
  std::map<uint64_t, uint64_t> reservations, hostMappings;
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKEKERNEL_H
