//===- Origins.cpp - Follows values from unwritten memory -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Correct programs read unwritten memory all the time: they copy a structure
// that is half filled, or load what a `select` then discards. So, as in
// MemorySanitizer (Stepanov and Serebryany, CGO 2015), each value has a
// companion that says where it went bad, and only its effect is reported.
// Unlike there, a value is good or bad as a whole.

#include "Kernels.h"
#include "Reporter.h"
#include "coral/Debug/Calls.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace coral::debug {
namespace {

/// The origin of a variable's first contents, until a read gives it a site.
constexpr Origin unplaced = UINT32_MAX;

bool isShuffle(const Instruction &inst) {
  return getDeclaredCallee(inst).starts_with("llvm.nvvm.shfl.sync.") &&
         !inst.getType()->isStructTy();
}

/// What using a value in `inst` amounts to, unless that only passes it on.
std::optional<Effect> getEffect(const Instruction &inst) {
  if (isa<BranchInst, SwitchInst>(inst))
    return Effect::Branch;
  StringRef callee = getDeclaredCallee(inst);
  if (isCall(callee, printCall) || isVariadicPrint(callee))
    return Effect::Print;
  if (callee.consume_front("llvm.nvvm.") &&
      (callee.starts_with("vote.") || callee.starts_with("redux.")))
    return Effect::Subgroup;
  return std::nullopt;
}

/// Whether the result may hold good bits beside bad ones. One origin cannot
/// tell them apart, so such a value counts as good.
bool packsValues(Instruction &inst) {
  auto isMerge = [](User *user) {
    return match(user, m_Or(m_Value(), m_Value()));
  };
  // The second is how C writes a bit field.
  return isa<InsertElementInst, InsertValueInst, ShuffleVectorInst>(inst) ||
         (match(&inst, m_And(m_Value(), m_ConstantInt())) &&
          all_of(inst.users(), isMerge));
}

class OriginTracker {
public:
  OriginTracker(Function &kernel, Reporter &reporter)
      : kernel(kernel), reporter(reporter), b(kernel.getContext()),
        none(b.getInt32(0)) {}

  void run(ArrayRef<ReportedAccess> accesses);

private:
  DenseSet<Instruction *> findDependents(ArrayRef<ReportedAccess> accesses);
  Value *get(Value *value) const { return origins.lookup_or(value, none); }
  Value *either(Value *first, Value *second);
  Value *choose(Value *condition, Value *onTrue, Value *onFalse);
  Value *derive(Instruction &inst);
  Value *deriveLogic(Instruction &inst);
  Value *deriveShuffle(CallInst &shuffle);
  void reportUse(Instruction &user, Value *value, Effect effect);

  Function &kernel;
  Reporter &reporter;
  IRBuilder<> b;
  Value *none;
  DenseMap<Value *, Value *> origins;
};

Value *OriginTracker::either(Value *first, Value *second) {
  if (first == none || second == none || first == second)
    return first == none ? second : first;
  return b.CreateSelect(b.CreateIsNull(first), second, first);
}

Value *OriginTracker::choose(Value *condition, Value *onTrue, Value *onFalse) {
  if (onTrue == onFalse)
    return onTrue;
  return b.CreateSelect(b.CreateFreeze(condition), onTrue, onFalse);
}

/// One good operand may settle `and` and `or` of conditions.
Value *OriginTracker::deriveLogic(Instruction &inst) {
  auto isSettledBy = [&](Value *operand) {
    Value *settles =
        inst.getOpcode() == Instruction::And ? b.CreateNot(operand) : operand;
    return b.CreateLogicalAnd(b.CreateIsNull(get(operand)), settles);
  };
  Value *origin = either(get(inst.getOperand(0)), get(inst.getOperand(1)));
  for (Value *operand : inst.operand_values())
    origin = choose(isSettledBy(operand), none, origin);
  return origin;
}

/// The origin travels with the value.
Value *OriginTracker::deriveShuffle(CallInst &shuffle) {
  auto *copy = cast<CallInst>(shuffle.clone());
  copy->dropPoisonGeneratingAnnotations();
  copy->setArgOperand(
      1, b.CreateBitCast(get(shuffle.getArgOperand(1)), shuffle.getType()));
  Value *moved = b.CreateBitCast(b.Insert(copy), b.getInt32Ty());
  return either(get(shuffle.getArgOperand(2)), moved);
}

Value *OriginTracker::derive(Instruction &inst) {
  b.SetInsertPoint(&inst);
  if (isa<PHINode>(inst))
    return b.CreatePHI(b.getInt32Ty(), inst.getNumOperands());
  if (isShuffle(inst))
    return deriveShuffle(cast<CallInst>(inst));
  if (isCall(getDeclaredCallee(inst), readCall)) {
    Value *origin = get(inst.getOperand(1));
    return b.CreateSelect(
        b.CreateICmpEQ(origin, b.getInt32(unplaced)),
        b.getInt32(variableOrigin | reporter.sites.get(inst.getDebugLoc())),
        origin);
  }
  if (Value *condition, *onTrue, *onFalse;
      match(&inst,
            m_Select(m_Value(condition), m_Value(onTrue), m_Value(onFalse))) &&
      !condition->getType()->isVectorTy())
    return either(get(condition), choose(condition, get(onTrue), get(onFalse)));
  if (inst.getType()->isIntegerTy(1) && inst.isBitwiseLogicOp() &&
      inst.getOpcode() != Instruction::Xor)
    return deriveLogic(inst);
  Value *origin = none;
  for (Value *operand : inst.operand_values())
    origin = either(origin, get(operand));
  return origin;
}

void OriginTracker::reportUse(Instruction &user, Value *value, Effect effect) {
  Value *origin = get(value);
  if (origin == none)
    return;
  b.SetInsertPoint(&user);
  Value *isBad = b.CreateIsNotNull(origin);
  CallInst *event = reporter.report(b, Event::Use, b.getInt8(uint8_t(effect)));
  event->setArgOperand(Reporter::originOperand, origin);
  reporter.runOnlyIf(*event, isBad);
}

/// Sets the origins of the sources, and gives what is computed from them.
DenseSet<Instruction *>
OriginTracker::findDependents(ArrayRef<ReportedAccess> accesses) {
  DenseSet<Instruction *> ends, dependents;
  for (const ReportedAccess &access : accesses) {
    ends.insert(access.inst);
    if (access.origin)
      origins[access.inst] = access.origin;
  }
  for (Instruction &inst : instructions(kernel))
    if (isCall(getDeclaredCallee(inst), unwrittenCall))
      origins[&inst] = b.getInt32(unplaced);

  SmallVector<Value *> pending(origins.keys());
  while (!pending.empty()) {
    for (User *user : pending.pop_back_val()->users()) {
      auto &inst = *cast<Instruction>(user);
      auto *call = dyn_cast<CallInst>(&inst);
      if (!inst.getType()->isVoidTy() && !ends.contains(&inst) &&
          !(call && call->isIndirectCall()) && !getEffect(inst) &&
          !packsValues(inst) && dependents.insert(&inst).second)
        pending.push_back(&inst);
    }
  }
  return dependents;
}

void OriginTracker::run(ArrayRef<ReportedAccess> accesses) {
  DenseSet<Instruction *> dependents = findDependents(accesses);
  SmallVector<Instruction *> ordered;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
    append_range(ordered, make_pointer_range(*block));
  for (Instruction *inst : ordered) {
    if (!dependents.contains(inst))
      continue;
    Value *origin = derive(*inst);
    origins[inst] = origin;
  }

  for (Instruction *inst : ordered) {
    auto *phi = dyn_cast<PHINode>(inst);
    if (phi && dependents.contains(phi))
      for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
        cast<PHINode>(get(phi))->addIncoming(get(value), block);
    if (std::optional<Effect> effect = getEffect(*inst))
      for (Value *operand : inst->operand_values())
        reportUse(*inst, operand, *effect);
  }
  for (const ReportedAccess &access : accesses) {
    reportUse(access.event ? *access.event : *access.inst, access.pointer,
              Effect::Address);
    if (access.event && access.stored)
      access.event->setArgOperand(Reporter::originOperand, get(access.stored));
  }
}

} // namespace

void trackOrigins(Function &kernel, Reporter &reporter,
                  ArrayRef<ReportedAccess> accesses) {
  OriginTracker(kernel, reporter).run(accesses);
}

} // namespace coral::debug
