//===- LowerMemory.cpp - Variables, atomics and fences --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pointers keep their address spaces, which x86 treats all alike.

#include "Passes.h"

#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace coral::cpu {

/// PTX keeps the address of workgroup memory in 32 bits. Those are enough to
/// tell the distance from its start.
static void widenShortAddresses(Function &function, Value *memory) {
  for (Instruction &cast : make_early_inc_range(instructions(function))) {
    if (!isa<IntToPtrInst>(cast) || cast.getType() != memory->getType())
      continue;
    IRBuilder<> builder(&cast);
    Value *distance = builder.CreateSub(
        builder.CreateZExtOrTrunc(cast.getOperand(0), builder.getInt32Ty()),
        builder.CreatePtrToInt(memory, builder.getInt32Ty()));
    // A base may lie before the start, with an offset still to come.
    cast.replaceAllUsesWith(builder.CreatePtrAdd(
        memory, builder.CreateSExt(distance, builder.getInt64Ty())));
    cast.eraseFromParent();
  }
}

uint64_t placeWorkgroupVariables(const Invocation &invocation) {
  Function &function = invocation.function();
  const DataLayout &layout = function.getDataLayout();
  auto isHere = [&](const Use &use) {
    auto *instruction = dyn_cast<Instruction>(use.getUser());
    return instruction && instruction->getFunction() == &function;
  };
  // A declaration names the memory that a launch adds after the variables.
  SmallVector<GlobalVariable *> variables, declarations;
  for (GlobalVariable &variable : function.getParent()->globals())
    if (variable.getAddressSpace() == SharedSpace &&
        any_of(variable.uses(), isHere))
      (variable.isDeclaration() ? declarations : variables)
          .push_back(&variable);
  variables.append(declarations);

  IRBuilder<> prologue(invocation.prologueEnd());
  Value *memory = loadInvariant(prologue, prologue.getPtrTy(SharedSpace),
                                invocation.arg(Invocation::Workgroup),
                                offsetof(host::Workgroup, memory));
  widenShortAddresses(function, memory);
  uint64_t end = 0;
  for (GlobalVariable *variable : variables) {
    end = alignTo(end, layout.getPreferredAlign(variable));
    variable->replaceUsesWithIf(
        prologue.CreateConstInBoundsGEP1_64(prologue.getInt8Ty(), memory, end),
        isHere);
    if (!variable->isDeclaration())
      end += layout.getTypeAllocSize(variable->getValueType());
  }
  return end;
}

Status placePrivateVariables(const Invocation &invocation, FrameLayout &frame) {
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : instructions(invocation.function()))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction))
      variables.push_back(variable);

  IRBuilder<> prologue(invocation.prologueEnd());
  for (AllocaInst *variable : variables) {
    auto size = variable->getAllocationSize(variable->getDataLayout());
    if (!size)
      return unsupported(*variable, "a variable of unknown size");
    if (invocation.schedule == Schedule::Run && *size <= largestStackVariable) {
      variable->moveBefore(invocation.function().getEntryBlock().begin());
      continue;
    }
    if (variable->getAlign() > host::memoryAlignment)
      return unsupported(*variable, "a variable aligned to more than " +
                                        Twine(host::memoryAlignment));
    for (User *user : make_early_inc_range(variable->users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
        marker->eraseFromParent();
    variable->replaceAllUsesWith(
        frame.address(prologue, frame.allocate(*size, variable->getAlign())));
    variable->eraseFromParent();
  }
  return {};
}

static bool isInWorkgroupMemory(const Value *pointer) {
  return pointer->getType()->getPointerAddressSpace() == SharedSpace;
}

void lowerAtomics(Function &function) {
  SyncScope::ID block = function.getContext().getOrInsertSyncScopeID("block");
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    if (!instruction.isAtomic())
      continue;
    auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
    if (update && isInWorkgroupMemory(update->getPointerOperand()))
      lowerAtomicRMWInst(update);
    else if (exchange && isInWorkgroupMemory(exchange->getPointerOperand()))
      lowerAtomicCmpXchgInst(exchange);
    else if (isa<FenceInst>(instruction) &&
             getAtomicSyncScopeID(&instruction) == block)
      instruction.eraseFromParent();
    else
      setAtomicSyncScopeID(&instruction, SyncScope::System);
  }
}

} // namespace coral::cpu
