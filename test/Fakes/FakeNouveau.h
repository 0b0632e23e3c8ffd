//===- FakeNouveau.h - A strict stand-in for the nouveau driver -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKENOUVEAU_H
#define CORAL_TEST_FAKES_FAKENOUVEAU_H

#include "FakeDRM.h"
#include "FakeEngine.h"

#include <deque>
#include <set>

namespace coral::test {

/// Checks every call, and ends the process at the first that breaks a rule.
/// Time passes only in `pause`, which is also when the GPU works.
class FakeNouveau final : public FakeDRM {
public:
  uint64_t videoBytes = uint64_t(80) << 30;
  /// Launches never finish.
  bool hangs = false;
  /// Without it, a channel has no compute engine.
  bool hasFirmware = true;
  std::vector<SeenLaunch> launches;

  void addCard(unsigned sm, std::array<int, 3> version = {1, 4, 0});
  /// Another driver's node, which must be left alone.
  void addStranger();

  /// With the channels and the ranges that are bound.
  size_t countResources() const;

  void pause(Duration waited) override;

private:
  struct Job {
    uint64_t address, bytes;
    std::shared_ptr<bool> hasEnded;
  };

  struct Channel {
    FakeEngine engine;
    std::set<uint32_t> classes;
    std::deque<Job> jobs;
    /// Of the first job.
    Duration start{};
  };

  /// What belongs to one descriptor.
  struct Client {
    uint64_t kernelStart = 0, kernelBytes = 0;
    emu::AddressMap pages;
    /// A binding keeps its object alive.
    std::map<uint64_t, BufferObject> bound;
    std::optional<Channel> channel;
  };

  static constexpr uint32_t channelId = 5;

  int callDriver(int fd, unsigned long request, void *argument) override;
  void closing(int fd) override { clients.erase(fd); }

  const FakeChip &chipOf(int fd) const { return *chips.at(nodeOf(fd)); }
  Client &client(int fd);
  Channel &channel(int fd, uint64_t id);
  void getParam(int fd, Block &call) const;
  void callObject(int fd, Block &call, size_t bytes);
  int newBuffer(int fd, Block &call);
  void bind(int fd, Block &call);
  int execute(int fd, Block &call);

  std::vector<const FakeChip *> chips;
  std::map<int, Client> clients;
};

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKENOUVEAU_H
