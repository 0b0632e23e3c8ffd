//===- SplitRegions.cpp - Make an invocation resumable --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each suspension becomes a return, and the code after it a region that the
// prologue can branch to. For a subgroup operation, a lane leaves its operands
// in the host::Subgroup and finds the result there.
//
// This breaks SSA form exactly where a value lives across a suspension. Such a
// value is stored to the frame where it is defined and loaded where the
// definition no longer dominates, so the code grows linearly.

#include "Passes.h"

using namespace llvm;

namespace coral::cpu {

static void recordState(const Invocation &invocation, Instruction *exit,
                        uint32_t state) {
  IRBuilder<> builder(exit);
  builder.CreateStore(
      builder.getInt32(state),
      invocation.schedule == Schedule::Phases
          ? invocation.arg(Invocation::Frame)
          : invocation.laneField(builder, offsetof(host::Subgroup, state)));
}

static void postOperands(const Invocation &invocation, Suspension suspension) {
  IRBuilder<> builder(suspension.call);
  auto field = [&](size_t offset) {
    return invocation.laneField(builder, offset);
  };
  if (suspension.wait() == host::Wait::Shuffle)
    builder.CreateStore(suspension.source(),
                        field(offsetof(host::Subgroup, source)));
  builder.CreateStore(suspension.mask(), field(offsetof(host::Subgroup, mask)));
  builder.CreateStore(suspension.value(),
                      field(offsetof(host::Subgroup, value)));
  builder.SetInsertPoint(suspension.call->getNextNode());
  suspension.call->replaceAllUsesWith(builder.CreateLoad(
      builder.getInt32Ty(), field(offsetof(host::Subgroup, value))));
}

static void cutControlFlow(const Invocation &invocation) {
  std::vector<Suspension> suspensions =
      Suspension::findAll(invocation.function());
  for (BasicBlock &block : invocation.function())
    if (isa<ReturnInst>(block.getTerminator()))
      recordState(invocation, block.getTerminator(),
                  host::makeState(0, host::Wait::Forever));

  Instruction *start = invocation.prologueEnd();
  IRBuilder<> builder(start);
  SwitchInst *dispatch = builder.CreateSwitch(
      invocation.arg(Invocation::Region), start->getSuccessor(0));
  start->eraseFromParent();

  for (uint32_t region = suspensions.size(); region > 0; --region) {
    Instruction *marker = suspensions[region - 1].call;
    host::Wait wait = suspensions[region - 1].wait();
    if (wait != host::Wait::Barrier)
      postOperands(invocation, suspensions[region - 1]);
    BasicBlock *before = marker->getParent();
    dispatch->addCase(builder.getInt32(region),
                      before->splitBasicBlock(marker, "region"));
    marker->eraseFromParent();
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    recordState(invocation, builder.CreateRetVoid(),
                host::makeState(region, wait));
  }
}

static void saveInFrame(Instruction &value, ArrayRef<Use *> uses,
                        FrameLayout &frame) {
  const DataLayout &layout = value.getDataLayout();
  // Flags take whole words, which vector code can move under a mask.
  Type *type = value.getType()->isIntegerTy(1)
                   ? Type::getInt32Ty(value.getContext())
                   : value.getType();
  Align align =
      std::min(layout.getABITypeAlign(type), Align(host::memoryAlignment));
  FrameLayout::Slot slot = frame.allocate(layout.getTypeAllocSize(type), align);
  IRBuilder<> builder(value.getContext());
  builder.SetInsertPoint(*value.getInsertionPointAfterDef());
  Value *stored = builder.CreateZExt(&value, type);
  builder.CreateAlignedStore(stored, frame.address(builder, slot), align);

  // A phi that lists a block twice must get the same value for both.
  SmallDenseMap<Instruction *, Value *> loadedBefore;
  for (Use *use : uses) {
    auto *place = cast<Instruction>(use->getUser());
    if (auto *phi = dyn_cast<PHINode>(place))
      place = phi->getIncomingBlock(*use)->getTerminator();
    Value *&loaded = loadedBefore[place];
    if (!loaded) {
      builder.SetInsertPoint(place);
      loaded = builder.CreateTrunc(
          builder.CreateAlignedLoad(type, frame.address(builder, slot), align),
          value.getType());
    }
    use->set(loaded);
  }
}

void splitRegions(const Invocation &invocation, FrameLayout &frame) {
  cutControlFlow(invocation);

  DominatorTree dominators(invocation.function());
  // Saving inserts instructions, after which comparing the order of two is
  // slow. So find all before changing any.
  MapVector<Instruction *, SmallVector<Use *, 2>> broken;
  for (Instruction &value : instructions(invocation.function()))
    for (Use &use : value.uses())
      if (!dominators.dominates(&value, use))
        broken[&value].push_back(&use);
  for (auto &[value, uses] : broken)
    saveInFrame(*value, uses, frame);
}

} // namespace coral::cpu
