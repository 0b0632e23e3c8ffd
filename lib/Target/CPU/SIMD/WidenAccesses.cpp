//===- WidenAccesses.cpp - Memory accesses of a gang ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Before AVX-512, gather instructions are no faster than scalar accesses on
// most processors, and those need no branch if idle lanes are sent to a decoy.

#include "WidenAccesses.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace coral::cpu {

/// How far from a shared address a member may start, and the size of a decoy.
static constexpr uint64_t farthestMember = 448, decoyBytes = 512;
static constexpr Align decoyAlignment = Align::Constant<64>();
/// The x86 back end takes more than linear time in the accesses of one block.
static constexpr unsigned mostUnrolledLanes = 640;

void AccessWidener::requireNoWrap(Value *index, bool isSigned,
                                  Value *&isLinear) {
  int64_t span = gang.shapes.of(index).stride * (gang.width - 1);
  unsigned bits = index->getType()->getIntegerBitWidth();
  if (span == 0 || bits >= 64)
    return;
  Value *last = gang.CreateAdd(
      gang.CreateIntCast(gang.baseOf(index), gang.getInt64Ty(), isSigned),
      gang.getInt64(span - (isSigned ? minIntN(bits) : 0)));
  Value *fits = gang.CreateICmpULE(last, gang.getInt64(maxUIntN(bits)));
  isLinear = gang.isTrue(isLinear) ? fits : gang.CreateAnd(isLinear, fits);
}

/// Workgroup memory has under 4 GiB, so an index of words that is in range is
/// far from where a signed i32 wraps.
static bool hasSmallIndex(const Instruction &instruction) {
  auto *address = dyn_cast<GetElementPtrInst>(&instruction);
  return address && address->isInBounds() && address->getNumIndices() == 1 &&
         address->getAddressSpace() == SharedSpace &&
         address->getDataLayout().getTypeAllocSize(
             address->getSourceElementType()) >= 4;
}

Value *AccessWidener::firstOf(Value *original, Value *&isLinear) {
  if (!gang.shapes.of(original).varies)
    return gang.baseOf(original);
  auto &instruction = *cast<Instruction>(original);
  return gang.copy(instruction, [&](Value *operand) {
    using namespace PatternMatch;
    Value *index = nullptr;
    if (hasSmallIndex(instruction) &&
        match(operand, m_ZExtOrSExtOrSelf(m_Value(index))) &&
        index->getType()->isIntegerTy(32) && !gang.shapes.of(index).varies)
      return gang.CreateSExt(gang.baseOf(index), operand->getType());
    // An address extends its narrow indices by their sign.
    if (operand->getType()->isIntegerTy() && !gang.shapes.of(operand).varies)
      requireNoWrap(operand, !isa<ZExtInst>(instruction), isLinear);
    return firstOf(operand, isLinear);
  });
}

static uint64_t elementBytes(const MemoryAccess &access) {
  return access.getBytes() / elementsOf(access.type);
}

bool AccessWidener::canGather(const MemoryAccess &access) const {
  return options.hasGathers && is_contained({4, 8}, elementBytes(access));
}

Value *AccessWidener::gather(const MemoryAccess &access, Value *lanes) {
  Type *wide = gang.widen(access.type);
  Value *pointers = gang.spread(gang.vectorOf(*access.pointer), wide);
  if (unsigned each = elementsOf(access.type); each > 1) {
    SmallVector<uint64_t> offsets;
    for (unsigned i = 0; i < elementsOf(wide); ++i)
      offsets.push_back(i % each * elementBytes(access));
    pointers = gang.CreatePtrAdd(
        pointers, ConstantDataVector::get(gang.getContext(), offsets));
  }
  Value *mask = gang.spread(lanes, wide);
  Align align = commonAlignment(access.align, elementBytes(access));
  if (access.stored)
    return gang.CreateMaskedScatter(gang.vectorOf(access.stored), pointers,
                                    align, mask);
  return gang.CreateMaskedGather(wide, pointers, align, mask,
                                 Constant::getNullValue(wide));
}

Value *AccessWidener::accessLane(const MemoryAccess &access, Value *address,
                                 Value *lane) {
  Type *type =
      elementsOf(access.type) == 1 ? access.type->getScalarType() : access.type;
  // A decoy has no more alignment than its members' offsets.
  Align align(1);
  if (!access.stored)
    return gang.CreateAlignedLoad(type, address, align);
  Value *value = gang.extractLane(gang.vectorOf(access.stored), type, lane);
  return gang.CreateAlignedStore(value, address, align);
}

Value *AccessWidener::loopOverLanes(const MemoryAccess &access, Value *lanes) {
  Type *type = access.stored ? gang.getVoidTy() : access.type;
  return gang.forEachLane(lanes, type, [&](Value *lane) {
    return accessLane(access, gang.laneOf(*access.pointer, lane), lane);
  });
}

Value *AccessWidener::consecutive(Instruction &instruction) {
  MemoryAccess access = *MemoryAccess::match(instruction);
  Type *wide = gang.widen(access.type);
  Value *lanes = gang.activeWhere(access.guard);
  Value *stored = access.stored ? gang.vectorOf(access.stored) : nullptr;
  Value *isLinear = gang.getTrue();
  Value *first = firstOf(*access.pointer, isLinear);
  Align align = commonAlignment(access.align, access.getBytes());

  auto whole = [&]() -> Value * {
    if (stored)
      return gang.CreateAlignedStore(stored, first, align);
    return gang.CreateAlignedLoad(wide, first, align);
  };
  auto masked = [&]() -> Value * {
    Value *mask = gang.spread(lanes, wide);
    if (stored)
      return gang.CreateMaskedStore(stored, first, align, mask);
    return gang.CreateMaskedLoad(wide, first, align, mask,
                                 Constant::getNullValue(wide));
  };
  auto oneByOne = [&] {
    return canGather(access) ? gather(access, lanes)
                             : loopOverLanes(access, lanes);
  };

  if (gang.isTrue(lanes))
    return gang.choose(isLinear, whole, oneByOne);
  bool canMask = elementBytes(access) >= options.leastMaskedBytes &&
                 elementBytes(access) <= 8;
  // A masked load costs little, but AMD's masked store for AVX is slow.
  if (canMask && (!stored || options.registerBits >= 512))
    return gang.choose(isLinear, masked, oneByOne);
  if (canMask && gang.isTrue(isLinear))
    return gang.choose(gang.allOf(lanes), whole, masked);
  return gang.choose(gang.CreateLogicalAnd(gang.allOf(lanes), isLinear), whole,
                     oneByOne);
}

Value *AccessWidener::decoy(bool writes) {
  Function &function = *gang.GetInsertBlock()->getParent();
  Type *type = ArrayType::get(gang.getInt8Ty(), decoyBytes);
  if (writes) {
    if (!sink)
      sink = new AllocaInst(type, 0, nullptr, decoyAlignment, "sink",
                            function.getEntryBlock().begin());
    return sink;
  }
  constexpr StringLiteral name = "coral.zeros";
  Module &module = *function.getParent();
  return module.getOrInsertGlobal(name, type, [&] {
    auto *zeros = new GlobalVariable(module, type, /*isConstant=*/true,
                                     GlobalValue::InternalLinkage,
                                     Constant::getNullValue(type), name);
    zeros->setAlignment(decoyAlignment);
    return zeros;
  });
}

/// Splits a small constant offset from `pointer`.
static uint64_t peelOffset(Value *&pointer) {
  uint64_t total = 0;
  while (auto *member = dyn_cast<GetElementPtrInst>(pointer)) {
    APInt offset(64, 0);
    if (!member->accumulateConstantOffset(member->getDataLayout(), offset) ||
        offset.ugt(farthestMember - total))
      break;
    total += offset.getZExtValue();
    pointer = member->getPointerOperand();
  }
  return total;
}

AccessWidener::Addresses AccessWidener::addressesOf(Value *pointer,
                                                    Value *guard, bool writes) {
  uint64_t offset = peelOffset(pointer);
  Addresses &starts = redirected[{pointer, guard, writes}];
  if (starts.empty()) {
    Value *lanes = gang.activeWhere(guard), *safe = nullptr;
    if (!gang.isTrue(lanes)) {
      Value *elsewhere = gang.splat(gang.CreatePointerBitCastOrAddrSpaceCast(
          decoy(writes), pointer->getType()));
      safe = gang.blend(lanes, gang.vectorOf(pointer), elsewhere);
    }
    for (unsigned lane = 0; lane < gang.width; ++lane)
      starts.push_back(safe ? gang.CreateExtractElement(safe, lane)
                            : gang.laneOf(pointer, gang.getInt32(lane)));
  }
  Addresses addresses = starts;
  if (offset)
    for (Value *&address : addresses)
      address = gang.CreatePtrAdd(address, gang.getInt64(offset));
  return addresses;
}

Value *AccessWidener::scattered(Instruction &instruction) {
  MemoryAccess access = *MemoryAccess::match(instruction);
  if (canGather(access))
    return gather(access, gang.activeWhere(access.guard));
  unrolledLanes += gang.width;
  if (unrolledLanes > mostUnrolledLanes)
    return loopOverLanes(access, gang.activeWhere(access.guard));
  SmallVector<Value *, 16> results;
  for (Value *address :
       addressesOf(*access.pointer, access.guard, access.stored))
    results.push_back(
        accessLane(access, address, gang.getInt32(results.size())));
  if (instruction.use_empty())
    return nullptr;
  if (results.front()->getType()->isVectorTy())
    return concatenateVectors(gang, results);
  Value *wide = PoisonValue::get(gang.widen(instruction.getType()));
  for (auto [lane, result] : enumerate(results))
    wide = gang.CreateInsertElement(wide, result, lane);
  return wide;
}

static Intrinsic::ID reductionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
    return Intrinsic::vector_reduce_add;
  case AtomicRMWInst::And:
    return Intrinsic::vector_reduce_and;
  case AtomicRMWInst::Or:
    return Intrinsic::vector_reduce_or;
  case AtomicRMWInst::Xor:
    return Intrinsic::vector_reduce_xor;
  case AtomicRMWInst::Min:
    return Intrinsic::vector_reduce_smin;
  case AtomicRMWInst::Max:
    return Intrinsic::vector_reduce_smax;
  case AtomicRMWInst::UMin:
    return Intrinsic::vector_reduce_umin;
  default:
    return Intrinsic::vector_reduce_umax;
  }
}

void AccessWidener::reduced(AtomicRMWInst &atomic) {
  Value *total = gang.reduce(reductionFor(atomic.getOperation()), gang.active,
                             gang.vectorOf(atomic.getValOperand()));
  gang.CreateAtomicRMW(
      atomic.getOperation(), gang.baseOf(atomic.getPointerOperand()), total,
      atomic.getAlign(), atomic.getOrdering(), atomic.getSyncScopeID());
}

} // namespace coral::cpu
