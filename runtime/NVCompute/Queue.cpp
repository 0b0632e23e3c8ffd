//===- Queue.cpp - Submitting commands and waiting for them ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/Queue.h"

#include "coral/Support/Text.h"

#include <atomic>
#include <cstring>

namespace coral::runtime::nvidia {

/// The first semaphore holds the last finished serial, and the second the last
/// finished step. The others hold a value and a timestamp.
constexpr uint64_t semaphoreBytes = 16;
constexpr uint64_t fenceOffset = 0, progressOffset = semaphoreBytes;
constexpr uint64_t stampOffset(uint64_t index) {
  return (2 + index) * semaphoreBytes;
}

Queue::Queue(Connection &connection, Memory pushbuffer, Memory semaphores,
             std::chrono::milliseconds timeout)
    : connection(connection), pushbuffer(std::move(pushbuffer)),
      semaphores(std::move(semaphores)),
      // Capped so that it cannot overflow as nanoseconds.
      timeout(
          std::min<std::chrono::milliseconds>(timeout, std::chrono::years(1))) {
  this->semaphores.at<uint64_t>(fenceOffset) = 0;
}

Failure Queue::lose(Failure failure) {
  // Stop the GPU before any memory that it uses is freed.
  connection.stop();
  loss = std::move(failure);
  return *loss;
}

Signal Queue::nextFence() const {
  return {semaphores.address + fenceOffset, submitted + 1};
}

Signal Queue::progress(uint64_t step) const {
  return {semaphores.address + progressOffset, step};
}

Result<Queue::Serial> Queue::push(const Commands &commands) {
  if (loss)
    return *loss;
  semaphores.at<uint64_t>(progressOffset) = 0;
  std::span<const uint32_t> words = commands.words();
  if (pushedBytes + words.size_bytes() > pushbuffer.bytes) {
    // Overwrite no words that the GPU may still read.
    CORAL_TRY(wait(submitted));
    pushedBytes = 0;
  }
  std::memcpy(pushbuffer.host + pushedBytes, words.data(), words.size_bytes());
  if (Status pushed =
          connection.push(pushbuffer.address + pushedBytes, words.size());
      !pushed)
    return lose(pushed.failure());
  pushedBytes += words.size_bytes();
  return ++submitted;
}

Status Queue::waitForSemaphore(uint64_t offset, uint64_t value) {
  if (loss)
    return *loss;
  System &system = connection.system();
  System::Duration start = system.now();
  Status alive;
  auto hasEnded = [&] {
    return semaphores.at<uint64_t>(offset) >= value ||
           !(alive = connection.checkAlive(system.now() - start));
  };
  bool ended = false;
  for (uint64_t step = 0; !(ended = system.waitUntil(timeout, hasEnded));) {
    uint64_t reached = semaphores.at<uint64_t>(progressOffset);
    if (reached <= std::exchange(step, reached))
      break;
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  // A kernel driver that takes a channel down may release its semaphores.
  if (alive)
    alive = connection.checkAlive({});
  if (!alive)
    return lose(alive.failure());
  if (!ended)
    return lose(deviceFailure(
        concat("the GPU did not finish within ", timeout.count(),
               " ms; if the kernel needs longer, raise --timeout")));
  return {};
}

Result<Queue::Serial> Queue::submit(Commands commands) {
  commands.signal(nextFence());
  return push(commands);
}

Result<Queue::Serial> Queue::submitCopy(uint64_t to, uint64_t from,
                                        uint64_t bytes) {
  Commands commands;
  commands.copyAndCount(to, from, bytes, nextFence());
  return push(commands);
}

Status Queue::wait(Serial serial) {
  return waitForSemaphore(fenceOffset, serial);
}

Status Queue::submitFencedAndWait(const Commands &commands) {
  Result<Serial> serial = push(commands);
  CORAL_TRY(serial);
  return wait(*serial);
}

Status Queue::submitAndWait(Commands commands) {
  commands.signal(nextFence());
  return submitFencedAndWait(commands);
}

Result<std::vector<double>> Queue::time(const Commands &launch,
                                        unsigned count) {
  constexpr size_t mostPerSubmission = 1024;
  std::vector<double> times;
  while (times.size() < count) {
    size_t launches = std::min(count - times.size(), mostPerSubmission);
    Commands commands;
    commands.invalidateConstants();
    for (size_t i = 0; i <= launches; ++i) {
      semaphores.at<uint64_t>(stampOffset(i)) = 0;
      if (i > 0)
        commands.append(launch);
      commands.signal({semaphores.address + stampOffset(i), 1},
                      /*stamped=*/true);
    }
    Result<Serial> serial = submit(std::move(commands));
    CORAL_TRY(serial);
    // Each launch has the time limit to itself.
    for (size_t i = 1; i <= launches; ++i)
      CORAL_TRY(waitForSemaphore(stampOffset(i), 1));
    CORAL_TRY(wait(*serial));

    auto nanoseconds = [&](size_t i) -> uint64_t {
      return semaphores.at<uint64_t>(stampOffset(i) + sizeof(uint64_t));
    };
    for (size_t i = 1; i <= launches; ++i)
      times.push_back(double(nanoseconds(i) - nanoseconds(i - 1)) / 1e6);
  }
  return times;
}

} // namespace coral::runtime::nvidia
