//===- ExpandWarpReductions.cpp - redux.sync from shuffles ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A whole warp takes five butterfly steps. Any other set of lanes reads its
// members one by one, since an absent lane passes on no partial result.

#include "coral/Optimizer/Optimizer.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

static RecurKind getKind(const Instruction &inst) {
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::nvvm_redux_sync_add:
    return RecurKind::Add;
  case Intrinsic::nvvm_redux_sync_and:
    return RecurKind::And;
  case Intrinsic::nvvm_redux_sync_or:
    return RecurKind::Or;
  case Intrinsic::nvvm_redux_sync_xor:
    return RecurKind::Xor;
  case Intrinsic::nvvm_redux_sync_min:
    return RecurKind::SMin;
  case Intrinsic::nvvm_redux_sync_max:
    return RecurKind::SMax;
  case Intrinsic::nvvm_redux_sync_umin:
    return RecurKind::UMin;
  case Intrinsic::nvvm_redux_sync_umax:
    return RecurKind::UMax;
  default:
    return RecurKind::None;
  }
}

static void expand(Instruction &call, RecurKind kind) {
  constexpr unsigned warpSize = 32;
  IRBuilder<> builder(&call);
  Value *value = call.getOperand(0), *mask = call.getOperand(1);
  Type *type = call.getType();
  auto combine = [&](Value *a, Value *b) {
    if (RecurrenceDescriptor::isMinMaxRecurrenceKind(kind))
      return createMinMaxOp(builder, kind, a, b);
    return builder.CreateBinOp(
        Instruction::BinaryOps(RecurrenceDescriptor::getOpcode(kind)), a, b);
  };
  auto shuffle = [&](Intrinsic::ID id, Value *source, Value *lane) {
    return builder.CreateIntrinsic(
        id, {}, {mask, source, lane, builder.getInt32(warpSize - 1)});
  };

  // The mask may name lanes that have exited.
  Value *members = builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {},
                                           {mask, builder.getTrue()});
  Instruction *whole, *partial;
  SplitBlockAndInsertIfThenElse(
      builder.CreateICmpEQ(members, builder.getInt32(UINT32_MAX)),
      call.getIterator(), &whole, &partial);
  builder.SetInsertPoint(whole);
  Value *total = value;
  for (unsigned reach = 1; reach < warpSize; reach *= 2)
    total = combine(total, shuffle(Intrinsic::nvvm_shfl_sync_bfly_i32, total,
                                   builder.getInt32(reach)));

  BasicBlock *loop = partial->getParent(),
             *before = loop->getSinglePredecessor();
  builder.SetInsertPoint(partial);
  PHINode *left = builder.CreatePHI(type, 2),
          *sofar = builder.CreatePHI(type, 2);
  Value *lane =
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue());
  Value *next =
      combine(sofar, shuffle(Intrinsic::nvvm_shfl_sync_idx_i32, value, lane));
  Value *rest =
      builder.CreateAnd(left, builder.CreateSub(left, builder.getInt32(1)));
  left->addIncoming(members, before);
  left->addIncoming(rest, loop);
  sofar->addIncoming(getRecurrenceIdentity(kind, type, {}), before);
  sofar->addIncoming(next, loop);
  builder.CreateCondBr(builder.CreateIsNotNull(rest), loop, call.getParent());
  partial->eraseFromParent();

  builder.SetInsertPoint(&call);
  PHINode *result = builder.CreatePHI(type, 2);
  result->addIncoming(total, whole->getParent());
  result->addIncoming(next, loop);
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

void coral::expandWarpReductions(Function &function) {
  SmallVector<Instruction *> calls;
  for (Instruction &inst : instructions(function))
    if (getKind(inst) != RecurKind::None)
      calls.push_back(&inst);
  for (Instruction *call : calls)
    expand(*call, getKind(*call));
}
