//===- Memory.cpp - A trial's variables and buffers -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Workgroup and private variables hold what was written. Buffers hold invented
// data, and forget all writes but those of atomics.

#include "Trial/Scalars.h"
#include "Trial/Trial.h"
#include "coral/Optimizer/MemoryAccess.h"
#include "coral/Support/Text.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace coral::explain {

// Objects lie far apart, so that an index out of range meets no other. PTX
// keeps shared addresses in 32 bits.
constexpr uint64_t sharedStart = 1 << 30, sharedSpacing = 1 << 20,
                   otherSpacing = uint64_t(1) << 40;
constexpr uint64_t dynamicSharedBytes = 64 << 10, mostPrivateBytes = 16 << 20;

/// The conversion to the waist adds prefixes, LLVM adds numbers, and a
/// routine's own variable is named `routine.variable`.
static std::string getSourceName(StringRef symbol) {
  if (!symbol.consume_front("workgroup_"))
    symbol.consume_front("table_");
  if (auto [stem, number] = symbol.rsplit('.');
      !number.empty() && all_of(number, isDigit))
    symbol = stem;
  std::string name = demangle(symbol.substr(symbol.rfind('.') + 1));
  return makePrintable(name.substr(name.rfind(':') + 1));
}

Object &Trial::getObject(Value *variable) {
  auto *global = dyn_cast<GlobalVariable>(variable);
  bool isShared = global && global->getAddressSpace() == SharedSpace;
  // All declarations name the one block that the launch adds.
  Object *&known =
      objects[isShared && global->isDeclaration() ? nullptr : variable];
  if (known)
    return *known;
  auto &list = isShared ? sharedObjects : otherObjects;
  Object &object = *(known = list.emplace_back(new Object).get());
  object.address = isShared ? sharedStart + list.size() * sharedSpacing
                            : list.size() * otherSpacing;
  uint64_t held = 0;
  if (global) {
    object.name = getSourceName(global->getName());
    object.size =
        global->isDeclaration()
            ? dynamicSharedBytes
            : uint64_t(layout.getTypeAllocSize(global->getValueType()));
    object.space = isShared                                     ? Kind::Shared
                   : global->getAddressSpace() == ConstantSpace ? Kind::Constant
                                                                : Kind::Global;
    if (global->isConstant() && global->hasDefinitiveInitializer())
      object.contents = global->getInitializer();
    if (isShared)
      held = object.size = std::min(object.size, sharedSpacing / 2);
  } else if (auto *local = dyn_cast<AllocaInst>(variable)) {
    object.space = Kind::Local;
    object.size =
        local->getAllocationSize(layout).value_or(TypeSize::getZero());
    held =
        object.size <= mostPrivateBytes / numLanes ? object.size * numLanes : 0;
  }
  object.bytes.assign(held, 0xa5);
  object.taints.assign(held, FromLaneData);
  return object;
}

Object &Trial::findObject(uint64_t address) {
  uint64_t shared = (address - sharedStart - sharedSpacing / 2) / sharedSpacing,
           other = (address - otherSpacing / 2) / otherSpacing;
  return shared < sharedObjects.size() ? *sharedObjects[shared]
         : other < otherObjects.size() ? *otherObjects[other]
                                       : unknownBuffer;
}

uint64_t Trial::inventUniform(Type *type, uint64_t seed) const {
  if (type->isPointerTy())
    return (0x8000 + scramble(seed) % 0x8000) * otherSpacing;
  if (type->isFloatingPointTy())
    return fromDouble(1, type);
  return type->getScalarSizeInBits() < 16 ? 1 : options.integers;
}

void Trial::bindArguments() {
  for (auto [argument, param] : zip(kernel.args(), info.params)) {
    Cell cell{inventUniform(argument.getType()->getScalarType(), 0),
              FromLaunch};
    if (param.kind == binary::ParamKind::Size)
      cell.bits = options.bufferBytes;
    if (argument.getType()->isPointerTy()) {
      Object &object = getObject(&argument);
      object.name = concat("parameter ", argument.getArgNo());
      object.isParameter = argument.hasByValAttr();
      object.space = object.isParameter ? Kind::Constant : Kind::Global;
      for (const binary::Binding &binding : info.bindings)
        if (binding.group == param.group && binding.binding == param.binding)
          object.name = makePrintable(binding.name);
      cell = {object.address};
    }
    View view = get(&argument);
    std::fill_n(view.cells, size_t(view.laneStep) * numLanes, cell);
  }
}

/// Where the bytes lie in Object::bytes, if they are held.
static std::optional<size_t> findHeld(const Object &object, uint64_t address,
                                      unsigned bytes, unsigned lane) {
  uint64_t offset = address - object.address;
  if (object.bytes.empty() || offset >= object.size ||
      bytes > object.size - offset)
    return std::nullopt;
  return offset + (object.space == Kind::Local ? lane * object.size : 0);
}

/// `spread` is FromLaunch if all lanes read this address, and else says whether
/// those of a warp do.
Cell Trial::read(uint64_t address, Type *type, unsigned lane, uint8_t spread) {
  Object &object = findObject(address);
  unsigned bytes = std::min<uint64_t>(layout.getTypeStoreSize(type), 8);
  if (std::optional<size_t> at = findHeld(object, address, bytes, lane)) {
    Cell cell;
    std::memcpy(&cell.bits, &object.bytes[*at], bytes);
    cell.bits &= getMask(type);
    for (unsigned i = 0; i < bytes; ++i)
      cell.taint |= object.taints[*at + i];
    if (object.space == Kind::Shared && spread != FromLaneData &&
        cell.taint & FromLaneData)
      cell.taint = (cell.taint & ~FromLaneData) | FromWarpData;
    return cell;
  }
  if (object.contents && address - object.address < object.size)
    if (Constant *value = ConstantFoldLoadFromConst(
            object.contents, type, APInt(64, address - object.address), layout))
      return get(value)(0);

  uint8_t taint = spread == FromLaneData || object.space == Kind::Local
                      ? FromLaneData
                  : spread == FromLaunch && object.isParameter ? FromLaunch
                                                               : FromWarpData;
  if (auto cell = atomicCells.find(address); cell != atomicCells.end())
    return {cell->second & getMask(type), taint};
  if (spread == FromLaunch || type->isPointerTy())
    return {inventUniform(type, address), taint};
  // A warp's own offset into a buffer is taken to be aligned.
  uint64_t bits = inventData(type, address);
  return {spread == FromWarpData && type->isIntegerTy()
              ? bits * 32 & getMask(type)
              : bits,
          taint};
}

bool Trial::write(uint64_t address, unsigned bytes, unsigned lane, Cell value) {
  Object &object = findObject(address);
  bytes = std::min(bytes, 8U);
  std::optional<size_t> at = findHeld(object, address, bytes, lane);
  if (!at)
    return true;
  bool differs = std::memcmp(&object.bytes[*at], &value.bits, bytes) != 0;
  std::memcpy(&object.bytes[*at], &value.bits, bytes);
  std::fill_n(&object.taints[*at], bytes, value.taint);
  return differs;
}

/// Tells the observer, for one object at a time.
void Trial::report(Instruction &inst, AccessKind kind, unsigned bytes,
                   Value *mask, Lanes lanes) {
  while (!lanes.empty()) {
    Object &object = findObject(addresses[lanes[0]].bits);
    Lanes same = lanes.take_while([&](unsigned lane) {
      return &findObject(addresses[lane].bits) == &object;
    });
    observer->onAccess({inst, object, kind, bytes,
                        inst.isAtomic() || inst.isVolatile(), mask, same,
                        addresses, changes});
    lanes = lanes.drop_front(same.size());
  }
}

static uint8_t getSpread(ArrayRef<Cell> addresses, Lanes lanes) {
  uint8_t spread = FromLaunch;
  forEachWarp(lanes, [&](Lanes warp) {
    uint64_t first = addresses[warp[0]].bits;
    if (first != addresses[lanes[0]].bits)
      spread = std::max<uint8_t>(spread, FromWarpData);
    for (unsigned lane : warp)
      if (addresses[lane].bits != first)
        spread = FromLaneData;
  });
  return spread;
}

void Trial::transfer(Instruction &inst, Lanes lanes, Value *pointer,
                     Value *stored, Value *mask) {
  Type *type = (stored ? stored : &inst)->getType(),
       *element = type->getScalarType();
  if (type->isAggregateType())
    return invent(inst, lanes);
  View where = get(pointer), data = get(stored ? stored : &inst);
  unsigned count = countElements(type), step = layout.getTypeStoreSize(element);

  LaneList active;
  View enabled = mask ? get(mask) : where;
  for (unsigned lane : lanes) {
    addresses[lane] = where(lane);
    if (!mask || enabled(lane).bits)
      active.push_back(lane);
    else if (!stored)
      for (unsigned i = 0; i < count; ++i)
        data(lane, i) = {0, uint8_t(enabled(lane).taint | where(lane).taint)};
  }
  uint8_t spread = stored ? Exact : getSpread(addresses, active);
  for (unsigned lane : active) {
    auto [address, taint] = addresses[lane];
    changes[lane] = false;
    for (unsigned i = 0; i < count; ++i, address += step)
      if (Cell &cell = data(lane, i); stored) {
        changes[lane] |= write(address, step, lane,
                               {cell.bits, uint8_t(cell.taint | taint)});
      } else {
        cell = read(address, element, lane, spread);
        cell.taint |= taint;
      }
  }
  report(inst, stored ? AccessKind::Store : AccessKind::Load,
         layout.getTypeStoreSize(type), mask, active);
}

static uint64_t applyAtomic(const AtomicRMWInst &atomic, uint64_t old,
                            uint64_t value) {
  using Op = AtomicRMWInst;
  Type *type = atomic.getType()->getScalarType();
  switch (atomic.getOperation()) {
  case Op::Add:
    return old + value;
  case Op::Sub:
    return old - value;
  case Op::UIncWrap:
    return old >= value ? 0 : old + 1;
  case Op::And:
    return old & value;
  case Op::Or:
    return old | value;
  case Op::Xor:
    return old ^ value;
  case Op::UMin:
    return std::min(old, value);
  case Op::UMax:
    return std::max(old, value);
  case Op::Min:
    return toSigned(old, type) < toSigned(value, type) ? old : value;
  case Op::Max:
    return toSigned(old, type) < toSigned(value, type) ? value : old;
  case Op::FAdd:
    return fromDouble(toDouble(old, type) + toDouble(value, type), type);
  default:
    return value;
  }
}

void Trial::update(Instruction &inst, Lanes lanes) {
  auto *atomic = dyn_cast<AtomicRMWInst>(&inst);
  Type *type = inst.getOperand(1)->getType()->getScalarType();
  unsigned bytes = layout.getTypeStoreSize(type);
  View result = get(&inst), where = get(inst.getOperand(0)),
       first = get(inst.getOperand(1)),
       last = get(inst.getOperand(inst.getNumOperands() - 1));
  for (unsigned lane : lanes) {
    uint64_t address = (addresses[lane] = where(lane)).bits;
    bool isHeld = !findObject(address).bytes.empty();
    // A counter or a lock in a buffer starts at zero.
    uint64_t old = isHeld ? read(address, type, lane, FromLaneData).bits
                          : atomicCells[address];
    bool matches = old == first(lane).bits;
    uint64_t bits =
        getMask(type) & (atomic    ? applyAtomic(*atomic, old, last(lane).bits)
                         : matches ? last(lane).bits
                                   : old);
    // The order of the lanes is an invention too.
    changes[lane] = write(address, bytes, lane, {bits, FromLaneData});
    if (!isHeld)
      atomicCells[address] = bits;
    result(lane) = {old, FromLaneData};
    if (!atomic)
      result(lane, 1) = {matches, FromLaneData};
  }
  report(inst, AccessKind::Atomic, bytes, nullptr, lanes);
}

/// For memcpy, memmove and memset of a length that all lanes share.
void Trial::copyBytes(CallBase &inst, Lanes lanes) {
  constexpr uint64_t mostBytes = 4096, piece = 16;
  Type *byte = Type::getInt8Ty(inst.getContext());
  View to = get(inst.getArgOperand(0)), from = get(inst.getArgOperand(1));
  uint64_t length =
      std::min(get(inst.getArgOperand(2))(lanes[0]).bits, mostBytes);
  steps += length * lanes.size();
  for (uint64_t done = 0; done < length; done += piece) {
    unsigned bytes = std::min(piece, length - done);
    auto tell = [&](View pointer, AccessKind kind) {
      for (unsigned lane : lanes)
        addresses[lane] = {pointer(lane).bits + done, pointer(lane).taint};
      report(inst, kind, bytes, nullptr, lanes);
    };
    bool isSet = isa<MemSetInst>(inst);
    for (unsigned lane : lanes) {
      changes[lane] = false;
      for (uint64_t i = done; i < done + bytes; ++i)
        changes[lane] |=
            write(to(lane).bits + i, 1, lane,
                  isSet ? from(lane)
                        : read(from(lane).bits + i, byte, lane, FromLaneData));
    }
    if (!isSet)
      tell(from, AccessKind::Load);
    tell(to, AccessKind::Store);
  }
}

bool Trial::accessMemory(Instruction &inst, Lanes lanes) {
  auto *intrinsic = dyn_cast<IntrinsicInst>(&inst);
  Intrinsic::ID id =
      intrinsic ? intrinsic->getIntrinsicID() : Intrinsic::not_intrinsic;
  auto operand = [&](unsigned index) { return inst.getOperand(index); };
  if (isa<LoadInst>(inst) || id == Intrinsic::masked_load) {
    transfer(inst, lanes, operand(0), nullptr, id ? operand(1) : nullptr);
  } else if (isa<StoreInst>(inst) || id == Intrinsic::masked_store) {
    transfer(inst, lanes, operand(1), operand(0), id ? operand(2) : nullptr);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(inst)) {
    update(inst, lanes);
  } else if (isa<MemIntrinsic>(inst)) {
    copyBytes(*intrinsic, lanes);
  } else if (isa<FenceInst>(inst)) {
    observer->onFence(lanes);
  } else if (isa<AllocaInst>(inst)) {
    View result = get(&inst);
    for (unsigned lane : lanes)
      result(lane) = {getObject(&inst).address};
  } else {
    return false;
  }
  return true;
}

} // namespace coral::explain
