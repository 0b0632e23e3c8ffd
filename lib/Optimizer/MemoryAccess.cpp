//===- MemoryAccess.cpp - One view of plain and guarded accesses ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace coral;

/// The scalar in every lane of `mask`, if one is at hand.
static Value *findCondition(Value *mask) {
  if (cast<FixedVectorType>(mask->getType())->getNumElements() > 1)
    return getSplatValue(mask);
  if (Value *element = findScalarElement(mask, 0))
    return element;
  auto *cast = dyn_cast<BitCastInst>(mask);
  return cast && cast->getSrcTy()->isIntegerTy(1) ? cast->getOperand(0)
                                                  : nullptr;
}

std::optional<MemoryAccess> MemoryAccess::match(Instruction &inst) {
  if (auto *load = dyn_cast<LoadInst>(&inst); load && load->isSimple())
    return MemoryAccess{load,    &load->getOperandUse(0), nullptr,
                        nullptr, load->getType(),         load->getAlign()};
  if (auto *store = dyn_cast<StoreInst>(&inst); store && store->isSimple())
    return MemoryAccess{store,
                        &store->getOperandUse(1),
                        store->getValueOperand(),
                        nullptr,
                        store->getValueOperand()->getType(),
                        store->getAlign()};

  auto *call = dyn_cast<IntrinsicInst>(&inst);
  if (!call)
    return std::nullopt;
  MemoryAccess access{call};
  if (call->getIntrinsicID() == Intrinsic::masked_store) {
    access.stored = call->getArgOperand(0);
    access.type = access.stored->getType();
  } else if (call->getIntrinsicID() == Intrinsic::masked_load) {
    auto *otherwise = dyn_cast<Constant>(call->getArgOperand(2));
    if (!otherwise || !(otherwise->isNullValue() || isa<UndefValue>(otherwise)))
      return std::nullopt;
    access.type = call->getType();
  } else {
    return std::nullopt;
  }
  unsigned first = access.stored ? 1 : 0;
  access.pointer = &call->getArgOperandUse(first);
  access.align = call->getParamAlign(first).valueOrOne();
  access.guard = findCondition(call->getArgOperand(first + 1));
  if (!access.guard)
    return std::nullopt;
  return access;
}

void MemoryAccess::replaceGuard(Value *newGuard) const {
  IRBuilder<> builder(inst);
  if (stored)
    createStore(builder, stored, *pointer, align, newGuard);
  else
    inst->replaceAllUsesWith(
        createLoad(builder, type, *pointer, align, newGuard));
  inst->eraseFromParent();
}

static bool isSingleLane(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector && vector->getNumElements() == 1;
}

static Value *wrap(IRBuilderBase &builder, Value *scalar) {
  return builder.CreateInsertElement(FixedVectorType::get(scalar->getType(), 1),
                                     scalar, uint64_t(0));
}

static Value *unwrap(IRBuilderBase &builder, Value *vector) {
  if (Value *element = findScalarElement(vector, 0))
    return element;
  return builder.CreateExtractElement(vector, uint64_t(0));
}

static Value *createMask(IRBuilderBase &builder, Type *type, Value *guard) {
  if (isSingleLane(type))
    return wrap(builder, guard);
  return builder.CreateVectorSplat(cast<VectorType>(type)->getElementCount(),
                                   guard);
}

Value *coral::createLoad(IRBuilderBase &builder, Type *type, Value *pointer,
                         Align align, Value *guard) {
  // A plain access is scalar where it can be, which more passes understand.
  if (!guard && isSingleLane(type))
    return wrap(builder, builder.CreateAlignedLoad(type->getScalarType(),
                                                   pointer, align));
  if (!guard)
    return builder.CreateAlignedLoad(type, pointer, align);
  if (!type->isVectorTy())
    return unwrap(builder, createLoad(builder, FixedVectorType::get(type, 1),
                                      pointer, align, guard));
  return builder.CreateMaskedLoad(type, pointer, align,
                                  createMask(builder, type, guard),
                                  Constant::getNullValue(type));
}

void coral::createStore(IRBuilderBase &builder, Value *value, Value *pointer,
                        Align align, Value *guard) {
  if (!guard) {
    if (isSingleLane(value->getType()))
      value = unwrap(builder, value);
    builder.CreateAlignedStore(value, pointer, align);
    return;
  }
  if (!value->getType()->isVectorTy())
    value = wrap(builder, value);
  builder.CreateMaskedStore(value, pointer, align,
                            createMask(builder, value->getType(), guard));
}
