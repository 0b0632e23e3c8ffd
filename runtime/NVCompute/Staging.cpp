//===- Staging.cpp - Copies between the host and video memory -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NVCompute/Staging.h"

#include <atomic>
#include <bit>
#include <cstring>

namespace coral::runtime::nvidia {

namespace {

/// How a copy is cut. Nothing overlaps with its first chunk or its last, so a
/// short copy has short chunks, though none so short that submitting it costs
/// as much as moving it.
struct Chunks {
  explicit Chunks(uint64_t total)
      : bytes(std::clamp<uint64_t>(std::bit_floor(total / 8), 128 << 10,
                                   8 << 20)),
        count((total + bytes - 1) / bytes) {}

  template <typename T>
  std::span<T> of(std::span<T> whole, uint64_t index) const {
    std::span<T> rest = whole.subspan(index * bytes);
    return rest.first(std::min(rest.size(), bytes));
  }

  uint64_t bytes, count;
};

} // namespace

void Staging::bypassFor(Memory &pinned) {
  auto entry = pinnedMemory.emplace(uintptr_t(pinned.host), &pinned).first;
  pinned.cleanup.add([this, entry] { pinnedMemory.erase(entry); });
}

std::optional<uint64_t>
Staging::findPinned(std::span<const uint8_t> range) const {
  auto after = pinnedMemory.upper_bound(uintptr_t(range.data()));
  if (after == pinnedMemory.begin())
    return std::nullopt;
  auto [start, memory] = *std::prev(after);
  uint64_t offset = uintptr_t(range.data()) - start;
  if (offset + range.size() > memory->bytes)
    return std::nullopt;
  return memory->address + offset;
}

Status Staging::copyDirectly(uint64_t to, uint64_t from, uint64_t bytes) {
  Result<Queue::Serial> serial = queue.submitCopy(to, from, bytes);
  CORAL_TRY(serial);
  return queue.wait(*serial);
}

uint64_t Staging::slotOffset(uint64_t index) const {
  return index % 2 * (slots.bytes / 2);
}

/// One core moves a fraction of what the link carries.
void Staging::copyOnHost(uint8_t *to, const uint8_t *from, uint64_t bytes) {
  constexpr uint64_t bytesPerHelper = 512 << 10, pieceBytes = 128 << 10;
  unsigned helpers =
      std::min<uint64_t>({bytes / bytesPerHelper, threads.capacity() - 1, 3});
  std::atomic<uint64_t> next = 0;
  auto work = [&](unsigned) {
    for (uint64_t at = 0; (at = next.fetch_add(pieceBytes)) < bytes;)
      std::memcpy(to + at, from + at, std::min(bytes - at, pieceBytes));
  };
  if (helpers == 0)
    return work(0);
  threads.start(helpers, work);
  work(0);
  while (!threads.wait(std::chrono::seconds(1))) {
  }
}

Status Staging::prepare(uint64_t slotBytes) {
  if (slots.bytes >= 2 * slotBytes)
    return {};
  Result<Memory> memory = connection.allocate(2 * slotBytes, Place::SystemBulk);
  CORAL_TRY(memory);
  slots = std::move(*memory);
  return {};
}

Status Staging::start(uint64_t index, uint64_t to, uint64_t from,
                      uint64_t bytes) {
  Result<Queue::Serial> serial = queue.submitCopy(to, from, bytes);
  CORAL_TRY(serial);
  lastUse[index % 2] = *serial;
  return {};
}

Status Staging::finish(uint64_t index) {
  return queue.wait(lastUse[index % 2]);
}

Status Staging::upload(uint64_t to, std::span<const uint8_t> from) {
  if (std::optional<uint64_t> pinned = findPinned(from))
    return copyDirectly(to, *pinned, from.size());
  Chunks chunks(from.size());
  CORAL_TRY(prepare(chunks.bytes));
  for (uint64_t i = 0; i < chunks.count; ++i) {
    std::span<const uint8_t> chunk = chunks.of(from, i);
    CORAL_TRY(finish(i));
    copyOnHost(slots.host + slotOffset(i), chunk.data(), chunk.size());
    CORAL_TRY(start(i, to + i * chunks.bytes, slots.address + slotOffset(i),
                    chunk.size()));
  }
  return finish(chunks.count - 1);
}

Status Staging::download(std::span<uint8_t> to, uint64_t from) {
  if (std::optional<uint64_t> pinned = findPinned(to))
    return copyDirectly(*pinned, from, to.size());
  Chunks chunks(to.size());
  CORAL_TRY(prepare(chunks.bytes));
  auto fetch = [&](uint64_t i) {
    return start(i, slots.address + slotOffset(i), from + i * chunks.bytes,
                 chunks.of(to, i).size());
  };
  CORAL_TRY(fetch(0));
  for (uint64_t i = 0; i < chunks.count; ++i) {
    if (i + 1 < chunks.count)
      CORAL_TRY(fetch(i + 1));
    CORAL_TRY(finish(i));
    std::span<uint8_t> chunk = chunks.of(to, i);
    copyOnHost(chunk.data(), slots.host + slotOffset(i), chunk.size());
  }
  return {};
}

} // namespace coral::runtime::nvidia
