//===- MemoryForms.cpp - Loads, stores, atomics and address conversions ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Cache hints change no result, and are dropped.

#include "Emitter.h"

#include "coral/Optimizer/MemoryAccess.h"

using namespace llvm;

namespace coral::ptx {

static SyncScope::ID getScope(Emitter &e) {
  if (e.has("sys"))
    return SyncScope::System;
  return e.getContext().getOrInsertSyncScopeID(
      e.has("cta") || e.getSpace() == Space::Shared ? "block" : "device");
}

static AtomicOrdering getOrdering(Emitter &e) {
  return e.has("acquire")   ? AtomicOrdering::Acquire
         : e.has("release") ? AtomicOrdering::Release
         : e.has("acq_rel") ? AtomicOrdering::AcquireRelease
                            : AtomicOrdering::Monotonic;
}

static Value *advance(Emitter &e, Value *pointer, uint64_t bytes) {
  return bytes ? e.CreatePtrAdd(pointer, e.getInt64(bytes)) : pointer;
}

//===----------------------------------------------------------------------===//
// Loads and stores
//===----------------------------------------------------------------------===//

namespace {
/// How the lanes of an `ld` or `st` are grouped into accesses.
struct Accesses {
  explicit Accesses(Emitter &e)
      : lanes(e.getVectorSize()), laneBits(e.getType().bits),
        isAtomic(e.has("relaxed") || e.has("acquire") || e.has("release")),
        // These caching modes are how older code sees other blocks' writes.
        isVolatile(e.has("volatile") || e.has("mmio") || e.has("cv") ||
                   (e.has("cg") && !e.has("nc"))),
        lanesEach(isAtomic ? 1 : lanes), align(lanesEach * laneBits / 8) {
    unsigned bits = lanesEach * laneBits;
    // Narrow lanes travel in words, and parameters as the integers they are.
    Type *unit = laneBits < 32 || isAtomic || e.getSpace() == Space::Param
                     ? e.getIntNTy(std::max(laneBits, std::min(bits, 32U)))
                     : e.convert(e.getType());
    unitBits = unit->getPrimitiveSizeInBits();
    type =
        bits == unitBits ? unit : FixedVectorType::get(unit, bits / unitBits);
  }

  unsigned lanes, laneBits;
  bool isAtomic, isVolatile;
  unsigned lanesEach;
  Align align;
  unsigned unitBits;
  Type *type;
};
} // namespace

static Value *load(Emitter &e, Values x) {
  Accesses accesses(e);
  Value *whole = nullptr;
  std::vector<Operand> targets = e.getLanes(e.getOperands()[0], accesses.lanes);
  for (auto [lane, target] : enumerate(targets)) {
    unsigned offset = lane % accesses.lanesEach * accesses.laneBits;
    if (offset == 0) {
      LoadInst *inst = e.CreateAlignedLoad(
          accesses.type, advance(e, x[1], lane * accesses.laneBits / 8),
          accesses.align, accesses.isVolatile);
      if (accesses.isAtomic)
        inst->setAtomic(getOrdering(e), getScope(e));
      if (e.has("nc") || e.getOpcode() == "ldu")
        inst->setMetadata(LLVMContext::MD_invariant_load,
                          MDNode::get(e.getContext(), {}));
      whole = inst;
    }
    Value *unit =
        accesses.type->isVectorTy()
            ? e.CreateExtractElement(whole, offset / accesses.unitBits)
            : whole;
    e.write(target,
            e.extract(unit, offset % accesses.unitBits, accesses.laneBits),
            e.isSigned());
  }
  return nullptr;
}

static Value *store(Emitter &e, Values x) {
  Accesses accesses(e);
  SmallVector<Value *, 8> values;
  for (const Operand &source : e.getLanes(e.getOperands()[1], accesses.lanes))
    values.push_back(e.read(source, e.getType()));
  unsigned lanesPerUnit = accesses.unitBits / accesses.laneBits;
  for (unsigned first = 0; first < accesses.lanes;
       first += accesses.lanesEach) {
    Value *whole = PoisonValue::get(accesses.type);
    for (unsigned lane = 0; lane < accesses.lanesEach; lane += lanesPerUnit) {
      Value *unit = e.CreateBitCast(
          e.pack(ArrayRef(values).slice(first + lane, lanesPerUnit)),
          accesses.type->getScalarType());
      whole = accesses.type->isVectorTy()
                  ? e.CreateInsertElement(whole, unit, lane / lanesPerUnit)
                  : unit;
    }
    StoreInst *inst = e.CreateAlignedStore(
        whole, advance(e, x[0], first * accesses.laneBits / 8), accesses.align,
        accesses.isVolatile);
    if (accesses.isAtomic)
      inst->setAtomic(getOrdering(e), getScope(e));
  }
  return nullptr;
}

/// The copy is complete at once, so there is never anything to wait for. The
/// third operand may say how many bytes to read, or that none are.
static Value *copy(Emitter &e, Values x) {
  ArrayRef<Operand> operands =
      e.getOperands().drop_back(e.has("L2::cache_hint"));
  auto *size = dyn_cast<ConstantInt>(x[2]);
  if (operands.size() < 3 || !size ||
      !is_contained({4U, 8U, 16U}, size->getZExtValue()))
    return e.fail("copies 4, 8 or 16 bytes");
  Value *to = e.readAddress(operands[0], Space::Shared),
        *from = e.readAddress(operands[1], Space::Global);
  Align align(size->getZExtValue());
  Value *length = size;
  if (operands.size() > 3) {
    std::optional<Binding> binding = e.findName(operands[3].name);
    length = binding && binding->type == e.getInt1Ty()
                 ? e.CreateSelect(e.read(operands[3], *DataType::find("pred")),
                                  e.getInt32(0), size)
                 : e.CreateBinaryIntrinsic(
                       Intrinsic::umin,
                       e.read(operands[3], DataType::ofBits(32)), size);
    e.CreateMemSet(to, e.getInt8(0), size, align);
  }
  e.CreateMemCpy(to, align, from, align, length);
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

static AtomicRMWInst::BinOp getOperation(Emitter &e) {
  using Op = AtomicRMWInst;
  static constexpr std::tuple<StringLiteral, Op::BinOp, Op::BinOp, Op::BinOp>
      operations[] = {{"add", Op::Add, Op::Add, Op::FAdd},
                      {"min", Op::UMin, Op::Min, Op::FMin},
                      {"max", Op::UMax, Op::Max, Op::FMax},
                      {"and", Op::And, {}, {}},
                      {"or", Op::Or, {}, {}},
                      {"xor", Op::Xor, {}, {}},
                      {"inc", Op::UIncWrap, {}, {}},
                      {"dec", Op::UDecWrap, {}, {}}};
  for (auto [name, plain, withSign, onFloats] : operations)
    if (e.has(name))
      return e.getType().isFloat() ? onFloats : e.isSigned() ? withSign : plain;
  return Op::Xchg;
}

/// PTX makes each lane of a vector or a packed type atomic by itself.
static Value *update(Emitter &e, Values x) {
  bool hasResult = e.getOpcode() == "atom";
  DataType type = e.getType(), lane = type.getLane();
  Type *laneType = lane.name == "bf16" ? e.getBFloatTy() : e.convert(lane);
  SmallVector<Value *, 8> olds;
  uint64_t offset = 0;
  for (const Operand &source :
       e.getLanes(e.getOperands()[hasResult + 1], e.getVectorSize())) {
    Value *value = e.read(source, type);
    SmallVector<Value *, 2> parts;
    for (unsigned at = 0; at < type.bits;
         at += lane.bits, offset += lane.bits / 8)
      parts.push_back(e.CreateAtomicRMW(
          getOperation(e), advance(e, x[hasResult], offset),
          e.CreateBitCast(e.extract(value, at, lane.bits), laneType),
          Align(lane.bits / 8), getOrdering(e), getScope(e)));
    olds.push_back(e.pack(parts));
  }
  if (hasResult)
    for (auto [target, old] :
         zip(e.getLanes(e.getOperands()[0], olds.size()), olds))
      e.write(target, old);
  return nullptr;
}

static Value *compareExchange(Emitter &e, Values x) {
  AtomicOrdering ordering = getOrdering(e);
  return e.CreateExtractValue(
      e.CreateAtomicCmpXchg(
          x[0], x[1], x[2], Align(e.getType().bits / 8), ordering,
          AtomicCmpXchgInst::getStrongestFailureOrdering(ordering),
          getScope(e)),
      0);
}

static Value *fence(Emitter &e, Values) {
  AtomicOrdering ordering = getOrdering(e);
  if (e.getOpcode() == "membar" || e.has("sc"))
    ordering = AtomicOrdering::SequentiallyConsistent;
  return e.CreateFence(ordering == AtomicOrdering::Monotonic
                           ? AtomicOrdering::AcquireRelease
                           : ordering,
                       getScope(e));
}

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

static Value *convertAddress(Emitter &e, Values) {
  // A global address is its own generic one.
  Space from = e.has("to") && !e.has("global") ? Space::Generic : e.getSpace(),
        to = e.has("to") ? e.getSpace() : Space::Generic;
  return e.toAddress(
      e.CreateAddrSpaceCast(e.readAddress(e.getOperands()[1], from),
                            e.getPtrTy(getAddressSpace(to))),
      64);
}

static Value *isInSpace(Emitter &e, Values) {
  Space space = e.getSpace();
  return e.CreateIntrinsic(
      space == Space::Global   ? Intrinsic::nvvm_isspacep_global
      : space == Space::Shared ? Intrinsic::nvvm_isspacep_shared
      : space == Space::Local  ? Intrinsic::nvvm_isspacep_local
                               : Intrinsic::nvvm_isspacep_const,
      e.readAddress(e.getOperands()[1], Space::Generic));
}

static Value *ignore(Emitter &, Values) { return nullptr; }

#define HINTS "?EvictL1 ?EvictL2 ?L2::cache_hint "
#define ORDER                                                                  \
  "?relaxed|acquire|release|acq_rel ?Scope ?global|Shared ?L2::cache_hint "

ArrayRef<Form> getMemoryForms() {
  constexpr Form::Kind effect = Form::Effect;
  // clang-format off
  static const Form forms[] = {
      {"ld ?weak|volatile ?Space ?ca|cg|cs|lu|cv " HINTS "?Prefetch ?Vector Data", "*a?l", load, effect},
      {"ld ?mmio relaxed|acquire Scope ?Space " HINTS "?Prefetch ?Vector Data", "*a?l", load, effect},
      {"ld global nc ?ca|cg|cs " HINTS "?Prefetch ?Vector Data", "*a?l", load, effect},
      {"ldu ?global ?Vector Data", "*a", load, effect},
      {"st ?weak|volatile ?global|Shared|local|param|param::func ?wb|cg|cs|wt " HINTS "?Vector Data", "a*?l", store, effect},
      {"st ?mmio relaxed|release Scope ?global|Shared " HINTS "?Vector Data", "a*?l", store, effect},
      {"cp async ca|cg Shared global ?L2::cache_hint ?Prefetch", "**u?**", copy, effect},
      {"cp async commit_group|wait_all", "", ignore},
      {"cp async wait_group", "u", ignore},

      {"atom " ORDER "and|or|xor|exch b32|b64", "*a*?l", update, effect},
      {"atom " ORDER "add|min|max Long", "*a*?l", update, effect},
      {"atom " ORDER "inc|dec u32", "*a*?l", update, effect},
      {"atom " ORDER "add ?Vector Real", "*a*?l", update, effect},
      {"atom " ORDER "add|min|max noftz ?Vector Half", "*a*?l", update, effect},
      {"atom " ORDER "cas Bits", "t=att?l", compareExchange, effect},
      {"red " ORDER "and|or|xor b32|b64", "a*?l", update, effect},
      {"red " ORDER "add|min|max Long", "a*?l", update, effect},
      {"red " ORDER "inc|dec u32", "a*?l", update, effect},
      {"red " ORDER "add ?Vector Real", "a*?l", update, effect},
      {"red " ORDER "add|min|max noftz ?Vector Half", "a*?l", update, effect},
      {"membar cta|gl|sys", "", fence, effect},
      {"fence ?sc|acq_rel|acquire|release Scope", "", fence, effect},

      {"cvta ?to Space u64", "t=*", convertAddress},
      {"isspacep global|Shared|local|const", "p=*", isInSpace},
      {"prefetch|prefetchu ?global|local L1|L2|EvictL2", "*", ignore},
      {"pmevent ?mask", "u", ignore},
      {"applypriority|discard ?global L2|EvictL2", "**", ignore},
      {"createpolicy fractional|range|cvt ?global L2|EvictL2 ?EvictL2 b64", "t=?***",
       [](Emitter &e, Values) -> Value * { return e.getInt64(0); }},
  };
  // clang-format on
  return forms;
}

} // namespace coral::ptx
