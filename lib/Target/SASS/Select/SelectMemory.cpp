//===- SelectMemory.cpp - Selects addresses, accesses and atomics ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Prepare/Prepare.h"
#include "Select/Selector.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"

#include "llvm/Support/FormatVariadic.h"

using namespace coral;
using namespace coral::sass;

using llvm::dyn_cast;
using llvm::Instruction;

static const Operand zero = Operand::zero();

struct Selector::Address {
  unsigned space;
  Operand base;
  int32_t offset;
  uint32_t object = 0;
  /// Nothing writes it while the kernel runs.
  bool readOnly = false;

  Operand getOffset(unsigned extra = 0) const {
    return Operand::imm(uint32_t(offset) + extra);
  }
};

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

static bool isUsedIn(const llvm::Value &value, const llvm::Function &function) {
  return llvm::any_of(value.users(), [&](const llvm::User *user) {
    auto *inst = dyn_cast<Instruction>(user);
    return inst ? inst->getFunction() == &function
                : llvm::isa<llvm::ConstantExpr>(user) &&
                      isUsedIn(*user, function);
  });
}

Parts Selector::getAddressOf(llvm::GlobalVariable &variable) {
  if (variable.getAddressSpace() != SharedSpace) {
    Result<Operand> address = context.data.getAddress(variable);
    return address ? split(*address, 2)
                   : refuse(address.failure().message, variable.getType());
  }
  if (!context.kernel)
    return refuse("workgroup memory must be named by the kernel itself",
                  variable.getType());
  // A declaration names what the launch adds after all other variables.
  if (variable.isDeclaration())
    for (llvm::GlobalVariable &other : input.getParent()->globals())
      if (other.getAddressSpace() == SharedSpace && !other.isDeclaration() &&
          isUsedIn(other, input))
        get(&other);
  uint64_t offset = llvm::alignTo(context.kernel->sharedBytes,
                                  layout.getPreferredAlign(&variable));
  uint64_t end =
      offset +
      (variable.isDeclaration()
           ? 0
           : layout.getTypeAllocSize(variable.getValueType()).getFixedValue());
  if (end > context.chip.maxSharedBytesPerBlock)
    return refuse(
        llvm::formatv(
            "the workgroup variables take at least {0} bytes, but {1} has {2}",
            end, context.chip.name, context.chip.maxSharedBytesPerBlock),
        variable.getType());
  context.kernel->sharedBytes = end;
  return {Operand::imm(context.chip.reservedSharedBytes + offset), zero};
}

Parts Selector::addScaledIndex(const Parts &base, llvm::Value *index,
                               const llvm::APInt &scale) {
  Parts factor = split(Operand::imm(scale.getZExtValue()), 2);
  if (scale.getBitWidth() == 32)
    return {multiply(extend(index, true, 1)[0], factor[0], base[0]), zero};

  Parts words = extend(index, true, 2);
  bool isUnsigned =
      words[1].isZero() ||
      llvm::MaskedValueIsZero(
          index,
          llvm::APInt::getBitsSetFrom(
              index->getType()->getIntegerBitWidth(),
              std::min(31U, index->getType()->getIntegerBitWidth() - 1)),
          layout);
  if (scale.isIntN(31) &&
      (isUnsigned || llvm::ComputeMaxSignificantBits(index, layout) <= 32))
    return computeParts(Opcode::IMAD_WIDE, {isUnsigned ? Mod::U32 : Mod::S32},
                        {words[0], factor[0], join(base)});
  Parts sum = computeParts(Opcode::IMAD_WIDE, {Mod::U32},
                           {words[0], factor[0], join(base)});
  sum[1] = multiply(words[1], factor[0], multiply(words[0], factor[1], sum[1]));
  return sum;
}

Parts Selector::selectAddress(llvm::GetElementPtrInst &address) {
  unsigned bits = layout.getIndexTypeSizeInBits(address.getType());
  llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4> indices;
  llvm::APInt offset(bits, 0);
  address.collectOffset(layout, bits, indices, offset);
  Parts parts = get(address.getPointerOperand());
  for (auto &[index, scale] : indices)
    parts = addScaledIndex(parts, index, scale);
  Parts addend = split(Operand::imm(offset.getZExtValue()), 2);
  return bits == 32 ? Parts{add(parts[0], addend[0]), zero}
                    : addWide(parts, addend);
}

static bool isParamBlock(const llvm::Value *variable) {
  auto *argument = dyn_cast<llvm::Argument>(variable);
  return argument && argument->hasByValAttr();
}

Selector::Address Selector::getAddress(llvm::Value *pointer, unsigned bytes) {
  auto [base, offset] = splitConstantOffset(pointer, layout);
  SmallVector<const llvm::Value *, 2> variables;
  llvm::getUnderlyingObjects(base, variables, nullptr, 0);
  unsigned space = llvm::all_of(variables, isParamBlock)
                       ? ParamSpace
                       : pointer->getType()->getPointerAddressSpace();

  bool isBank = space == ParamSpace || space == ConstantSpace;
  if (isBank ? offset < 0 || offset + bytes > INT16_MAX
             : !llvm::isInt<23>(offset))
    std::tie(base, offset) = std::pair(pointer, 0);
  Parts words = get(base);
  Address address{space, space == GlobalSpace ? join(words) : words[0],
                  int32_t(offset)};
  address.readOnly = isReadOnly(base);
  if (variables.size() == 1 && llvm::isIdentifiedObject(variables[0]))
    address.object =
        objects.try_emplace(variables[0], objects.size() + 1).first->second;
  return address;
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

Modifiers Selector::getStrength(llvm::SyncScope::ID scope) {
  llvm::StringRef name =
      input.getContext().getSyncScopeName(scope).value_or("");
  return {name == "block" || scope == llvm::SyncScope::SingleThread
              ? Mod::STRONG_SM
          : name == "device" ? Mod::STRONG_GPU
                             : Mod::STRONG_SYS};
}

Parts Selector::selectAccess(const MemoryAccess &access, Modifiers order,
                             bool ordered) {
  unsigned bytes = layout.getTypeStoreSize(access.type),
           words = countWords(access.type);
  Address address = getAddress(*access.pointer, bytes);
  address.readOnly |=
      access.inst->hasMetadata(llvm::LLVMContext::MD_invariant_load);
  bool isBank = address.space == ParamSpace || address.space == ConstantSpace;
  if (access.type->isAggregateType() || words != llvm::divideCeil(bytes, 4) ||
      (isBank && access.stored) ||
      (!isBank && address.space != PrivateSpace &&
       address.space != GlobalSpace && address.space != SharedSpace))
    return refuse("this kind of memory access is not supported",
                  access.inst->getType());

  uint8_t bank = address.space == ParamSpace ? 0 : isa::dataBank;
  if (isBank && address.base.isImm() && !access.guard && bytes >= 4 &&
      address.base.getBits() + address.offset + bytes <= INT16_MAX)
    return split(Operand::cbank(bank, address.base.getBits() + address.offset),
                 words);

  Opcode opcode = address.space == SharedSpace
                      ? (access.stored ? Opcode::STS : Opcode::LDS)
                  : address.space == PrivateSpace
                      ? (access.stored ? Opcode::STL : Opcode::LDL)
                  : isBank ? Opcode::LDC
                           : (access.stored ? Opcode::STG : Opcode::LDG);
  Modifiers modifiers = address.space != GlobalSpace ? Modifiers()
                        : opcode == Opcode::LDG && address.readOnly && !ordered
                            ? Modifiers{Mod::CONSTANT}
                            : order;
  Parts data = access.stored ? getWords(access.stored) : Parts();
  Operand guard = access.guard ? getOne(access.guard) : Operand::always();
  for (unsigned done = 0, step; done < words; done += step) {
    step = std::min<unsigned>(
        {std::bit_floor(words - done), isBank ? 2U : 4U,
         unsigned(std::max<uint64_t>(access.align.value() / 4, 1))});
    SmallVector<Operand> sources = {address.base, zero,
                                    address.getOffset(4 * done)};
    if (isBank)
      sources = {Operand::cbank(bank, address.offset + 4 * done), address.base};
    if (access.stored)
      sources.push_back(join(ArrayRef(data).slice(done, step)));
    Modifiers size = bytes < 4 ? Modifiers{bytes == 1 ? Mod::U8 : Mod::U16}
                               : getSizeModifier(step);
    Inst &inst = emit(opcode, modifiers | size, sources);
    inst.guard = guard;
    inst.object = address.object;
    inst.ordered = ordered;
    if (access.stored)
      continue;
    data.append(split(define(inst), step));
    if (inst.isGuarded())
      inst.otherwise = zero;
  }
  return access.stored ? Parts() : fromWords(data, access.type);
}

static Modifiers getAtomicOperation(const llvm::AtomicRMWInst &atomic) {
  using Atomic = llvm::AtomicRMWInst;
  bool isWide = atomic.getType()->getScalarSizeInBits() == 64;
  Modifiers plain = {isWide ? Mod::B64 : Mod::U32},
            withSign = {isWide ? Mod::S64 : Mod::S32};
  switch (atomic.getOperation()) {
  case Atomic::Xchg:
    return plain | Mod::EXCH;
  case Atomic::And:
    return plain | Mod::AND;
  case Atomic::Or:
    return plain | Mod::OR;
  case Atomic::Xor:
    return plain | Mod::XOR;
  case Atomic::Min:
    return withSign | Mod::MIN;
  case Atomic::Max:
    return withSign | Mod::MAX;
  case Atomic::UMin:
    return plain | Mod::MIN;
  case Atomic::UMax:
    return plain | Mod::MAX;
  case Atomic::FAdd:
    return {Mod::ADD, isWide ? Mod::F64 : Mod::F32};
  default:
    return plain | Mod::ADD;
  }
}

Parts Selector::selectAtomic(llvm::AtomicRMWInst &atomic) {
  Address address = getAddress(atomic.getPointerOperand(), 0);
  Parts data = get(atomic.getValOperand());
  if (atomic.getOperation() == llvm::AtomicRMWInst::Sub)
    data = addWide(Parts(data.size(), zero), data, true);
  Modifiers modifiers = getAtomicOperation(atomic);
  SmallVector<Operand> sources = {address.base, zero, address.getOffset(),
                                  join(data)};

  Opcode opcode = Opcode::ATOMS;
  if (address.space == GlobalSpace) {
    opcode = atomic.use_empty() && !modifiers.has(Mod::EXCH) ? Opcode::REDG
                                                             : Opcode::ATOMG;
    modifiers = modifiers | getStrength(atomic.getSyncScopeID());
  } else if (atomic.use_empty() && modifiers.has(Mod::ADD) &&
             sources.back().isImm(1)) {
    // Lanes that hit one counter are served in one step.
    opcode = Opcode::ATOMS_POPC_INC;
    modifiers = {};
    sources.pop_back();
  }
  Inst &inst = emit(opcode, modifiers, sources);
  inst.object = address.object;
  return atomic.use_empty() ? Parts() : split(define(inst), data.size());
}

Parts Selector::selectCompareExchange(llvm::AtomicCmpXchgInst &exchange) {
  Address address = getAddress(exchange.getPointerOperand(), 0);
  Parts expected = get(exchange.getCompareOperand());
  bool isGlobal = address.space == GlobalSpace;
  Modifiers modifiers = {expected.size() == 2 ? Mod::B64 : Mod::U32};
  Inst &inst = emit(
      isGlobal ? Opcode::ATOMG_CAS : Opcode::ATOMS_CAS,
      isGlobal ? modifiers | getStrength(exchange.getSyncScopeID()) : modifiers,
      {address.base, address.getOffset(), join(expected),
       join(get(exchange.getNewValOperand()))});
  inst.object = address.object;
  Parts result = split(define(inst), expected.size());
  Operand succeeded = Operand::always();
  for (auto [old, wanted] : llvm::zip(result, expected))
    succeeded = both(succeeded, compare({Mod::EQ, Mod::U32}, old, wanted));
  result.push_back(succeeded);
  return result;
}

void Selector::emitFence(llvm::SyncScope::ID scope,
                         llvm::AtomicOrdering ordering) {
  if (!llvm::isStrongerThanMonotonic(ordering))
    return;
  Mod kind = ordering == llvm::AtomicOrdering::SequentiallyConsistent
                 ? Mod::SC
                 : Mod::ALL;
  Modifiers strength = getStrength(scope);
  if (strength.has(Mod::STRONG_SM)) {
    emit(Opcode::MEMBAR, {kind, Mod::CTA}, {});
    return;
  }
  emit(Opcode::MEMBAR,
       {kind, strength.has(Mod::STRONG_GPU) ? Mod::GPU : Mod::SYS}, {});
  for (Opcode opcode : {Opcode::ERRBAR, Opcode::CGAERRBAR, Opcode::CCTL})
    emit(opcode, {}, {});
}

Selector::Selected Selector::selectMemory(Instruction &inst) {
  if (std::optional<MemoryAccess> access = MemoryAccess::match(inst))
    return selectAccess(*access, {}, false);

  // An ordering stronger than monotonic gets a fence on each side.
  auto fenced = [&](auto &atomic, llvm::AtomicOrdering ordering,
                    auto select) -> Selected {
    unsigned space = atomic.getPointerAddressSpace();
    llvm::Type *type = llvm::isa<llvm::LoadInst, llvm::StoreInst>(inst)
                           ? nullptr
                           : inst.getOperand(1)->getType();
    if (type && ((space != GlobalSpace && space != SharedSpace) ||
                 layout.getTypeSizeInBits(type) % 32 || countWords(type) > 2))
      return std::nullopt;
    emitFence(atomic.getSyncScopeID(), ordering);
    Parts parts = select();
    emitFence(atomic.getSyncScopeID(), ordering);
    return parts;
  };
  if (auto *load = dyn_cast<llvm::LoadInst>(&inst))
    return fenced(*load, load->getOrdering(), [&] {
      return selectAccess({load, &load->getOperandUse(0), nullptr, nullptr,
                           load->getType(), load->getAlign()},
                          getStrength(load->getSyncScopeID()), true);
    });
  if (auto *store = dyn_cast<llvm::StoreInst>(&inst))
    return fenced(*store, store->getOrdering(), [&] {
      llvm::Value *value = store->getValueOperand();
      return selectAccess({store, &store->getOperandUse(1), value, nullptr,
                           value->getType(), store->getAlign()},
                          getStrength(store->getSyncScopeID()), true);
    });
  if (auto *atomic = dyn_cast<llvm::AtomicRMWInst>(&inst))
    return fenced(*atomic, atomic->getOrdering(),
                  [&] { return selectAtomic(*atomic); });
  if (auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&inst))
    return fenced(*exchange, exchange->getMergedOrdering(),
                  [&] { return selectCompareExchange(*exchange); });

  if (auto *fence = dyn_cast<llvm::FenceInst>(&inst)) {
    // A barrier already orders the accesses of its workgroup.
    if (!getStrength(fence->getSyncScopeID()).has(Mod::STRONG_SM) ||
        !(isBarrier(inst.getNextNode()) || isBarrier(inst.getPrevNode())))
      emitFence(fence->getSyncScopeID(), fence->getOrdering());
    return Parts();
  }
  if (auto *address = dyn_cast<llvm::GetElementPtrInst>(&inst);
      address && !inst.getType()->isVectorTy())
    return selectAddress(*address);
  if (auto *variable = dyn_cast<llvm::AllocaInst>(&inst);
      variable && variable->isStaticAlloca()) {
    uint64_t bytes = std::min<uint64_t>(*variable->getAllocationSize(layout),
                                        mostStackBytes + 1);
    if (function.frameBytes + bytes > mostStackBytes)
      return refuse(llvm::formatv("the private variables take more than the "
                                  "{0} bytes that an invocation has",
                                  mostStackBytes),
                    inst.getType());
    uint32_t offset =
        function.allocateStack(bytes, variable->getAlign().value());
    return Parts{add(Operand::stackPointer(), Operand::imm(offset)), zero};
  }
  if (auto *cast = dyn_cast<llvm::AddrSpaceCastInst>(&inst)) {
    auto isTagged = [](unsigned space) {
      return space == SharedSpace || space == ConstantSpace;
    };
    Parts parts = get(cast->getPointerOperand());
    if (isTagged(cast->getDestAddressSpace()))
      parts[1] = zero;
    else if (isTagged(cast->getSrcAddressSpace()))
      parts[1] = Operand::imm(getSpaceTag(cast->getSrcAddressSpace()));
    return parts;
  }
  return std::nullopt;
}
