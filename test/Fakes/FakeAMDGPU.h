//===- FakeAMDGPU.h - A strict stand-in for the amdgpu driver -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_TEST_FAKES_FAKEAMDGPU_H
#define CORAL_TEST_FAKES_FAKEAMDGPU_H

#include "FakeDRM.h"
#include "FakeRadeon.h"

namespace coral::test {

/// Checks every call, and ends the process at the first that breaks a rule. A
/// job runs only when it is waited for, so touching its memory early shows.
class FakeAMDGPU : public FakeDRM {
public:
  uint64_t videoBytes = uint64_t(24) << 30;
  /// Jobs on the compute ring never finish, and end in a reset after 10 s.
  bool hangs = false;
  /// Stands for the code of each launch.
  FakeRadeon::Execute execute;
  unsigned submissions = 0;

  /// The version of a target's graphics core.
  static uint32_t coreOf(std::string_view target);

  /// `minor` is of the interface's version.
  void addCard(uint32_t core, int minor = 57);

  /// With the contexts and the ranges that are mapped.
  size_t countResources() const;

private:
  struct Job {
    uint32_t engine;
    uint64_t address, bytes;
  };

  /// What belongs to one descriptor.
  struct Client {
    RadeonPages pages;
    bool hasContext = false, isLost = false, hasHung = false;
    std::optional<Job> job;
    uint64_t fence = 0;
  };

  struct Card {
    uint32_t core;
    int minor;
  };

  static constexpr uint32_t contextId = 7, engines = 4;

  int callDriver(int fd, unsigned long request, void *argument) override;
  void closing(int fd) override { clients.erase(fd); }

  Client &client(int fd);
  void answer(int fd, Block &call);
  int create(int fd, Block &call);
  void bind(int fd, Block &call);
  void callContext(int fd, Block &call);
  int submit(int fd, Block &call);
  int wait(int fd, Block &call);

  std::vector<Card> cards;
  std::map<int, Client> clients;
};

/// Has the emulator that listens at a socket run a launch. It is not part of
/// Coral: see utils/amd_emulator.py.
void emulateOutside(const char *socketPath, const RadeonDispatch &launch,
                    RadeonPages &pages);

} // namespace coral::test

#endif // CORAL_TEST_FAKES_FAKEAMDGPU_H
