//===- FakeChannel.cpp - Executes a command stream ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeChannel.h"

#include "coral/Support/Text.h"

namespace coral::test {

constexpr uint32_t host = 0, compute = 1, copier = 4;

static std::span<uint8_t> resolve(const emu::AddressSpace &memory,
                                  uint64_t address, uint64_t bytes) {
  std::optional<emu::Region> region = memory.find(address);
  require(region && address + bytes <= region->address + region->size,
          concat(bytes, " bytes at ", toHex(address), " are mapped"));
  return {region->host + (address - region->address), bytes};
}

template <typename T>
static T load(const uint8_t *from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

void FakeChannel::ringDoorbell() {
  put = load<uint32_t>(userd + 0x8c);
  require(put < entries, "GPPut is inside the ring");
}

uint32_t FakeChannel::state(uint32_t subchannel, uint32_t method) const {
  auto found = registers.find({subchannel, method});
  require(found != registers.end(),
          concat("method ", toHex(method), " was sent"));
  return found->second;
}

uint64_t FakeChannel::highFirst(uint32_t subchannel, uint32_t method) const {
  return uint64_t(state(subchannel, method)) << 32 |
         state(subchannel, method + 4);
}

void FakeChannel::step(const World &world, bool launchesHang) {
  if (dead || hung || get == put)
    return;
  willHang = launchesHang;
  cachesAreClean = false;
  Block entry(resolve(world.memory, ring + 8 * get, 8).data(), 8, "ring entry");
  get = (get + 1) % entries;
  entry.expectBits(41, 41, 1);
  std::span<uint8_t> words =
      resolve(world.memory, entry.bits(39, 2) << 2, 4 * entry.bits(62, 42));
  while (!words.empty() && !dead && !hung) {
    Block header(words.data(), 4, "method header");
    header.expectBits(31, 29, 1);
    uint32_t count = header.bits(28, 16), subchannel = header.bits(15, 13);
    uint32_t method = 4 * header.bits(11, 0);
    require(4 * (count + 1) <= words.size(),
            "a method's data is in its ring entry");
    for (uint32_t i = 0; i < count; ++i, method += 4) {
      registers[{subchannel, method}] = load<uint32_t>(&words[4 + 4 * i]);
      execute(world, subchannel, method);
    }
    words = words.subspan(4 * (count + 1));
  }
}

void FakeChannel::execute(const World &world, uint32_t subchannel,
                          uint32_t method) {
  if (subchannel != host)
    require(state(subchannel, 0) == (subchannel == compute ? 0xcbc0 : 0xc8b5),
            "the subchannel is bound to its engine");
  switch (subchannel << 16 | method) {
  case host << 16 | 0x6c:
    return releaseSemaphore(world);
  case copier << 16 | 0x300:
    return copy(world);
  case compute << 16 | 0x1698:
    cachesAreClean = state(compute, method) == 0x1011;
    return;
  case compute << 16 | 0x2c0: {
    require(state(compute, method) == 9, "a launch is PREFETCH_SCHEDULE");
    require(cachesAreClean,
            "caches are invalidated before new code and constants are used");
    require(!std::exchange(launchInFlight, true), "launches do not overlap");
    hung = willHang;
    uint64_t next = uint64_t(state(compute, 0x2b4)) << 8;
    for (bool chained = false; next && !dead && !hung; chained = true)
      next = launch(world, next, chained);
    return;
  }
  }
  constexpr std::pair<uint32_t, uint32_t> setters[] = {
      {host, 0x5c},     {host, 0x60},     {host, 0x64},     {host, 0x68},
      {compute, 0},     {compute, 0x2a0}, {compute, 0x2a4}, {compute, 0x2b4},
      {compute, 0x2e4}, {compute, 0x2e8}, {compute, 0x2ec}, {compute, 0x790},
      {compute, 0x794}, {compute, 0x7b0}, {compute, 0x7b4}, {copier, 0},
      {copier, 0x400},  {copier, 0x404},  {copier, 0x408},  {copier, 0x40c},
      {copier, 0x418}};
  require(std::ranges::count(setters, std::pair(subchannel, method)),
          concat("method ", toHex(method), " is known"));
}

void FakeChannel::releaseSemaphore(const World &world) {
  constexpr uint32_t timestamp = 1 << 25;
  uint32_t operation = state(host, 0x6c);
  require((operation & ~timestamp) == 0x1100001,
          "a release waits for idle, and has 64 bits");
  launchInFlight = false;
  uint64_t address = uint64_t(state(host, 0x60)) << 32 | state(host, 0x5c);
  uint64_t words[] = {uint64_t(state(host, 0x68)) << 32 | state(host, 0x64),
                      uint64_t(world.clock.count())};
  uint64_t bytes = operation & timestamp ? 16 : 8;
  require(address % bytes == 0 && address >> 40 == 0,
          "a semaphore is aligned and below 2^40");
  std::memcpy(resolve(world.memory, address, bytes).data(), words, bytes);
}

void FakeChannel::copy(const World &world) {
  require(!launchInFlight, "a copy waits for the launch before it");
  uint32_t bytes = state(copier, 0x418);
  require(state(copier, 0x300) == 0x186 && bytes > 0,
          "a copy is linear, flushed and not empty");
  std::ranges::copy(
      resolve(world.memory, highFirst(copier, 0x400), bytes),
      resolve(world.memory, highFirst(copier, 0x408), bytes).begin());
}

void FakeChannel::checkLocalMemory(const World &world,
                                   uint32_t bytesPerThread) {
  uint64_t perTPC = highFirst(compute, 0x2e4);
  require(bytesPerThread >= 0x240 && bytesPerThread % 16 == 0 &&
              perTPC % 0x8000 == 0 &&
              perTPC >= uint64_t(bytesPerThread) * 32 * 64 * 2 &&
              state(compute, 0x2ec) == 0xff,
          "local memory holds every resident thread");
  resolve(world.memory, highFirst(compute, 0x790), perTPC * 8 * 9);
}

static uint32_t sharedKiB(uint64_t code) {
  constexpr uint32_t configs[] = {8, 16, 32, 64, 100, 132, 164, 196, 228};
  uint32_t kib = 4 * (code - 1);
  require(std::ranges::count(configs, kib), "the shared configuration exists");
  return kib;
}

/// From the entry point to the end of its mapping.
static binary::Bytes findCode(const emu::AddressSpace &memory, Block &qmd) {
  uint64_t address = qmd.bits(1272, 1216);
  require(address % 128 == 0, "code is aligned");
  qmd.expectBits(1392, 1344, address >> 8);
  resolve(memory, address, 256 * qmd.bits(1401, 1393) + 4096);
  emu::Region region = *memory.find(address);
  return resolve(memory, address, region.address + region.size - address);
}

uint64_t FakeChannel::launch(const World &world, uint64_t address,
                             bool wasChained) {
  Block qmd(resolve(world.memory, address, 384).data(), 384, "QMD");
  qmd.expectBits(21, 16, 0x3f);
  qmd.expectBits(25, 23, 2);
  qmd.expectBits(583, 580, 4);
  qmd.expectBits(543, 536, 0x90);
  qmd.expectBits(569, 568, 3);
  qmd.expectBits(605, 602, 0xf);
  qmd.expectBits(1137, 1136, 1);
  qmd.expectBits(619, 614, 58);
  qmd.expectBits(419, 416, 0b1001);
  auto field = [&](unsigned high, unsigned low) {
    return uint32_t(qmd.bits(high, low));
  };

  emu::Launch grid{.name = "kernel", .code = findCode(world.memory, qmd)};
  for (unsigned i = 0; i < 8; ++i)
    if (field(416 + 4 * i, 416 + 4 * i))
      grid.banks[i] =
          resolve(world.memory, qmd.bits(1586 + 64 * i, 1536 + 64 * i) << 6,
                  field(1599 + 64 * i, 1587 + 64 * i) << 4);
  grid.grid = {field(1055, 1024), field(1071, 1056), field(1103, 1088)};
  grid.block = {field(1167, 1152), field(1183, 1168), field(1199, 1184)};
  grid.registers = field(1208, 1200);
  grid.barriers = field(1215, 1211);
  grid.sharedBytes = field(601, 584);
  checkLocalMemory(world, field(567, 544));
  grid.stackBytes = field(567, 544) - 0x240;

  const uint8_t *bank = grid.banks[0].data();
  require(load<emu::Dim3>(bank) == grid.block &&
              load<emu::Dim3>(bank + 0xc) == grid.grid &&
              load<uint64_t>(bank + 0x18) == highFirst(compute, 0x2a0) &&
              load<uint64_t>(bank + 0x20) == highFirst(compute, 0x7b0) &&
              load<uint32_t>(bank + 0x28) == 0xfffdc0,
          "bank 0 agrees with the QMD and the windows");
  SeenLaunch seen{grid.sharedBytes, sharedKiB(field(613, 608)),
                  sharedKiB(field(625, 620)), wasChained};
  require(seen.sharedBytes % 128 == 0 &&
              seen.sharedBytes <= 1024 * seen.leastSharedKiB &&
              seen.leastSharedKiB <= seen.targetSharedKiB,
          "the least shared configuration holds a block");
  world.launches.push_back(seen);
  world.clock += launchTime;

  if (Result<emu::Statistics> outcome =
          emu::run(*isa::findChip(90), grid, world.memory);
      !outcome) {
    std::fprintf(stderr, "fake GPU: %s\n", outcome.failure().message.c_str());
    Block error(notifier, 16, "the error notifier starts clear");
    error.put32(8, 31);
    error.put32(12, 0xffff0001);
    dead = true;
  }
  uint64_t successor = qmd.bits(479, 448) << 8;
  qmd.expectBits(372, 368, successor ? 0b10011 : 0);
  return successor;
}

} // namespace coral::test
