//===- FakeRadeon.cpp - A strict stand-in for an AMD card's rings ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The numbers are from Mesa's register tables and LLVM's AMDGPUUsage document.
// No card has confirmed them.

#include "FakeRadeon.h"

namespace coral::test {

std::map<uint64_t, RadeonPages::Range>::iterator
RadeonPages::find(uint64_t address, uint64_t bytes) {
  auto range = ranges.upper_bound(address);
  if (range == ranges.begin())
    return ranges.end();
  --range;
  return address - range->first + bytes <= range->second.bytes ? range
                                                               : ranges.end();
}

uint8_t *RadeonPages::reach(uint64_t address, uint64_t bytes) {
  if (auto range = find(address, bytes); range != ranges.end())
    return range->second.storage.get() + (address - range->first);
  fault = address;
  return nullptr;
}

template <typename T>
static T load(const uint8_t *from) {
  require(from, "what the launch reads is mapped");
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

void FakeRadeon::move(uint64_t to, uint64_t from, uint64_t bytes) {
  uint8_t *target = pages.reach(to, bytes), *source = pages.reach(from, bytes);
  require(target && source, "a copy stays within mapped memory");
  std::memcpy(target, source, bytes);
}

void FakeRadeon::runCopy(std::span<uint32_t> words) {
  require(words.size() % 16 == 0, "SDMA commands are padded to 16 words");
  for (; !words.empty() && words[0]; words = words.subspan(7)) {
    require(words.size() >= 7, "an SDMA packet is whole");
    Block packet(words.data(), 28, "SDMA's linear copy");
    packet.expect32(0, 1);
    uint64_t bytes = packet.bits(53, 32) + 1;
    require(bytes <= 0x3fff00, "a copy is within every engine's limit");
    move(packet.get64(20), packet.get64(12), bytes);
  }
  Block padding(words.data(), words.size_bytes(), "SDMA's padding");
}

void FakeRadeon::runCompute(std::span<uint32_t> words) {
  require(words.size() % 8 == 0, "PM4 commands are padded to 8 words");
  while (!words.empty()) {
    if (words[0] == 0xffff1000) {
      words = words.subspan(1);
      continue;
    }
    Block header(words.data(), 4, "a PM4 header");
    header.expectBits(31, 30, 3);
    header.expectBits(1, 1, 1);
    size_t count = header.bits(29, 16) + 1, opcode = header.bits(15, 8);
    require(count < words.size(), "a PM4 packet is whole");
    std::span<uint32_t> rest = words.subspan(1, count);
    words = words.subspan(1 + count);
    require(!isCopying || opcode == 0x50, "the last packet of a copy waits");
    if (opcode == 0x76) {
      setRegisters(rest);
      continue;
    }
    Block body(rest.data(), rest.size_bytes(), "a PM4 packet");
    if (opcode == 0x15 && count == 4) {
      dispatch(body);
    } else if (opcode == 0x46 && count == 1) {
      body.expect32(0, 0x407);
      isRunning = false;
    } else if (opcode == 0x49 && count == 7) {
      release(body);
    } else if (opcode == 0x50 && count == 6) {
      copyData(body);
    } else {
      require(opcode == 0x58 && count == (generation() == 9 ? 6 : 7),
              "the packet is a known one, of its length");
      acquire(body);
    }
    followsTimestamp = opcode == 0x49;
  }
  require(!isRunning && !isCopying && !isL2Dirty,
          "a job ends with its results in memory");
}

void FakeRadeon::setRegisters(std::span<uint32_t> body) {
  struct Run {
    uint32_t first, last;
    bool exists;
  };
  const Run runs[] = {{0xb810, 0xb824, true},
                      {0xb830, 0xb834, true},
                      {0xb840, 0xb844, generation() >= 11 || isMI300()},
                      {0xb848, 0xb84c, true},
                      {0xb854, 0xb868, true},
                      {0xb890, 0xb8a0, generation() >= 10},
                      {0xb8ac, 0xb8bc, generation() >= 11},
                      {0xb8b4, 0xb8b4, generation() == 9 && core >= 0x090402},
                      {0xb900, 0xb93c, true},
                      {0xb9f4, 0xb9f4, generation() >= 10}};
  require(body.size() > 1, "a packet sets some register");
  uint32_t address = 0xb000 + 4 * body[0];
  for (uint32_t value : body.subspan(1)) {
    require(std::ranges::any_of(runs,
                                [&](const Run &run) {
                                  return run.exists && run.first <= address &&
                                         address <= run.last;
                                }),
            "the register is one of this chip's, for compute");
    registers[address] = value;
    address += 4;
  }
}

uint32_t FakeRadeon::get(uint32_t address) const {
  auto found = registers.find(address);
  require(found != registers.end(), "a job sets each register that it uses");
  return found->second;
}

uint64_t FakeRadeon::getAddress(uint32_t address) const {
  require(get(address + 4) < 256, "an address has 48 bits");
  return (uint64_t(get(address + 4)) << 32 | get(address)) << 8;
}

void FakeRadeon::acquire(Block &body) {
  require(!isRunning, "caches are invalidated after the launch has ended");
  body.expect64(4, 0xffffffffffffff);
  body.expect32(20, 10);
  uint32_t flags = body.get32(generation() == 9 ? 0 : 24);
  uint32_t shader = generation() == 9 ? 0x08400000 : 0x380;
  uint32_t all = generation() == 9    ? 0x28c40000
                 : generation() == 12 ? 0xc381
                                      : 0xc3b1;
  require(flags == shader || flags == all, "the set of caches is a usual one");
  areShaderCachesStale = false;
  if (flags == all)
    isL2Stale = isL2Dirty = false;
}

void FakeRadeon::release(Block &body) {
  body.expect32(0, 0x528);
  body.expect32(4, 0x63000000);
  uint8_t *to = pages.reach(body.get64(8), 8);
  require(to && body.get64(8) % 8 == 0, "a timestamp has a place");
  std::memcpy(to, &ticks, 8);
}

void FakeRadeon::copyData(Block &body) {
  require(!isMI300(), "the chip has copies on its compute ring");
  bool bypassesL2 = generation() == 12;
  require(!isRunning && (isCopying || !(bypassesL2 ? isL2Dirty : isL2Stale)),
          "a copy sees what was written before it");
  body.expectBits(30, 0, bypassesL2 ? 0 : 0x60300000);
  isCopying = !body.bits(31, 31);
  uint64_t bytes = body.bits(174, 160);
  require(bytes, "a copy is not empty");
  move(body.get64(12), body.get64(4), bytes);
  areShaderCachesStale = true;
  (bypassesL2 ? isL2Stale : isL2Dirty) = true;
}

void FakeRadeon::checkFixedRegisters() const {
  std::vector<uint32_t> zeros{0xb810, 0xb814, 0xb818, 0xb854},
      masks{0xb858, 0xb85c, 0xb864, 0xb868};
  if (generation() >= 10)
    zeros.insert(zeros.end(), {0xb890, 0xb894, 0xb898, 0xb89c, 0xb9f4});
  if (generation() >= 11)
    masks.insert(masks.end(), {0xb8ac, 0xb8b0, 0xb8b4, 0xb8b8});
  for (uint32_t address : zeros)
    require(get(address) == 0, "no other process's setting is left");
  for (size_t engine = 0; engine < masks.size(); ++engine)
    require(get(masks[engine]) == (engine < engines ? ~0U : 0),
            "all compute units are enabled");
}

/// The card never reads it, but it says what the code expects.
const uint8_t *FakeRadeon::findDescriptor(uint64_t entry) {
  auto range = pages.find(entry, 1024);
  require(range != pages.ranges.end() && range->second.isExecutable,
          "the code is executable, as far as a prefetch goes");
  const uint8_t *image = range->second.storage.get();
  for (uint64_t at = 0; at < range->second.bytes; at += 64)
    if (auto offset = load<uint64_t>(image + at + 16);
        offset && range->first + at + offset == entry)
      return image + at;
  require(false, "the program is the entry of a kernel");
  return nullptr;
}

void FakeRadeon::readUserData(RadeonDispatch &launch, uint32_t properties) {
  unsigned next = 0;
  auto word = [&] {
    launch.userData[next] = get(0xb900 + 4 * next);
    return launch.userData[next++];
  };
  auto pointer = [&] {
    uint64_t low = word();
    return low | uint64_t(word()) << 32;
  };
  if (properties & 1) {
    uint64_t base = pointer();
    uint32_t records = word(), flags = word();
    uint32_t wanted = (launch.waveSize == 32 ? 0xc00000 : 0xe00000) |
                      (generation() == 10 ? 0x31016000 : 0);
    require(base >> 48 == 0x8000 && records == ~0U && flags == wanted,
            "the scratch descriptor interleaves the lanes of a wave");
    launch.scratch = base & 0xffffffffffff;
  }
  if (properties & 2)
    for (uint64_t packet = pointer(); unsigned axis : {0, 1, 2})
      require(load<uint16_t>(pages.reach(packet + 4 + 2 * axis, 2)) ==
                  launch.block[axis],
              "the dispatch packet has the workgroup's size");
  if (properties & 8)
    launch.kernargs = pointer();
  if (properties & 32)
    require(pointer() == launch.scratch, "flat accesses reach the same stack");
  if (properties & 64)
    require(word() >= launch.stackBytes, "the stack's size is passed");
}

void FakeRadeon::checkScratch(RadeonDispatch &launch) {
  uint32_t ring = get(0xb860);
  if (!launch.stackBytes) {
    require(ring == 0, "a kernel without a stack has no scratch memory");
    return;
  }
  bool isPerEngine = generation() >= 11;
  if (isPerEngine || isMI300())
    launch.scratch = getAddress(0xb840);
  uint64_t waves = (ring & 0xfff) * (isPerEngine ? engines : 1);
  uint64_t waveBytes = uint64_t(ring >> 12) * (isPerEngine ? 256 : 1024);
  auto [x, y, z] = launch.block;
  require(waveBytes >= uint64_t(launch.stackBytes) * launch.waveSize &&
              waves / engines * launch.waveSize >= uint64_t(x) * y * z &&
              pages.reach(launch.scratch, waves * waveBytes),
          "each engine has scratch memory for a workgroup");
}

void FakeRadeon::dispatch(Block &body) {
  require(!isRunning && !areShaderCachesStale && !isL2Stale,
          "a launch sees what was written before it");
  checkFixedRegisters();
  body.expectBits(98, 96, 5);
  bool isWave32 = body.bits(111, 111);
  uint32_t rsrc2 = get(0xb84c), ldsUnits = rsrc2 >> 15 & 0x1ff;
  RadeonDispatch launch{.generation = generation(),
                        .waveSize = isWave32 ? 32U : 64U,
                        .entry = getAddress(0xb830),
                        .rsrc2 = rsrc2,
                        .ldsBytes = ldsUnits * (core == 0x090500 ? 1280 : 512),
                        .groups = {body.get32(0), body.get32(4), body.get32(8)},
                        .block = {get(0xb81c), get(0xb820), get(0xb824)},
                        .isTimed = followsTimestamp};

  const uint8_t *descriptor = findDescriptor(launch.entry);
  auto field = [&](size_t at) { return load<uint32_t>(descriptor + at); };
  require(get(0xb848) == field(48) && rsrc2 == (field(52) | ldsUnits << 15) &&
              isWave32 == (field(56) >> 10 & 1),
          "the registers are those that the code was compiled for");
  if (core >= 0x090402)
    require(get(generation() == 9 ? 0xb8b4 : 0xb8a0) == field(44),
            "RSRC3 is the descriptor's");
  require(launch.ldsBytes >= field(0) && ldsUnits <= 128,
          "the workgroup's memory is enough, and fits");
  launch.stackBytes = field(4);
  readUserData(launch, field(56));
  require(!(field(56) & 8) || (launch.kernargs % 64 == 0 &&
                               pages.reach(launch.kernargs, field(8))),
          "the arguments are mapped and aligned");
  checkScratch(launch);

  if (execute)
    execute(launch, pages);
  ticks += 25'000'000;
  isRunning = areShaderCachesStale = isL2Dirty = true;
}

} // namespace coral::test
