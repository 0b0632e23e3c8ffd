//===- LowerGenericPointers.cpp - Accesses by address space ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A generic pointer is a global address as it is, a private one (which is below
// 16 MiB, where no buffer lies), or an offset under a tag in the high word. An
// access that could be in several spaces tests which. Unlike the hardware's
// generic instructions, this also reaches constant memory, and takes every
// atomic operation.

#include "Prepare/Prepare.h"
#include "coral/Optimizer/GenericPointers.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace coral;

constexpr uint64_t privateBytes = 1 << 24;

static Value *isInSpace(IRBuilderBase &builder, Value *bits, unsigned space) {
  if (space == PrivateSpace)
    return builder.CreateICmpULT(bits, builder.getInt64(privateBytes));
  Value *high =
      builder.CreateTrunc(builder.CreateLShr(bits, 32), builder.getInt32Ty());
  if (space != GlobalSpace)
    return builder.CreateICmpEQ(high,
                                builder.getInt32(sass::getSpaceTag(space)));
  return builder.CreateICmpSGE(bits, builder.getInt64(privateBytes));
}

/// Only its own invocation reaches private memory.
static void dropAtomicity(Instruction &inst) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&inst))
    lowerAtomicRMWInst(update);
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&inst))
    lowerAtomicCmpXchgInst(exchange);
}

static void retarget(Instruction &inst, Value *pointer) {
  findPointer(inst)->set(pointer);
  if (pointer->getType()->getPointerAddressSpace() == PrivateSpace)
    dropAtomicity(inst);
  else if (auto access = MemoryAccess::match(inst); access && access->guard)
    access->replaceGuard(access->guard); // The space is in the callee's name.
}

static void dispatch(Instruction &inst, GenericPointers::Spaces spaces) {
  if (!isa<LoadInst>(inst) && spaces.size() > 1)
    erase(spaces, ConstantSpace);
  IRBuilder<> builder(&inst);
  Value *pointer = *findPointer(inst);
  if (spaces.size() == 1)
    return retarget(inst, builder.CreateAddrSpaceCast(
                              pointer, builder.getPtrTy(spaces[0])));

  // Through an integer, so that LLVM never takes an access for safe to hoist.
  Value *bits = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  auto retargetTo = [&](Instruction &access, unsigned space) {
    builder.SetInsertPoint(&access);
    retarget(access,
             builder.CreateIntToPtr(space == GlobalSpace
                                        ? bits
                                        : builder.CreateAnd(bits, UINT32_MAX),
                                    builder.getPtrTy(space)));
  };
  std::ranges::stable_partition(
      spaces, [](unsigned space) { return space != GlobalSpace; });
  for (unsigned space : drop_end(spaces)) {
    builder.SetInsertPoint(&inst);
    Instruction *then, *otherwise;
    SplitBlockAndInsertIfThenElse(isInSpace(builder, bits, space), &inst, &then,
                                  &otherwise);
    Instruction *copy = inst.clone();
    copy->insertBefore(then->getIterator());
    if (!inst.use_empty()) {
      PHINode *result =
          PHINode::Create(inst.getType(), 2, "", inst.getIterator());
      inst.replaceAllUsesWith(result);
      result->addIncoming(copy, then->getParent());
      result->addIncoming(&inst, otherwise->getParent());
    }
    inst.moveBefore(otherwise->getIterator());
    retargetTo(*copy, space);
  }
  retargetTo(inst, spaces.back());
}

/// Address arithmetic in space 0 has 32 bits.
static void widenAddress(GetElementPtrInst &address) {
  IRBuilder<> builder(&address);
  Value *base = builder.CreateAddrSpaceCast(address.getPointerOperand(),
                                            builder.getPtrTy(GlobalSpace));
  address.replaceAllUsesWith(builder.CreateAddrSpaceCast(
      builder.CreateGEP(address.getSourceElementType(), base,
                        SmallVector<Value *>(address.indices())),
      address.getType()));
  address.eraseFromParent();
}

static bool isCastToGeneric(const User *user) {
  return isa<ConstantExpr>(user) &&
         (user->getType() == PointerType::getUnqual(user->getContext()) ||
          any_of(user->users(), isCastToGeneric));
}

void sass::lowerGenericPointers(Module &module) {
  for (GlobalVariable &variable : module.globals())
    if (any_of(variable.users(), isCastToGeneric))
      convertUsersOfConstantsToInstructions(&variable);

  // Rewriting hides where pointers come from, so all are looked at first.
  GenericPointers pointers(module);
  SmallVector<std::pair<Instruction *, GenericPointers::Spaces>> accesses;
  SmallVector<Instruction *> others;
  for (Function &function : module)
    for (Instruction &inst : instructions(function)) {
      auto *call = dyn_cast<IntrinsicInst>(&inst);
      if (call && getTestedSpace(*call))
        others.push_back(call);
      Use *access = findPointer(inst);
      Value *pointer =
          access ? access->get() : dyn_cast<GetElementPtrInst>(&inst);
      if (!pointer ||
          pointer->getType() != PointerType::getUnqual(inst.getContext()))
        continue;
      GenericPointers::Spaces spaces = pointers.getSpaces(pointer);
      if (spaces == GenericPointers::Spaces{PrivateSpace} && !inst.isAtomic())
        continue;
      if (access)
        accesses.emplace_back(&inst, std::move(spaces));
      else
        others.push_back(&inst);
    }

  for (auto &[inst, spaces] : accesses)
    dispatch(*inst, spaces);
  for (Instruction *inst : others) {
    auto *test = dyn_cast<IntrinsicInst>(inst);
    if (!test) {
      widenAddress(*cast<GetElementPtrInst>(inst));
      continue;
    }
    IRBuilder<> builder(test);
    Value *bits =
        builder.CreatePtrToInt(test->getArgOperand(0), builder.getInt64Ty());
    test->replaceAllUsesWith(isInSpace(builder, bits, *getTestedSpace(*test)));
    test->eraseFromParent();
  }
}
