//===- Channel.cpp - A queue of commands to the GPU -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/Channel.h"

#include "coral/Support/Text.h"

#include <atomic>
#include <cstring>

namespace coral::runtime::nvidia {

/// The ring's memory holds its entries, then USERD, in which GPPut says how far
/// the GPU may read.
constexpr uint32_t ringEntries = 1024;
constexpr uint64_t userdOffset = ringEntries * sizeof(uint64_t);
constexpr uint64_t putOffset = userdOffset + 0x8c;

constexpr uint64_t userModeBytes = 0x10000, doorbellOffset = 0x90;

/// The first semaphore holds the last finished serial, and nobody reads the
/// second. The others hold a value and a timestamp.
constexpr uint64_t semaphoreBytes = 16;
constexpr uint64_t fenceOffset = 0, barrierOffset = semaphoreBytes;
constexpr uint64_t stampOffset(uint64_t index) {
  return (2 + index) * semaphoreBytes;
}

Status Channel::allocateMemory(AddressSpace &space) {
  for (auto [memory, place] : {std::pair{&ring, Place::VideoMapped},
                               {&pushbuffer, Place::VideoMapped},
                               {&semaphores, Place::System},
                               {&notifier, Place::System}}) {
    Result<Memory> allocated = space.allocate(1, place);
    CORAL_TRY(allocated);
    *memory = std::move(*allocated);
  }
  semaphores.at<uint64_t>(fenceOffset) = 0;
  std::memset(notifier.host, 0, sizeof(Notification));
  return {};
}

Status Channel::allocateObjects(const Client &client, const Card &card,
                                AddressSpace &space) {
  Result<Handle> userMode = client.allocate(card.subdevice, userModeClass);
  CORAL_TRY(userMode);
  Result<uint8_t *> registers =
      space.mapRegisters(*userMode, userModeBytes, objects);
  CORAL_TRY(registers);
  doorbell = reinterpret_cast<volatile uint32_t *>(*registers + doorbellOffset);

  ChannelGroupParams groupParams{.engine = ChannelGroupParams::graphicsEngine};
  Result<Handle> group =
      client.allocate(card.device, channelGroupClass, &groupParams, objects);
  CORAL_TRY(group);
  ContextShareParams shareParams{space.handle(),
                                 ContextShareParams::asynchronous};
  Result<Handle> share =
      client.allocate(*group, contextShareClass, &shareParams);
  CORAL_TRY(share);
  ChannelParams params{.errorNotifier = notifier.handle,
                       .ringAddress = ring.address,
                       .ringEntries = ringEntries,
                       .contextShare = *share,
                       .userdMemory = {ring.handle},
                       .userdOffset = {userdOffset}};
  Result<Handle> channel =
      client.allocate(*group, channelClass, &params, objects);
  CORAL_TRY(channel);
  CORAL_TRY(client.allocate(*channel, computeClass));
  CORAL_TRY(client.allocate(*channel, copyClass));

  SubmitTokenControl submitToken;
  CORAL_TRY(client.control(*channel, submitToken));
  token = submitToken.token;
  CORAL_TRY(space.registerChannel(*channel, objects));
  ScheduleControl schedule{.enable = 1};
  return client.control(*group, schedule, client.branch().scheduleBytes);
}

Result<std::unique_ptr<Channel>>
Channel::open(const Client &client, const Card &card, AddressSpace &space,
              std::chrono::milliseconds timeout) {
  std::unique_ptr<Channel> channel(new Channel(client.system(), timeout));
  CORAL_TRY(channel->allocateMemory(space));
  CORAL_TRY(channel->allocateObjects(client, card, space));
  return channel;
}

Result<Channel::Serial> Channel::submit(Commands commands) {
  if (loss)
    return *loss;
  Serial serial = submitted + 1;
  commands.signal(semaphores.address + fenceOffset, serial);
  std::span<const uint32_t> words = commands.words();

  // Overwrite neither words nor ring entries that the GPU may still read.
  if (pushedBytes + words.size_bytes() > pushbuffer.bytes) {
    CORAL_TRY(wait(submitted));
    pushedBytes = 0;
  }
  if (serial > ringEntries / 2)
    CORAL_TRY(wait(serial - ringEntries / 2));

  std::memcpy(pushbuffer.host + pushedBytes, words.data(), words.size_bytes());
  constexpr uint64_t subroutineLevel = uint64_t(1) << 41;
  ring.at<uint64_t>(submitted % ringEntries * sizeof(uint64_t)) =
      (pushbuffer.address + pushedBytes) | subroutineLevel |
      uint64_t(words.size()) << 42;
  pushedBytes += words.size_bytes();

  // The fences also drain the host's write-combining buffers.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  ring.at<uint32_t>(putOffset) = serial % ringEntries;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  *doorbell = token;
  return submitted = serial;
}

Failure Channel::lose(std::string message) {
  // Stop the GPU before any memory that it uses is freed.
  objects.run();
  loss = deviceFailure(std::move(message));
  return *loss;
}

Status Channel::waitForSemaphore(uint64_t offset, uint64_t value,
                                 size_t steps) {
  if (loss)
    return *loss;
  const volatile Notification &error = notifier.at<Notification>(0);
  auto hasDied = [&] { return error.status != 0 && error.xid != 0; };
  // Capped so that it cannot overflow as nanoseconds.
  auto limit = std::min<std::chrono::milliseconds>(steps * timeout,
                                                   std::chrono::years(1));
  bool ended = system.waitUntil(limit, [&] {
    return semaphores.at<uint64_t>(offset) >= value || hasDied();
  });
  std::atomic_thread_fence(std::memory_order_acquire);
  if (hasDied())
    return lose("the GPU stopped with " + describeChannelError(error.xid) +
                "; --device emu finds the instruction at fault");
  if (!ended)
    return lose(concat("the GPU did not finish within ", limit.count(),
                       " ms; if the kernel needs longer, raise --timeout"));
  return {};
}

Status Channel::wait(Serial serial, size_t steps) {
  return waitForSemaphore(fenceOffset, serial, steps);
}

Status Channel::submitAndWait(Commands commands, size_t steps) {
  Result<Serial> serial = submit(std::move(commands));
  CORAL_TRY(serial);
  return wait(*serial, steps);
}

void Channel::addBarrier(Commands &commands) const {
  commands.signal(semaphores.address + barrierOffset, 0);
}

Result<std::vector<double>> Channel::time(uint64_t descriptor, unsigned count) {
  constexpr size_t mostPerSubmission = 1024;
  std::vector<double> times;
  while (times.size() < count) {
    size_t launches = std::min(count - times.size(), mostPerSubmission);
    Commands commands;
    commands.invalidateShaderCaches();
    for (size_t i = 0; i <= launches; ++i) {
      semaphores.at<uint64_t>(stampOffset(i)) = 0;
      if (i > 0)
        commands.launch(descriptor);
      commands.signal(semaphores.address + stampOffset(i), 1, /*stamped=*/true);
    }
    Result<Serial> serial = submit(std::move(commands));
    CORAL_TRY(serial);
    // Each launch has the time limit to itself.
    for (size_t i = 1; i <= launches; ++i)
      CORAL_TRY(waitForSemaphore(stampOffset(i), 1, 1));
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
