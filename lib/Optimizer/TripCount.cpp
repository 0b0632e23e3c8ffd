//===- TripCount.cpp - Counts the iterations of a loop --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TripCount.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace coral;

const SCEVAddRecExpr *coral::getLinear(Value *value, const Loop &loop,
                                       ScalarEvolution &evolution) {
  if (!value->getType()->isIntegerTy(32))
    return nullptr;
  auto *linear = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(value));
  return linear && linear->getLoop() == &loop && linear->isAffine() ? linear
                                                                    : nullptr;
}

static bool isUpperBound(CmpInst::Predicate stays) {
  return ICmpInst::isLT(stays) || ICmpInst::isLE(stays);
}

std::optional<TripCount> TripCount::find(const Loop &loop,
                                         ScalarEvolution &evolution) {
  BasicBlock *latch = loop.getLoopLatch();
  auto *branch = dyn_cast<BranchInst>(latch->getTerminator());
  if (!branch || !loop.isLoopExiting(latch))
    return std::nullopt;
  TripCount count;
  if (const SCEV *known = evolution.getExitCount(&loop, latch);
      !isa<SCEVCouldNotCompute>(known) && known->getType()->isIntegerTy(32)) {
    count.known = known;
    return count;
  }

  auto *compare = dyn_cast<ICmpInst>(branch->getCondition());
  if (!compare || compare->isEquality())
    return std::nullopt;
  count.stays = loop.contains(branch->getSuccessor(0))
                    ? compare->getPredicate()
                    : compare->getInversePredicate();
  Value *counter = compare->getOperand(0), *bound = compare->getOperand(1);
  if (loop.isLoopInvariant(counter)) {
    std::swap(counter, bound);
    count.stays = CmpInst::getSwappedPredicate(count.stays);
  }
  const SCEVAddRecExpr *linear = getLinear(counter, loop, evolution);
  auto *step = linear ? dyn_cast<SCEVConstant>(linear->getOperand(1)) : nullptr;
  if (!step || !loop.isLoopInvariant(bound) ||
      step->getAPInt().isMinSignedValue() ||
      isUpperBound(count.stays) == step->getAPInt().isNegative())
    return std::nullopt;
  count.first = linear->getStart();
  count.bound = evolution.getSCEV(bound);
  count.step = step->getAPInt();
  return count;
}

SmallVector<const SCEV *, 2> TripCount::getInputs() const {
  if (known)
    return {known};
  return {first, bound};
}

TripCount::Built TripCount::build(IRBuilderBase &builder,
                                  Expander expand) const {
  if (known)
    return {expand(known), builder.getTrue()};

  Value *from = expand(first), *to = expand(bound);
  bool rises = isUpperBound(stays), isSigned = CmpInst::isSigned(stays);
  // From the first value to the last that stays.
  Value *distance =
      rises ? builder.CreateSub(to, from) : builder.CreateSub(from, to);
  if (CmpInst::isStrictPredicate(stays))
    distance = builder.CreateSub(distance, builder.getInt32(1));
  Value *repeats = builder.CreateAdd(
      builder.CreateUDiv(distance, builder.getInt(step.abs())),
      builder.getInt32(1));

  // One step beyond the bound must still fit in the type.
  APInt end = isSigned ? APInt::getSignedMinValue(32) : APInt::getZero(32);
  if (rises)
    --end;
  return {builder.CreateSelect(builder.CreateICmp(stays, from, to), repeats,
                               builder.getInt32(0)),
          builder.CreateICmp(CmpInst::getNonStrictPredicate(stays), to,
                             builder.getInt(end - step))};
}
