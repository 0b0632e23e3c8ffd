//===- ExpandMaskedAccesses.cpp - Bounds checks as branches ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's scalarize-masked-mem-intrin gives each access a branch of its own
// and starts over after each, which is quadratic. The waist has a masked access
// for every scalar, so this takes a run of them at a time.

#include "coral/Target/CodeGen/CodeGen.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace coral::codegen {
namespace {

/// The only element of a `<1 x T>`.
Value *scalarOf(IRBuilderBase &builder, Value *vector) {
  if (Value *element = findScalarElement(vector, 0))
    return element;
  return builder.CreateExtractElement(vector, uint64_t(0));
}

/// A view of llvm.masked.load or llvm.masked.store.
struct Access {
  static std::optional<Access> match(Instruction &instruction) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call ||
        !is_contained({Intrinsic::masked_load, Intrinsic::masked_store},
                      call->getIntrinsicID()))
      return std::nullopt;
    Access access{call};
    auto *type = dyn_cast<FixedVectorType>(access.mask()->getType());
    if (!type || type->getNumElements() != 1)
      return std::nullopt;
    return access;
  }

  bool isLoad() const {
    return call->getIntrinsicID() == Intrinsic::masked_load;
  }
  unsigned pointerIndex() const { return isLoad() ? 0 : 1; }
  Value *pointer() const { return call->getArgOperand(pointerIndex()); }
  Align align() const {
    return call->getParamAlign(pointerIndex()).valueOrOne();
  }
  Value *mask() const { return call->getArgOperand(pointerIndex() + 1); }
  /// What a store writes, or what a load gives when it is masked off.
  Value *data() const { return call->getArgOperand(isLoad() ? 2 : 0); }

  /// Equal for two accesses if their masks are.
  Value *condition() const {
    Value *element = findScalarElement(mask(), 0);
    return element ? element : mask();
  }

  IntrinsicInst *call;
};

/// Accesses under one condition, which can all move down to the last of them.
using Run = SmallVector<Access, 4>;

bool usesRun(const Instruction &instruction, const Run &run) {
  return any_of(run, [&](Access access) {
    return is_contained(instruction.operand_values(), access.call);
  });
}

/// The extractelement that follows a load is part of it.
bool isUnwrap(const Value *value) { return isa<ExtractElementInst>(value); }

/// Moves the unwrapping of each load to its first use, so that it does not end
/// a run.
void sinkUnwraps(BasicBlock &block) {
  DenseSet<Value *> pending;
  for (Instruction &instruction : make_early_inc_range(block)) {
    for (Value *operand : instruction.operand_values())
      if (pending.erase(operand))
        cast<Instruction>(operand)->moveBefore(instruction.getIterator());
    if (isUnwrap(&instruction))
      pending.insert(&instruction);
  }
}

void collectRuns(BasicBlock &block, SmallVectorImpl<Run> &runs) {
  constexpr size_t longestRun = 32;
  Run run;
  auto finish = [&] {
    if (!run.empty())
      runs.push_back(std::exchange(run, {}));
  };
  for (Instruction &instruction : block) {
    std::optional<Access> access = Access::match(instruction);
    if (!access) {
      if (instruction.mayReadOrWriteMemory() ||
          instruction.mayHaveSideEffects() || usesRun(instruction, run))
        finish();
      continue;
    }
    if (!run.empty() && (run.front().condition() != access->condition() ||
                         run.size() == longestRun || usesRun(instruction, run)))
      finish();
    run.push_back(*access);
  }
  finish();
}

void replaceVector(IRBuilderBase &builder, Instruction *vector, Value *scalar) {
  for (User *user : make_early_inc_range(vector->users())) {
    if (isUnwrap(user)) {
      user->replaceAllUsesWith(scalar);
      cast<Instruction>(user)->eraseFromParent();
    }
  }
  if (!vector->use_empty())
    vector->replaceAllUsesWith(builder.CreateInsertElement(
        PoisonValue::get(vector->getType()), scalar, uint64_t(0)));
}

void expand(const Run &run) {
  Instruction *last = run.back().call;
  IRBuilder<> builder(last);
  Value *condition = scalarOf(builder, run.front().mask());
  SmallVector<Value *, 4> data;
  for (Access access : run)
    data.push_back(scalarOf(builder, access.data()));

  BasicBlock *head = last->getParent();
  Instruction *guarded = SplitBlockAndInsertIfThen(condition, last, false);
  for (auto [access, value] : zip(run, data)) {
    builder.SetInsertPoint(guarded);
    builder.SetCurrentDebugLocation(access.call->getDebugLoc());
    if (!access.isLoad()) {
      builder.CreateAlignedStore(value, access.pointer(), access.align());
      continue;
    }
    Value *loaded = builder.CreateAlignedLoad(value->getType(),
                                              access.pointer(), access.align());
    builder.SetInsertPoint(last->getParent()->begin());
    PHINode *merged = builder.CreatePHI(value->getType(), 2);
    merged->addIncoming(loaded, guarded->getParent());
    merged->addIncoming(value, head);
    builder.SetInsertPoint(last);
    replaceVector(builder, access.call, merged);
  }
  for (Access access : run)
    access.call->eraseFromParent();
}

} // namespace

void expandMaskedAccesses(Function &function) {
  SmallVector<Run> runs;
  for (BasicBlock &block : function) {
    sinkUnwraps(block);
    collectRuns(block, runs);
  }
  // Backwards, so that a split moves only the instructions up to the last one.
  for (const Run &run : reverse(runs))
    expand(run);
}

} // namespace coral::codegen
