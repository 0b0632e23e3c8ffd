//===- Staging.cpp - Copies between the host and video memory -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVIDIA/Staging.h"

#include <cstring>

namespace coral::runtime::nvidia {

constexpr uint64_t chunkBytes = 2 << 20;

static uint64_t slotOffset(uint64_t index) { return index % 2 * chunkBytes; }

static uint64_t countChunks(uint64_t bytes) {
  return (bytes + chunkBytes - 1) / chunkBytes;
}

template <typename T>
static std::span<T> chunkOf(std::span<T> whole, uint64_t index) {
  std::span<T> rest = whole.subspan(index * chunkBytes);
  return rest.first(std::min(rest.size(), chunkBytes));
}

Status Staging::prepare() {
  if (slots.host)
    return {};
  Result<Memory> memory = space.allocate(2 * chunkBytes, Place::System);
  CORAL_TRY(memory);
  slots = std::move(*memory);
  return {};
}

Status Staging::start(uint64_t index, uint64_t to, uint64_t from,
                      uint64_t bytes) {
  Commands commands;
  commands.copy(to, from, bytes);
  Result<Channel::Serial> serial = channel.submit(std::move(commands));
  CORAL_TRY(serial);
  lastUse[index % 2] = *serial;
  return {};
}

Status Staging::finish(uint64_t index) {
  return channel.wait(lastUse[index % 2]);
}

Status Staging::upload(uint64_t to, std::span<const uint8_t> from) {
  CORAL_TRY(prepare());
  uint64_t chunks = countChunks(from.size());
  for (uint64_t i = 0; i < chunks; ++i) {
    std::span<const uint8_t> chunk = chunkOf(from, i);
    CORAL_TRY(finish(i));
    std::memcpy(slots.host + slotOffset(i), chunk.data(), chunk.size());
    CORAL_TRY(start(i, to + i * chunkBytes, slots.address + slotOffset(i),
                    chunk.size()));
  }
  return finish(chunks - 1);
}

Status Staging::download(std::span<uint8_t> to, uint64_t from) {
  CORAL_TRY(prepare());
  uint64_t chunks = countChunks(to.size());
  auto fetch = [&](uint64_t i) {
    return start(i, slots.address + slotOffset(i), from + i * chunkBytes,
                 chunkOf(to, i).size());
  };
  CORAL_TRY(fetch(0));
  for (uint64_t i = 0; i < chunks; ++i) {
    if (i + 1 < chunks)
      CORAL_TRY(fetch(i + 1));
    CORAL_TRY(finish(i));
    std::span<uint8_t> chunk = chunkOf(to, i);
    std::memcpy(chunk.data(), slots.host + slotOffset(i), chunk.size());
  }
  return {};
}

} // namespace coral::runtime::nvidia
