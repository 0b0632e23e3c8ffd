//===- Packets.cpp - Commands for AMD's compute and copy rings ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AMDGPU/Packets.h"

#include "coral/Support/Bytes.h"

namespace coral::runtime::amdgpu {
namespace {

enum Opcode : uint8_t {
  DispatchDirect = 0x15,
  EventWrite = 0x46,
  ReleaseMem = 0x49,
  DMAData = 0x50,
  AcquireMem = 0x58,
  SetShaderRegisters = 0x76,
};

/// The first of each run of registers, by byte address.
enum Register : uint16_t {
  ShaderRegisters = 0xb000,
  Start = 0xb810,
  NumThreads = 0xb81c,
  Program = 0xb830,
  ScratchBase = 0xb840,
  Rsrc1 = 0xb848,
  ResourceLimits = 0xb854,
  UnitsOfEngine0 = 0xb858,
  ScratchRing = 0xb860,
  UnitsOfEngine2 = 0xb864,
  UserAccumulators = 0xb890,
  Rsrc3 = 0xb8a0,
  UnitsOfEngine4 = 0xb8ac,
  Rsrc3OfGfx9 = 0xb8b4,
  Interleave = 0xb8bc,
  UserData = 0xb900,
  Tunnel = 0xb9f4,
};

constexpr uint32_t low(uint64_t value) { return value; }
constexpr uint32_t high(uint64_t value) { return value >> 32; }

constexpr uint32_t event(uint32_t type, uint32_t index) {
  return type | index << 8;
}

} // namespace

std::array<uint32_t, 4> describeScratch(const Card &card, uint64_t address,
                                        bool isWave32) {
  constexpr uint32_t swizzle = 1U << 31, addLane = 1 << 23;
  // gfx10 wants a format (32-bit float), a bit that is always set, and no
  // bounds by index.
  constexpr uint32_t ofGfx10 = 22 << 12 | 1 << 24 | 3 << 28;
  uint32_t lanes = (isWave32 ? 2 : 3) << 21;
  return {low(address), high(address) | swizzle, ~0U,
          lanes | addLane | (card.generation() == 10 ? ofGfx10 : 0)};
}

void ComputePackets::add(uint32_t opcode, std::span<const uint32_t> body) {
  constexpr uint32_t type3 = 3U << 30, forCompute = 1 << 1;
  words.push_back(type3 | (body.size() - 1) << 16 | opcode << 8 | forCompute);
  words.insert(words.end(), body.begin(), body.end());
}

void ComputePackets::set(uint32_t address, const Words &values) {
  Words body{(address - ShaderRegisters) / 4};
  body.insert(body.end(), values.begin(), values.end());
  add(SetShaderRegisters, body);
}

ComputePackets::ComputePackets(const Card &card) : card(card) {
  auto unitsOf = [&](uint32_t engine) {
    return engine < card.shaderEngines ? ~0U : 0;
  };
  set(Start, {0, 0, 0});
  set(ResourceLimits, {0});
  set(UnitsOfEngine0, {unitsOf(0), unitsOf(1)});
  set(UnitsOfEngine2, {unitsOf(2), unitsOf(3)});
  if (card.generation() >= 10) {
    set(UserAccumulators, {0, 0, 0, 0});
    set(Tunnel, {0});
  }
  if (card.generation() >= 11) {
    set(UnitsOfEngine4, {unitsOf(4), unitsOf(5), unitsOf(6), unitsOf(7)});
    set(Interleave, {256});
  }
  barrier(Caches::All);
}

void ComputePackets::dispatch(const Dispatch &d) {
  set(Program, {low(d.entry >> 8), high(d.entry >> 8)});
  set(Rsrc1, {d.rsrc1, d.rsrc2});
  if (card.generation() >= 10 || card.hasAccumulators())
    set(card.generation() >= 10 ? Rsrc3 : Rsrc3OfGfx9, {d.rsrc3});
  set(ScratchRing, {d.scratchRing});
  if (card.hasScratchRegisters())
    set(ScratchBase, {low(d.scratchAddress >> 8), high(d.scratchAddress >> 8)});
  set(NumThreads, {d.block[0], d.block[1], d.block[2]});
  if (!d.userData.empty())
    set(UserData, d.userData);
  constexpr uint32_t enable = 1, startAtZero = 1 << 2, wave32 = 1 << 15;
  add(DispatchDirect,
      std::array{d.groups[0], d.groups[1], d.groups[2],
                 enable | startAtZero | (d.isWave32 ? wave32 : 0)});
}

void ComputePackets::barrier(Caches caches) {
  constexpr uint32_t partialFlush = 7;
  add(EventWrite, std::array{event(partialFlush, 4)});

  constexpr uint32_t sizeLow = ~0U, sizeHigh = 0xffffff, pollInterval = 10;
  bool isAll = caches == Caches::All;
  if (card.generation() == 9) {
    constexpr uint32_t writeBackL2 = 1 << 18, vector = 1 << 22, l2 = 1 << 23,
                       scalar = 1 << 27, instruction = 1 << 29;
    uint32_t flags =
        vector | scalar | (isAll ? writeBackL2 | l2 | instruction : 0);
    add(AcquireMem, std::array{flags, sizeLow, sizeHigh, 0U, 0U, pollInterval});
    return;
  }
  constexpr uint32_t instruction = 1, metadata = 3 << 4, scalar = 1 << 7,
                     vector = 1 << 8, l1 = 1 << 9, l2 = 3 << 14;
  uint32_t flags = scalar | vector | l1;
  if (isAll)
    flags |= instruction | l2 | (card.generation() < 12 ? metadata : 0);
  add(AcquireMem,
      std::array{0U, sizeLow, sizeHigh, 0U, 0U, pollInterval, flags});
}

void ComputePackets::copy(uint64_t to, uint64_t from, uint64_t bytes) {
  // The limit is that of gfx11. From gfx12 on, a copy cannot go through L2.
  constexpr uint64_t mostBytes = 32768 - 32;
  constexpr uint32_t throughL2 = 3 << 20 | 3 << 29, waits = 1U << 31;
  for (uint64_t done = 0; done < bytes; done += mostBytes) {
    uint32_t control = (card.generation() < 12 ? throughL2 : 0) |
                       (bytes - done <= mostBytes ? waits : 0);
    add(DMAData,
        std::array{control, low(from + done), high(from + done), low(to + done),
                   high(to + done), low(std::min(bytes - done, mostBytes))});
  }
}

void ComputePackets::timestamp(uint64_t address) {
  constexpr uint32_t bottomOfPipe = 0x28, confirmed = 3 << 24,
                     counter = 3 << 29;
  add(ReleaseMem, std::array{event(bottomOfPipe, 5), confirmed | counter,
                             low(address), high(address), 0U, 0U, 0U});
}

Words ComputePackets::finish() && {
  constexpr uint32_t nop = 0xffff1000;
  barrier(Caches::All);
  words.resize(roundUpTo(words.size(), 8), nop);
  return std::move(words);
}

Words buildTransfer(uint64_t to, uint64_t from, uint64_t bytes) {
  constexpr uint64_t mostBytes = 0x3fff00;
  constexpr uint32_t linearCopy = 1, nop = 0;
  Words words;
  for (uint64_t done = 0, count = 0; done < bytes; done += count) {
    // The engine is faster on whole words, so odd bytes go by themselves.
    count = std::min(bytes - done, mostBytes);
    if (count > 4)
      count -= count % 4;
    words.insert(words.end(),
                 {linearCopy, low(count - 1), 0, low(from + done),
                  high(from + done), low(to + done), high(to + done)});
  }
  words.resize(roundUpTo(words.size(), 16), nop);
  return words;
}

} // namespace coral::runtime::amdgpu
