//===- OutsideEmulator.cpp - Hands a launch to an emulator of AMD's chips -===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeAMDGPU.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace coral::test {

/// Sends the launch and all memory, and receives '=' and that memory, or '!'
/// and a reason. The emulator has stacks of its own.
void emulateOutside(const char *socketPath, const RadeonDispatch &launch,
                    RadeonPages &pages) {
  sockaddr_un address{AF_UNIX};
  std::strncpy(address.sun_path, socketPath, sizeof address.sun_path - 1);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  require(connect(fd, reinterpret_cast<sockaddr *>(&address), sizeof address) ==
              0,
          "the emulator is listening");
  auto put = [&](const void *from, size_t bytes) {
    require(send(fd, from, bytes, MSG_NOSIGNAL) == ssize_t(bytes),
            "the emulator takes the launch");
  };
  auto get = [&](void *to, size_t bytes) {
    return recv(fd, to, bytes, MSG_WAITALL) == ssize_t(bytes);
  };

  auto ranges = pages.ranges;
  ranges.erase(launch.scratch);
  std::vector<uint64_t> words{launch.generation, launch.waveSize,
                              launch.entry,      launch.rsrc2,
                              launch.ldsBytes,   launch.stackBytes};
  words.insert(words.end(), launch.groups.begin(), launch.groups.end());
  words.insert(words.end(), launch.block.begin(), launch.block.end());
  words.insert(words.end(), launch.userData.begin(), launch.userData.end());
  words.push_back(ranges.size());
  put(words.data(), sizeof(uint64_t) * words.size());
  for (const auto &[start, range] : ranges) {
    uint64_t place[] = {start, range.bytes};
    put(place, sizeof place);
    put(range.storage.get(), range.bytes);
  }

  char verdict = 0, reason[400] = {};
  if (!get(&verdict, 1) || verdict != '=') {
    get(reason, sizeof reason - 1);
    std::fprintf(stderr, "the emulator cannot run this: %s\n",
                 verdict ? reason : "it crashed, as it does at a bad address");
    std::_Exit(EXIT_FAILURE);
  }
  for (const auto &[start, range] : ranges)
    require(get(range.storage.get(), range.bytes), "the memory comes back");
  close(fd);
}

} // namespace coral::test
