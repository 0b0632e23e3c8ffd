//===- GangBuilder.cpp - Builds code for the lanes of a gang --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GangBuilder.h"
#include "../Passes.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace coral::cpu {

unsigned elementsOf(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

Type *GangBuilder::widen(Type *type) const {
  if (auto *array = dyn_cast<ArrayType>(type))
    return ArrayType::get(widen(array->getElementType()),
                          array->getNumElements());
  if (type->isStructTy())
    return StructType::get(
        Context, map_to_vector(type->subtypes(),
                               [&](Type *member) { return widen(member); }));
  return FixedVectorType::get(type->getScalarType(), width * elementsOf(type));
}

Value *GangBuilder::assemble(Type *type,
                             function_ref<Value *(unsigned)> member) {
  Value *result = PoisonValue::get(type);
  uint64_t count = type->isArrayTy() ? type->getArrayNumElements()
                                     : type->getStructNumElements();
  for (unsigned i = 0; i < count; ++i)
    result = CreateInsertValue(result, member(i), i);
  return result;
}

Value *GangBuilder::splat(Value *value) {
  Type *type = value->getType();
  if (type->isAggregateType())
    return assemble(widen(type), [&](unsigned i) {
      return splat(CreateExtractValue(value, i));
    });
  if (!type->isVectorTy())
    return CreateVectorSplat(width, value);
  if (elementsOf(type) == 1)
    return splat(CreateExtractElement(value, uint64_t(0)));
  SmallVector<int> indices;
  for (unsigned lane = 0; lane < width; ++lane)
    append_range(indices, seq<int>(elementsOf(type)));
  return CreateShuffleVector(value, indices);
}

Constant *GangBuilder::steps(Type *type, int64_t step) const {
  SmallVector<Constant *, 16> numbers;
  for (int64_t lane = 0; lane < width; ++lane)
    numbers.push_back(ConstantInt::get(type, lane * step, /*IsSigned=*/true,
                                       /*ImplicitTrunc=*/true));
  return ConstantVector::get(numbers);
}

Value *GangBuilder::vectorOf(Value *original) {
  Shape shape = shapes.of(original);
  Value *value = baseOf(original);
  if (shape.varies)
    return value;
  if (shape.isUniform())
    return splat(value);
  if (value->getType()->isPointerTy())
    return CreatePtrAdd(value, steps(getInt64Ty(), shape.stride));
  return CreateAdd(splat(value), steps(value->getType(), shape.stride));
}

Value *GangBuilder::laneOf(Value *original, Value *lane) {
  Shape shape = shapes.of(original);
  Value *value = baseOf(original);
  Type *type = original->getType();
  if (shape.isUniform())
    return value;
  if (!shape.varies) {
    Type *number = type->isPointerTy() ? getInt64Ty() : type;
    Value *offset = CreateMul(CreateZExtOrTrunc(lane, number),
                              ConstantInt::getSigned(number, shape.stride));
    return type->isPointerTy() ? CreatePtrAdd(value, offset)
                               : CreateAdd(value, offset);
  }
  // A scalar access does this arithmetic for nothing.
  if (isa<GetElementPtrInst, ZExtInst, SExtInst>(original))
    return copy(*cast<Instruction>(original),
                [&](Value *operand) { return laneOf(operand, lane); });
  return extractLane(value, type, lane);
}

Value *GangBuilder::extractLane(Value *wide, Type *type, Value *lane) {
  if (type->isAggregateType())
    return assemble(type, [&](unsigned i) {
      return extractLane(CreateExtractValue(wide, i),
                         ExtractValueInst::getIndexedType(type, i), lane);
    });
  if (!type->isVectorTy())
    return CreateExtractElement(wide, lane);
  Value *first = CreateMul(lane, getInt32(elementsOf(type)));
  Value *result = PoisonValue::get(type);
  for (unsigned i = 0; i < elementsOf(type); ++i)
    result = CreateInsertElement(
        result, CreateExtractElement(wide, CreateAdd(first, getInt32(i))), i);
  return result;
}

Instruction *GangBuilder::copy(Instruction &original,
                               function_ref<Value *(Value *)> operandFor) {
  Instruction *result = original.clone();
  for (Use &operand : result->operands())
    operand = operandFor(operand);
  result->dropPoisonGeneratingAnnotations();
  result->dropUnknownNonDebugMetadata(LLVMContext::MD_invariant_load);
  return Insert(result);
}

Value *GangBuilder::spread(Value *lanes, Type *wide) {
  unsigned each = elementsOf(wide) / width;
  return each == 1
             ? lanes
             : CreateShuffleVector(lanes, createReplicatedMask(each, width));
}

Value *GangBuilder::blend(Value *lanes, Value *chosen, Value *other) {
  if (isTrue(lanes))
    return chosen;
  if (!chosen->getType()->isAggregateType())
    return CreateSelect(spread(lanes, chosen->getType()), chosen, other);
  return assemble(chosen->getType(), [&](unsigned i) {
    Value *member = CreateExtractValue(chosen, i);
    return blend(lanes, member, CreateExtractValue(other, i));
  });
}

bool GangBuilder::isTrue(Value *condition) {
  auto *constant = dyn_cast<Constant>(condition);
  return constant && constant->isAllOnesValue();
}

Value *GangBuilder::bitsOf(Value *lanes) {
  return CreateBitCast(lanes, getIntNTy(width));
}

Value *GangBuilder::anyOf(Value *lanes) {
  return lanes == active ? getTrue() : CreateIsNotNull(bitsOf(lanes));
}

Value *GangBuilder::allOf(Value *lanes) {
  if (isTrue(lanes))
    return getTrue();
  return CreateICmpEQ(bitsOf(lanes),
                      Constant::getAllOnesValue(getIntNTy(width)));
}

Value *GangBuilder::activeWhere(Value *condition, bool wanted) {
  if (!condition)
    return active;
  Value *holds = vectorOf(condition);
  if (!wanted)
    holds = CreateNot(holds);
  if (isTrue(holds))
    return active;
  return isTrue(active) ? holds : CreateLogicalAnd(active, holds);
}

Value *GangBuilder::reduce(Intrinsic::ID id, Value *lanes, Value *wide) {
  Value *neutral =
      getReductionIdentity(id, wide->getType()->getScalarType(), {});
  return CreateUnaryIntrinsic(id, blend(lanes, wide, splat(neutral)));
}

Value *GangBuilder::lanesIn(Value *bits) {
  Value *own = CreateShl(splat(getInt32(1)), steps(getInt32Ty(), 1));
  return CreateIsNotNull(CreateAnd(splat(bits), own));
}

BasicBlock *GangBuilder::createBlock(const Twine &name) {
  return BasicBlock::Create(Context, name, GetInsertBlock()->getParent());
}

Value *GangBuilder::choose(Value *condition, Emitter likely, Emitter unlikely) {
  if (isTrue(condition))
    return likely();
  BasicBlock *sides[] = {createBlock("likely"), createBlock("unlikely")};
  BasicBlock *merge = createBlock("chosen");
  CreateCondBr(CreateFreeze(condition), sides[0], sides[1],
               MDBuilder(Context).createLikelyBranchWeights());
  Value *results[2];
  for (unsigned i : {0, 1}) {
    SetInsertPoint(sides[i]);
    results[i] = i == 0 ? likely() : unlikely();
    sides[i] = GetInsertBlock();
    CreateBr(merge);
  }
  SetInsertPoint(merge);
  if (!results[0] || results[0]->getType()->isVoidTy())
    return nullptr;
  PHINode *result = CreatePHI(results[0]->getType(), 2);
  for (auto [value, side] : zip(results, sides))
    result->addIncoming(value, side);
  return result;
}

Value *GangBuilder::forEachLane(Value *lanes, Type *type,
                                function_ref<Value *(Value *)> body) {
  Value *bits = CreateZExt(bitsOf(lanes), getInt32Ty());
  BasicBlock *before = GetInsertBlock();
  BasicBlock *test = createBlock("lanes"), *step = createBlock("lane");
  BasicBlock *after = createBlock("lanes.done");
  CreateBr(test);

  SetInsertPoint(test);
  PHINode *pending = CreatePHI(getInt32Ty(), 2, "pending");
  PHINode *results = type->isVoidTy() ? nullptr : CreatePHI(widen(type), 2);
  CreateCondBr(CreateIsNull(pending), after, step);

  SetInsertPoint(step);
  Value *lane = CreateBinaryIntrinsic(Intrinsic::cttz, pending, getTrue());
  Value *result = body(lane);
  if (results) {
    Value *own = CreateICmpEQ(splat(lane), steps(getInt32Ty(), 1));
    results->addIncoming(Constant::getNullValue(results->getType()), before);
    results->addIncoming(blend(own, splat(result), results), step);
  }
  pending->addIncoming(bits, before);
  pending->addIncoming(CreateAnd(pending, CreateSub(pending, getInt32(1))),
                       step);
  markBounded(*CreateBr(test));
  SetInsertPoint(after);
  return results;
}

} // namespace coral::cpu
