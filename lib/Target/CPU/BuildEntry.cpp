//===- BuildEntry.cpp - The loop over invocations -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace coral::cpu {
namespace {

using Arguments = std::array<Value *, Invocation::ArgCount>;

/// Leaves `builder` inside a loop over the numbers below `count`, and gives the
/// number.
Value *enterLoop(IRBuilderBase &builder, Value *count, Order order) {
  auto [body, counter] =
      SplitBlockAndInsertSimpleForLoop(count, builder.GetInsertPoint());
  builder.SetInsertPoint(body);
  if (order == Order::Ascending)
    return counter;
  return builder.CreateAdd(count, builder.CreateNot(counter));
}

void loopOverWorkgroup(IRBuilderBase &builder, ArrayRef<Value *> size,
                       Order order, Arguments &arguments) {
  Value *index = builder.getInt32(0);
  for (unsigned axis : {2, 1, 0}) {
    Value *id = match(size[axis], PatternMatch::m_One())
                    ? builder.getInt32(0)
                    : enterLoop(builder, size[axis], order);
    arguments[Invocation::LocalX + axis] = id;
    index = builder.CreateNUWAdd(builder.CreateNUWMul(index, size[axis]), id);
  }
  arguments[Invocation::Index] = index;
  arguments[Invocation::Subgroup] = PoisonValue::get(builder.getPtrTy());
  arguments[Invocation::Region] = builder.getInt32(0);
}

/// Leaves `builder` inside a loop over the bits of `lanes`, and gives the lane.
Value *enterLaneLoop(IRBuilderBase &builder, Value *lanes, Order order) {
  if (order == Order::Descending)
    lanes = builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, lanes);
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *loop = before->splitBasicBlock(builder.GetInsertPoint(), "lanes");
  BasicBlock *after = loop->splitBasicBlock(loop->begin(), "done");
  loop->getTerminator()->eraseFromParent();

  builder.SetInsertPoint(loop);
  PHINode *pending = builder.CreatePHI(lanes->getType(), 2, "pending");
  Value *lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, pending,
                                              builder.getTrue());
  if (order == Order::Descending)
    lane = builder.CreateXor(lane, host::subgroupSize - 1);
  Value *rest = builder.CreateAnd(
      pending, builder.CreateSub(pending, builder.getInt32(1)));
  pending->addIncoming(lanes, before);
  pending->addIncoming(rest, loop);
  builder.SetInsertPoint(
      builder.CreateCondBr(builder.CreateIsNull(rest), after, loop));
  return lane;
}

void loopOverLanes(IRBuilderBase &builder, ArrayRef<Value *> size,
                   Function &entry, Order order, Arguments &arguments) {
  Value *subgroup = arguments[Invocation::Subgroup] = entry.getArg(2);
  arguments[Invocation::Region] = entry.getArg(3);
  Value *first = loadInvariant(builder, builder.getInt32Ty(), subgroup,
                               offsetof(host::Subgroup, firstInvocation));
  Value *index = arguments[Invocation::Index] = builder.CreateNUWAdd(
      first, enterLaneLoop(builder, entry.getArg(4), order));
  Value *row = builder.CreateUDiv(index, size[0]);
  arguments[Invocation::LocalX] = builder.CreateURem(index, size[0]);
  arguments[Invocation::LocalY] = builder.CreateURem(row, size[1]);
  arguments[Invocation::LocalZ] = builder.CreateUDiv(row, size[1]);
}

} // namespace

Function *buildEntry(const Invocation &invocation, StringRef symbol,
                     Order order) {
  Function &body = invocation.function();
  IRBuilder<> builder(body.getContext());
  SmallVector<Type *> types(2, builder.getPtrTy());
  if (invocation.suspends)
    types.append(
        {builder.getPtrTy(), builder.getInt32Ty(), builder.getInt32Ty()});
  StringRef prefix = invocation.suspends ? host::resumePrefix : host::runPrefix;
  Function *entry = Function::Create(
      FunctionType::get(builder.getVoidTy(), types, false),
      GlobalValue::ExternalLinkage, prefix + symbol, body.getParent());
  builder.SetInsertPoint(BasicBlock::Create(body.getContext(), "", entry));
  builder.SetInsertPoint(builder.CreateRetVoid());

  Arguments arguments;
  arguments[Invocation::Workgroup] = entry->getArg(0);
  arguments[Invocation::Frame] = entry->getArg(1);
  SmallVector<Value *, 3> size;
  for (unsigned axis : {0, 1, 2})
    size.push_back(invocation.workgroupSize(builder, entry->getArg(0), axis));
  if (invocation.suspends)
    loopOverLanes(builder, size, *entry, order, arguments);
  else
    loopOverWorkgroup(builder, size, order, arguments);

  InlineFunctionInfo info;
  InlineFunction(*builder.CreateCall(&body, arguments), info);
  body.eraseFromParent();
  return entry;
}

} // namespace coral::cpu
