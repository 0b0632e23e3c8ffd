//===- FakeEngine.cpp - Decodes and runs NVIDIA's command stream ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FakeEngine.h"

#include "coral/Support/Text.h"

namespace coral::test {

constexpr uint32_t host = 0, compute = 1, copier = 4;

std::span<uint8_t> FakeEngine::World::resolve(uint64_t address,
                                              uint64_t bytes) const {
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

uint32_t FakeEngine::state(uint32_t subchannel, uint32_t method) const {
  auto found = registers.find({subchannel, method});
  require(found != registers.end(),
          concat("method ", toHex(method), " was sent"));
  return found->second;
}

uint64_t FakeEngine::highFirst(uint32_t subchannel, uint32_t method) const {
  return uint64_t(state(subchannel, method)) << 32 |
         state(subchannel, method + 4);
}

void FakeEngine::run(const World &world, uint64_t address, uint64_t bytes) {
  std::span<uint8_t> words = world.resolve(address, bytes);
  while (!words.empty() && !dead && !hung) {
    Block header(words.data(), 4, "method header");
    header.expectBits(31, 29, 1);
    uint32_t count = header.bits(28, 16), subchannel = header.bits(15, 13);
    uint32_t method = 4 * header.bits(11, 0);
    require(4 * (count + 1) <= words.size(), "a method's data is in its push");
    for (uint32_t i = 0; i < count; ++i, method += 4) {
      registers[{subchannel, method}] = load<uint32_t>(&words[4 + 4 * i]);
      execute(world, subchannel, method);
    }
    words = words.subspan(4 * (count + 1));
  }
}

void FakeEngine::execute(const World &world, uint32_t subchannel,
                         uint32_t method) {
  if (subchannel != host)
    require(state(subchannel, 0) ==
                (subchannel == compute ? chip.computeClass : chip.copyClass),
            "the subchannel is bound to its engine");
  switch (subchannel << 16 | method) {
  case host << 16 | 0x6c:
    return releaseSemaphore(world);
  case copier << 16 | 0x300:
    return copy(world);
  case compute << 16 | 0x1698:
    require((state(compute, method) & ~0x1011U) == 0, "the caches are known");
    if (state(compute, method) & 1)
      instructions.clear();
    if (state(compute, method) & 0x1000)
      constants.clear();
    return;
  case compute << 16 | 0x2bc:
    require(chip.sm < 80 && state(compute, method) == 3,
            "up to Turing, a launch invalidates and schedules");
    return launchChain(world);
  case compute << 16 | 0x2c0:
    require(chip.sm >= 80 && state(compute, method) == 9,
            "from Ampere, a launch is PREFETCH_SCHEDULE");
    return launchChain(world);
  }
  constexpr std::pair<uint32_t, uint32_t> setters[] = {
      {host, 0x5c},     {host, 0x60},     {host, 0x64},     {host, 0x68},
      {compute, 0},     {compute, 0x2a0}, {compute, 0x2a4}, {compute, 0x2b4},
      {compute, 0x2e4}, {compute, 0x2e8}, {compute, 0x2ec}, {compute, 0x790},
      {compute, 0x794}, {compute, 0x7b0}, {compute, 0x7b4}, {copier, 0},
      {copier, 0x400},  {copier, 0x404},  {copier, 0x408},  {copier, 0x40c},
      {copier, 0x418},  {copier, 0x240},  {copier, 0x244},  {copier, 0x248}};
  require(std::ranges::count(setters, std::pair(subchannel, method)),
          concat("method ", toHex(method), " is known"));
}

void FakeEngine::releaseSemaphore(const World &world) {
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
  std::memcpy(world.resolve(address, bytes).data(), words, bytes);
}

void FakeEngine::copy(const World &world) {
  require(!launchInFlight, "a copy waits for the launch before it");
  constexpr uint32_t releasesOneWord = 8;
  uint32_t bytes = state(copier, 0x418), flags = state(copier, 0x300);
  require((flags & ~releasesOneWord) == 0x186 && bytes > 0,
          "a copy is linear, flushed and not empty");
  std::ranges::copy(world.resolve(highFirst(copier, 0x400), bytes),
                    world.resolve(highFirst(copier, 0x408), bytes).begin());
  if (flags & releasesOneWord) {
    uint64_t address = highFirst(copier, 0x240);
    uint32_t value = state(copier, 0x248);
    require(address % 4 == 0, "a semaphore is aligned");
    std::memcpy(world.resolve(address, 4).data(), &value, 4);
  }
}

void FakeEngine::checkLocalMemory(const World &world,
                                  uint32_t bytesPerThread) const {
  uint64_t perTPC = highFirst(compute, 0x2e4);
  require(bytesPerThread >= 0x240 && bytesPerThread % 16 == 0 &&
              perTPC % 0x8000 == 0 &&
              perTPC >= uint64_t(bytesPerThread) * 32 * chip.warpsPerSM * 2 &&
              state(compute, 0x2ec) == 0xff,
          "local memory holds every resident thread");
  world.resolve(highFirst(compute, 0x790), perTPC * FakeChip::enabledTPCs);
}

static uint32_t sharedKiB(const FakeChip &chip, uint64_t code) {
  constexpr uint32_t configs[] = {32, 64, 100, 132, 164, 196, 228};
  uint32_t kib = 4 * (code - 1);
  require(kib == chip.mostSharedKiB ||
              (kib < chip.mostSharedKiB && std::ranges::count(configs, kib)),
          "the shared configuration exists");
  return kib;
}

/// Reading `bytes` through a cache must not give what was there before.
template <typename Cache>
static void readThrough(Cache &cache, uint64_t address, binary::Bytes bytes) {
  std::vector<uint8_t> &held = cache[address];
  size_t common = std::min(held.size(), bytes.size());
  require(std::equal(held.begin(), held.begin() + common, bytes.begin()),
          "caches are invalidated before new code and constants are used");
  held.assign(bytes.begin(), bytes.end());
}

void FakeEngine::checkLaunchBank(const emu::Launch &grid) const {
  const uint8_t *bank = grid.banks[0].data();
  bool isBlackwell = chip.sm >= 100;
  auto at = [&](size_t before, size_t since) {
    return bank + (isBlackwell ? since : before);
  };
  require(load<emu::Dim3>(at(0, 0x360)) == grid.block &&
              load<emu::Dim3>(at(0xc, 0x370)) == grid.grid &&
              load<uint64_t>(at(0x18, 0x2f0)) == highFirst(compute, 0x2a0) &&
              load<uint64_t>(at(0x20, 0x2f8)) == highFirst(compute, 0x7b0) &&
              load<uint32_t>(at(0x28, 0x37c)) == 0xfffdc0,
          "bank 0 agrees with the QMD and the windows");
}

void FakeEngine::launch(const World &world, const FakeQMD &qmd,
                        bool wasChained) {
  require(qmd.program % 128 == 0, "code is aligned");
  world.resolve(qmd.program, qmd.prefetchBytes + 4096);
  emu::Region image = *world.memory.find(qmd.program);
  // The system's KiB comes before the variables from sm_90, and on sm_8x after.
  require(chip.sm < 80 || qmd.sharedBytes >= 1024,
          "shared memory includes the system's part");
  uint32_t hidden = chip.sm / 10 == 8 ? 1024 : 0;
  emu::Launch grid{.name = "kernel",
                   .code = world.resolve(
                       qmd.program, image.address + image.size - qmd.program),
                   .grid = qmd.grid,
                   .block = qmd.block,
                   .registers = qmd.registers,
                   .barriers = qmd.barriers,
                   .sharedBytes = qmd.sharedBytes - hidden,
                   .stackBytes = qmd.localBytes - 0x240};
  readThrough(instructions, qmd.program, grid.code.first(256));
  for (unsigned i = 0; i < qmd.banks.size(); ++i) {
    const FakeQMD::Bank &bank = qmd.banks[i];
    if (!bank.isValid)
      continue;
    require(bank.address % 256 == 0, "a constant bank is aligned");
    grid.banks[i] = world.resolve(bank.address, bank.bytes);
    if (bank.isInvalidated)
      constants.erase(bank.address);
    readThrough(constants, bank.address, grid.banks[i]);
  }
  checkLocalMemory(world, qmd.localBytes);
  checkLaunchBank(grid);

  SeenLaunch seen{qmd.sharedBytes, sharedKiB(chip, qmd.leastConfig),
                  sharedKiB(chip, qmd.targetConfig), wasChained};
  require(seen.sharedBytes % (chip.sm < 80 ? 256 : 128) == 0 &&
              seen.sharedBytes <= 1024 * seen.leastSharedKiB &&
              seen.leastSharedKiB <= seen.targetSharedKiB &&
              sharedKiB(chip, qmd.greatestConfig) == chip.mostSharedKiB,
          "the least shared configuration holds a block");
  world.launches.push_back(seen);
  world.clock += launchTime;

  if (Result<emu::Statistics> outcome =
          emu::run(*isa::findChip(chip.sm), grid, world.memory);
      !outcome) {
    std::fprintf(stderr, "fake GPU: %s\n", outcome.failure().message.c_str());
    dead = true;
  }
}

void FakeEngine::launchChain(const World &world) {
  require(!std::exchange(launchInFlight, true), "launches do not overlap");
  hung = world.launchesHang;
  uint64_t next = uint64_t(state(compute, 0x2b4)) << 8;
  for (bool chained = false; next && !dead && !hung; chained = true) {
    FakeQMD qmd =
        FakeQMD::read(chip, world.resolve(next, FakeQMD::bytesOn(chip)).data());
    require(qmd.membar == 1 || (qmd.membar == 3 && qmd.successor),
            "a launch's writes reach its successor, or else the whole system");
    launch(world, qmd, chained);
    next = qmd.successor;
    if (auto [address, value] = qmd.release; address && !dead) {
      require(address % 8 == 0, "a semaphore is aligned");
      std::memcpy(world.resolve(address, 8).data(), &value, 8);
      launchInFlight = next != 0;
    }
  }
}

} // namespace coral::test
