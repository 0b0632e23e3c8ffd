//===- MemoryModel.cpp - What one access of a warp costs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/ISA/MemoryModel.h"

#include <algorithm>
#include <bit>

namespace coral::isa {

constexpr unsigned numBanks = 32, wordBytes = 4;

static bool takesPart(const WarpAccess &access, unsigned lane) {
  return access.lanes >> lane & 1;
}

/// Sorts the addresses of `count` lanes into `sorted`, and gives those.
static std::span<uint64_t> sortLanes(const WarpAccess &access, unsigned first,
                                     unsigned count,
                                     std::array<uint64_t, warpSize> &sorted) {
  size_t size = 0;
  for (unsigned lane = first; lane < first + count; ++lane)
    if (takesPart(access, lane))
      sorted[size++] = access.addresses[lane];
  std::sort(sorted.begin(), sorted.begin() + size);
  return {sorted.data(), size};
}

AccessCost countSectors(const WarpAccess &access) {
  std::array<uint64_t, warpSize> storage;
  uint64_t sectors = 0, bytes = 0, nextSector = 0, nextByte = 0;
  for (uint64_t address : sortLanes(access, 0, warpSize, storage)) {
    uint64_t end = address + access.bytes,
             endSector = (end + sectorBytes - 1) / sectorBytes;
    bytes += end - std::max(address, nextByte);
    sectors += endSector - std::max(address / sectorBytes, nextSector);
    nextByte = end;
    nextSector = endSector;
  }
  return {sectors, (bytes + sectorBytes - 1) / sectorBytes};
}

/// Whether each lane has the address of the lane whose number differs in `bit`.
static bool agreesInPairs(const WarpAccess &access, unsigned bit) {
  for (unsigned lane = 0; lane < warpSize; ++lane)
    if (takesPart(access, lane) && takesPart(access, lane ^ bit) &&
        access.addresses[lane] != access.addresses[lane ^ bit])
      return false;
  return true;
}

AccessCost countWavefronts(const WarpAccess &access, SameWord sameWord) {
  // A pass carries 128 bytes, so a wide access takes a part of the warp at a
  // time, and only lanes of one part can conflict.
  unsigned words = std::bit_ceil((access.bytes + wordBytes - 1) / wordBytes),
           together = warpSize / words;
  if (words > 1 && sameWord == SameWord::Load &&
      (agreesInPairs(access, 1) || agreesInPairs(access, 2)))
    together *= 2;

  AccessCost cost;
  for (unsigned first = 0; first < warpSize; first += together) {
    std::array<uint64_t, warpSize> storage;
    std::array<uint8_t, numBanks> depths{};
    std::optional<uint64_t> last;
    for (uint64_t address : sortLanes(access, first, together, storage)) {
      uint64_t word = address / wordBytes;
      if (std::exchange(last, word) != word || sameWord == SameWord::Atomic)
        for (unsigned part = 0; part < words; ++part)
          ++depths[(word + part) % numBanks];
    }
    cost += {std::ranges::max(depths), last.has_value()};
  }
  return cost;
}

} // namespace coral::isa
