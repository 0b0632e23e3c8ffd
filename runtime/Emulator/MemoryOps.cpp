//===- MemoryOps.cpp - Loads, stores and atomics --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Memory is sequentially consistent here, so fences have nothing to do.

#include "Floats.h"
#include "coral/Emulator/Profile.h"

#include <cstring>

namespace coral::emu {
namespace {

using isa::MemorySpace;
using Pointers = PerLane<uint8_t *>;

/// Shared and local addresses have this many bits, as have their windows in the
/// generic space.
constexpr uint64_t windowBytes = 1 << 24;

unsigned getAccessBytes(const Step &step) {
  if (step.hasAny({Mod::U8, Mod::S8}))
    return 1;
  if (step.hasAny({Mod::U16, Mod::S16}))
    return 2;
  if (step.has(Mod::B128))
    return 16;
  return step.hasAny({Mod::B64, Mod::S64, Mod::F64}) ? 8 : 4;
}

uint64_t getDriverPair(const Block &block, uint32_t offset) {
  return uint64_t(block.getDriverWord(offset + 4)) << 32 |
         block.getDriverWord(offset);
}

/// The sum of the operands from `base` up to the offset.
PerLane<uint64_t> getAddresses(Step &step, unsigned base) {
  PerLane<uint64_t> addresses = step.readWide(base);
  if (isa::Swizzle scale = step.operand(base).swizzle;
      scale != isa::Swizzle::None)
    for (uint64_t &address : addresses)
      address *= 4 << (unsigned(scale) - unsigned(isa::Swizzle::X4));
  bool hasUniform = step.operand(base + 1).kind == OperandKind::UReg;
  uint64_t uniform = hasUniform ? step.readWide(base + 1)[0] : 0;
  if (step.has(Mod::Descriptor) &&
      std::exchange(uniform, 0) !=
          getDriverPair(step.block, step.block.chip.constants.memoryDescriptor))
    step.block.report("bad address", "the descriptor is not the launch's");
  uint64_t offset =
      uniform + int32_t(step.operand(base + 1 + hasUniform).value);
  bool isNarrow = step.op.properties->space == MemorySpace::Shared ||
                  step.op.properties->space == MemorySpace::Local;
  for (uint64_t &address : addresses)
    address = isNarrow ? uint32_t(address + offset) : address + offset;
  return addresses;
}

/// Finds the space of a generic address, and makes it an address in that space.
MemorySpace resolveGeneric(const Block &block, uint64_t &address) {
  std::optional<uint32_t> slot = block.chip.constants.sharedWindow;
  uint64_t sharedWindow =
      slot ? getDriverPair(block, *slot) : uint64_t(sharedWindowHigh) << 32;
  if (sharedWindow && address - sharedWindow < windowBytes) {
    address -= sharedWindow;
    return MemorySpace::Shared;
  }
  uint64_t localWindow = getDriverPair(block, block.chip.constants.localWindow);
  if (localWindow && address - localWindow < windowBytes) {
    address -= localWindow;
    return MemorySpace::Local;
  }
  return MemorySpace::Global;
}

/// The memory of a space around an address, as one lane sees it.
Region findRegion(Step &step, MemorySpace space, uint64_t address,
                  unsigned lane) {
  Block &block = step.block;
  if (space == MemorySpace::Shared) {
    size_t start =
        std::min<size_t>(block.chip.reservedSharedBytes, block.shared.size());
    return {start, block.shared.size() - start, block.shared.data() + start};
  }
  if (space == MemorySpace::Local) {
    uint32_t size = block.launch.stackBytes;
    return {block.getDriverWord(block.chip.constants.stackTop) - size, size,
            step.warp.stacks.data() + size_t(lane) * size};
  }
  if (address - block.lastRegion.address >= block.lastRegion.size)
    block.lastRegion = block.memory.find(address).value_or(Region());
  return block.lastRegion;
}

void reportAccess(Step &step, unsigned lane, MemorySpace space,
                  uint64_t address, const Region &region) {
  unsigned size = getAccessBytes(step);
  std::string access = "lane " + std::to_string(lane) +
                       (step.op.properties->writes ? " writes " : " reads ") +
                       std::to_string(size) + " bytes at " +
                       (space == MemorySpace::Shared  ? "shared"
                        : space == MemorySpace::Local ? "local"
                                                      : "global") +
                       " address " + toHex(address);
  if (address % size)
    return step.block.report("misaligned address", access);
  if (!region.size)
    access += ", where there is no memory";
  else if (step.op.properties->writes && !region.writable)
    access += ", which is read-only";
  else
    access += ", outside " + toHex(region.address) + " to " +
              toHex(region.address + region.size);
  step.block.report("bad address", access);
}

/// A generic access counts in the space of its first lane.
void addToProfile(Step &step, const PerLane<uint64_t> &addresses) {
  unsigned first = std::countr_zero(step.lanes);
  uint64_t address = addresses[first];
  MemorySpace space = step.op.properties->space;
  if (space == MemorySpace::Generic)
    space = resolveGeneric(step.block, address);
  step.block.launch.profile->countAccess(
      step.op.getOpcode(), space, {addresses, step.lanes, getAccessBytes(step)},
      findRegion(step, space, address, first));
}

/// The host memory of each lane's access; nothing after a hazard.
std::optional<Pointers> locate(Step &step) {
  const isa::Properties &properties = *step.op.properties;
  PerLane<uint64_t> addresses = getAddresses(step, properties.numResults);
  if (step.block.launch.profile && step.lanes)
    addToProfile(step, addresses);
  unsigned size = getAccessBytes(step);
  Pointers pointers = step.collect<uint8_t *>([&](unsigned i) -> uint8_t * {
    uint64_t address = addresses[i];
    MemorySpace space = properties.space == MemorySpace::Generic
                            ? resolveGeneric(step.block, address)
                            : properties.space;
    Region region = findRegion(step, space, address, i);
    uint64_t offset = address - region.address;
    if (!(address & (size - 1)) && offset < region.size &&
        size <= region.size - offset && (region.writable || !properties.writes))
      return region.host + offset;
    reportAccess(step, i, space, address, region);
    return nullptr;
  });
  return step.block.hazard ? std::nullopt : std::optional(pointers);
}

template <typename T>
T loadFrom(const uint8_t *pointer) {
  T value;
  std::memcpy(&value, pointer, sizeof value);
  return value;
}

template <typename Pointer>
void writeLoaded(Step &step, const PerLane<Pointer> &pointers) {
  auto loadAs = [&](auto type, unsigned part = 0) {
    step.write(0, step.collect([&](unsigned i) {
      return loadFrom<decltype(type)>(pointers[i] + 4 * part);
    }),
               part);
  };
  if (step.has(Mod::U8))
    return loadAs(uint8_t());
  if (step.has(Mod::S8))
    return loadAs(int8_t());
  if (step.has(Mod::U16))
    return loadAs(uint16_t());
  if (step.has(Mod::S16))
    return loadAs(int16_t());
  for (unsigned part = 0; part < step.op.widths[0]; ++part)
    loadAs(uint32_t(), part);
}

void load(Step &step) {
  if (std::optional<Pointers> pointers = locate(step))
    writeLoaded(step, *pointers);
}

void loadOrZero(Step &step) {
  Mask lanes = step.lanes;
  step.lanes &= step.test(4);
  load(step);
  step.lanes ^= lanes;
  for (unsigned part = 0; part < step.op.widths[0]; ++part)
    step.write(0, Lanes{}, part);
  step.lanes = lanes;
}

void loadConstant(Step &step) {
  const Operand &constant = step.operand(1);
  Lanes index = step.read(2);
  unsigned size = getAccessBytes(step);
  // With an index the offset is signed.
  uint32_t offset =
      step.operand(2).isZero() ? constant.value : int16_t(constant.value);
  auto pointers = step.collect<const uint8_t *>([&](unsigned i) {
    return step.findConstant(constant.bank, index[i] + offset, size);
  });
  if (!step.block.hazard)
    writeLoaded(step, pointers);
}

void store(Step &step) {
  std::optional<Pointers> pointers = locate(step);
  if (!pointers)
    return;
  unsigned data = step.numOperands() - 1, size = getAccessBytes(step);
  for (unsigned part = 0; part < step.op.widths[data]; ++part) {
    Lanes words = step.read(data, part);
    forEachLane(step.lanes, [&](unsigned i) {
      if (size < 4)
        std::memcpy((*pointers)[i], &words[i], size);
      else
        std::memcpy((*pointers)[i] + 4 * part, &words[i], 4);
    });
  }
}

uint64_t addFloats(const Step &step, uint64_t a, uint64_t b) {
  if (step.has(Mod::F64))
    return std::bit_cast<uint64_t>(std::bit_cast<double>(a) +
                                   std::bit_cast<double>(b));
  if (step.has(Mod::F32))
    return toBits(flush(flush(std::bit_cast<float>(uint32_t(a))) +
                        flush(std::bit_cast<float>(uint32_t(b)))));
  auto half = [&](unsigned start) {
    return uint64_t(toHalfBits(isa::halfToDouble(a >> start) +
                               isa::halfToDouble(b >> start)))
           << start;
  };
  return half(0) | half(16);
}

uint64_t applyAtomic(const Step &step, uint64_t old, uint64_t value) {
  if (step.hasAny({Mod::F16x2, Mod::F32, Mod::F64}))
    return addFloats(step, old, value);
  if (step.has(Mod::ADD))
    return old + value;
  if (step.hasAny({Mod::MIN, Mod::MAX})) {
    uint64_t sign = step.has(Mod::S32)   ? uint64_t(1) << 31
                    : step.has(Mod::S64) ? uint64_t(1) << 63
                                         : 0;
    return ((old ^ sign) < (value ^ sign)) == step.has(Mod::MIN) ? old : value;
  }
  if (step.has(Mod::INC))
    return old >= value ? 0 : old + 1;
  if (step.has(Mod::DEC))
    return old == 0 || old > value ? value : old - 1;
  if (step.has(Mod::AND))
    return old & value;
  if (step.has(Mod::OR))
    return old | value;
  return step.has(Mod::XOR) ? old ^ value : value;
}

/// `function` takes a lane and its cell, which it changes, and gives the
/// result. The predicate result says whether the lane took part.
void updateCells(Step &step, auto function) {
  Mask asked = step.lanes;
  if (std::optional<Pointers> pointers = locate(step)) {
    unsigned size = getAccessBytes(step);
    auto results = step.collect<uint64_t>([&](unsigned i) {
      uint64_t cell = 0;
      std::memcpy(&cell, (*pointers)[i], size);
      uint64_t result = function(i, cell);
      std::memcpy((*pointers)[i], &cell, size);
      return result;
    });
    if (step.op.getOpcode() == Opcode::ATOMS_CAST_P)
      step.writePredicate(0,
                          step.where([&](unsigned i) { return results[i]; }));
    else if (step.op.properties->numResults)
      step.writeWide(0, results);
  }
  if (step.op.properties->numResults == 2)
    step.writePredicate(1, asked);
}

void atomic(Step &step) {
  PerLane<uint64_t> values = step.readWide(step.numOperands() - 1);
  updateCells(step, [&](unsigned i, uint64_t &cell) {
    return std::exchange(cell, applyAtomic(step, cell, values[i]));
  });
}

template <bool GivesSuccess>
void compareAndSwap(Step &step) {
  PerLane<uint64_t> expected = step.readWide(step.numOperands() - 2),
                    values = step.readWide(step.numOperands() - 1);
  updateCells(step, [&](unsigned i, uint64_t &cell) {
    uint64_t old = cell;
    if (old == expected[i])
      cell = values[i];
    return GivesSuccess ? old == expected[i] : old;
  });
}

void countLanes(Step &step) {
  updateCells(step, [](unsigned, uint64_t &cell) { return cell++; });
}

void querySpace(Step &step) {
  PerLane<uint64_t> addresses = getAddresses(step, 2);
  MemorySpace wanted = step.has(Mod::G)   ? MemorySpace::Global
                       : step.has(Mod::L) ? MemorySpace::Local
                                          : MemorySpace::Shared;
  Mask inside = step.where([&](unsigned i) {
    return resolveGeneric(step.block, addresses[i]) == wanted;
  });
  step.compute([&](unsigned i) { return contains(inside, i); });
  step.writePredicate(1, inside);
}

void doNothing(Step &) {}

} // namespace

uint32_t Block::getDriverWord(uint32_t offset) const {
  binary::Bytes bank = launch.banks[0];
  return offset + 4 <= bank.size() ? loadFrom<uint32_t>(&bank[offset]) : 0;
}

Handler findMemoryHandler(Opcode opcode) {
  using enum Opcode;
  static constexpr HandlerRow rows[] = {
      {LDC, loadConstant},
      {LDG, load},
      {LDG_OR_ZERO, loadOrZero},
      {LD, load},
      {LDS, load},
      {LDL, load},
      {STG, store},
      {ST, store},
      {STS, store},
      {STL, store},
      {ATOMG, atomic},
      {REDG, atomic},
      {ATOM, atomic},
      {ATOMS, atomic},
      {ATOMG_CAS, compareAndSwap<false>},
      {ATOM_CAS, compareAndSwap<false>},
      {ATOMS_CAS, compareAndSwap<false>},
      {ATOM_CAST, compareAndSwap<true>},
      {ATOMS_CAST, compareAndSwap<true>},
      {ATOMS_CAST_P, compareAndSwap<true>},
      {ATOMS_POPC_INC, countLanes},
      {QSPC, querySpace},
      {MEMBAR, doNothing},
      {ERRBAR, doNothing},
      {CGAERRBAR, doNothing},
      {CCTL, doNothing},
      {ACQBULK, doNothing},
      {PREEXIT, doNothing},
      {DEPBAR, doNothing},
      {NOP, doNothing},
  };
  return findHandler(rows, opcode);
}

} // namespace coral::emu
