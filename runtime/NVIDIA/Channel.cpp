//===- Channel.cpp - A queue of commands to the GPU -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/Channel.h"

#include <atomic>
#include <cstring>

namespace coral::runtime::nvidia {

/// The ring's memory holds its entries, then USERD, in which GPPut says how far
/// the GPU may read.
constexpr uint32_t ringEntries = 1024;
constexpr uint64_t userdOffset = ringEntries * sizeof(uint64_t);
constexpr uint64_t putOffset = userdOffset + 0x8c;

constexpr uint64_t userModeBytes = 0x10000, doorbellOffset = 0x90;

Status Channel::allocateMemory(AddressSpace &space) {
  for (auto [memory, place] :
       {std::pair{&ring, Place::VideoMapped}, {&notifier, Place::System}}) {
    Result<Memory> allocated = space.allocate(1, place);
    CORAL_TRY(allocated);
    *memory = std::move(*allocated);
  }
  std::memset(notifier.host, 0, sizeof(Notification));
  return {};
}

Status Channel::open(const Client &client, const Card &card,
                     const Generation &generation, AddressSpace &space) {
  CORAL_TRY(allocateMemory(space));
  Result<Handle> userMode = client.allocate(
      card.subdevice, {generation.userModeClass, "the doorbell"});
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
  Result<Handle> channel = client.allocate(
      *group, {generation.channelClass, "the channel"}, &params, objects);
  CORAL_TRY(channel);
  CORAL_TRY(client.allocate(*channel,
                            {generation.computeClass, "the compute engine"}));
  CORAL_TRY(
      client.allocate(*channel, {generation.copyClass, "the copy engine"}));

  SubmitTokenControl submitToken;
  CORAL_TRY(client.control(*channel, submitToken));
  token = submitToken.token;
  CORAL_TRY(space.registerChannel(*channel, objects));
  ScheduleControl schedule{.enable = 1};
  return client.control(*group, schedule, client.branch().scheduleBytes);
}

void Channel::push(uint64_t address, uint32_t words) {
  constexpr uint64_t subroutineLevel = uint64_t(1) << 41;
  ring.at<uint64_t>(put * sizeof(uint64_t)) =
      address | subroutineLevel | uint64_t(words) << 42;
  put = (put + 1) % ringEntries;
  // The fences also drain the host's write-combining buffers.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  ring.at<uint32_t>(putOffset) = put;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  *doorbell = token;
}

Status Channel::checkAlive() const {
  const volatile Notification &error = notifier.at<Notification>(0);
  if (error.status == 0 || error.xid == 0)
    return {};
  return deviceFailure("the GPU stopped with " +
                       describeChannelError(error.xid) +
                       "; --device emu finds the instruction at fault");
}

} // namespace coral::runtime::nvidia
