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
  markBounded(*body->getParent()->getTerminator());
  builder.SetInsertPoint(body);
  if (order == Order::Ascending)
    return counter;
  return builder.CreateAdd(count, builder.CreateNot(counter));
}

void enterIf(IRBuilderBase &builder, Value *condition) {
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false));
}

/// Leaves `builder` inside a loop over the gangs of a workgroup, and gives the
/// number of the gang. Unless the ids follow the index, none spans two rows.
Value *loopOverWorkgroup(IRBuilderBase &builder, const Invocation &invocation,
                         ArrayRef<Value *> size, Order order,
                         Arguments &arguments) {
  Value *row = builder.getInt32(0), *length = size[0];
  for (unsigned axis : {2, 1}) {
    if (invocation.idsFollowIndex()) {
      length = builder.CreateMul(length, size[axis]);
    } else if (!match(size[axis], PatternMatch::m_One())) {
      Value *id = enterLoop(builder, size[axis], order);
      arguments[Invocation::LocalX + axis] = id;
      row = builder.CreateNUWAdd(builder.CreateNUWMul(row, size[axis]), id);
    }
  }

  Value *one = builder.getInt32(1), *width = builder.getInt32(invocation.width);
  Value *gangs = builder.CreateAdd(
      builder.CreateUDiv(builder.CreateSub(length, one), width), one);
  Value *gang = enterLoop(builder, gangs, order);
  Value *x = arguments[Invocation::LocalX] = builder.CreateNUWMul(gang, width);
  arguments[Invocation::Index] =
      builder.CreateNUWAdd(builder.CreateNUWMul(row, length), x);
  Value *present = builder.CreateBinaryIntrinsic(
      Intrinsic::umin, builder.CreateSub(length, x), width);
  arguments[Invocation::Lanes] = builder.CreateLShr(
      builder.getInt32(~0U),
      builder.CreateSub(builder.getInt32(host::subgroupSize), present));
  return builder.CreateAdd(builder.CreateMul(row, gangs), gang);
}

/// Leaves `builder` where a gang that has not exited runs to its next barrier.
/// Rounds over all gangs follow each other until all have exited.
void loopOverPhases(IRBuilderBase &builder, const Invocation &invocation,
                    ArrayRef<Value *> size, uint64_t frameBytes,
                    Arguments &arguments) {
  Type *word = builder.getInt32Ty();
  Value *anyWaits = builder.CreateAlloca(word);
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *round =
      before->splitBasicBlock(builder.GetInsertPoint(), "round");
  BasicBlock *after = round->splitBasicBlock(round->begin(), "done");
  round->getTerminator()->eraseFromParent();

  builder.SetInsertPoint(round);
  PHINode *isFirst = builder.CreatePHI(builder.getInt1Ty(), 2, "first");
  isFirst->addIncoming(builder.getTrue(), before);
  isFirst->addIncoming(builder.getFalse(), round);
  builder.CreateStore(builder.getInt32(0), anyWaits);
  LoadInst *waited = builder.CreateLoad(word, anyWaits);
  builder.CreateCondBr(builder.CreateIsNull(waited), after, round);
  builder.SetInsertPoint(waited);

  Value *gang =
      loopOverWorkgroup(builder, invocation, size, Order::Ascending, arguments);
  Value *frame = arguments[Invocation::Frame] =
      builder.CreateInBoundsGEP(ArrayType::get(builder.getInt8Ty(), frameBytes),
                                arguments[Invocation::Frame],
                                builder.CreateZExt(gang, builder.getInt64Ty()));
  Value *state = builder.CreateSelect(
      isFirst, builder.getInt32(host::makeState(0, host::Wait::Barrier)),
      builder.CreateLoad(word, frame));
  static_assert(host::makeState(0, host::Wait::Forever) == 0);
  enterIf(builder, builder.CreateIsNotNull(state));
  arguments[Invocation::Region] =
      builder.CreateUDiv(state, builder.getInt32(host::makeState(1, {})));

  LoadInst *reached = builder.CreateLoad(word, frame);
  builder.CreateStore(
      builder.CreateOr(builder.CreateLoad(word, anyWaits), reached), anyWaits);
  builder.SetInsertPoint(reached);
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
  Instruction *latch =
      builder.CreateCondBr(builder.CreateIsNull(rest), after, loop);
  markBounded(*latch);
  builder.SetInsertPoint(latch);
  return lane;
}

/// Leaves `builder` inside a loop over the gangs that have any of `lanes`, and
/// gives the first lane of the gang.
Value *enterGangLoop(IRBuilderBase &builder, Value *lanes, unsigned width,
                     Arguments &arguments) {
  Value *gang = enterLoop(builder, builder.getInt32(host::subgroupSize / width),
                          Order::Ascending);
  Value *first = builder.CreateMul(gang, builder.getInt32(width));
  arguments[Invocation::Lanes] = builder.CreateAnd(
      builder.CreateLShr(lanes, first), maskTrailingOnes<uint32_t>(width));
  enterIf(builder, builder.CreateIsNotNull(arguments[Invocation::Lanes]));
  return first;
}

void loopOverLanes(IRBuilderBase &builder, ArrayRef<Value *> size,
                   Function &entry, unsigned width, Order order,
                   Arguments &arguments) {
  Value *subgroup = arguments[Invocation::Subgroup] = entry.getArg(2);
  arguments[Invocation::Region] = entry.getArg(3);
  Value *first = loadInvariant(builder, builder.getInt32Ty(), subgroup,
                               offsetof(host::Subgroup, firstInvocation));
  Value *lanes = entry.getArg(4);
  Value *index = arguments[Invocation::Index] = builder.CreateNUWAdd(
      first, width == 1 ? enterLaneLoop(builder, lanes, order)
                        : enterGangLoop(builder, lanes, width, arguments));
  Value *row = builder.CreateUDiv(index, size[0]);
  arguments[Invocation::LocalX] = builder.CreateURem(index, size[0]);
  arguments[Invocation::LocalY] = builder.CreateURem(row, size[1]);
  arguments[Invocation::LocalZ] = builder.CreateUDiv(row, size[1]);
}

} // namespace

Function *buildEntry(const Invocation &invocation, StringRef symbol,
                     Order order, const FrameLayout &frame) {
  Schedule schedule = invocation.schedule;
  Function &body = invocation.function();
  IRBuilder<> builder(body.getContext());
  SmallVector<Type *> types(2, builder.getPtrTy());
  if (schedule == Schedule::Resume)
    types.append(
        {builder.getPtrTy(), builder.getInt32Ty(), builder.getInt32Ty()});
  StringRef prefix = schedule == Schedule::Resume   ? host::resumePrefix
                     : schedule == Schedule::Phases ? host::phasesPrefix
                                                    : host::runPrefix;
  Function *entry = Function::Create(
      FunctionType::get(builder.getVoidTy(), types, false),
      GlobalValue::ExternalLinkage, prefix + symbol, body.getParent());
  builder.SetInsertPoint(BasicBlock::Create(body.getContext(), "", entry));
  builder.SetInsertPoint(builder.CreateRetVoid());

  Arguments arguments;
  for (Argument &argument : body.args())
    arguments[argument.getArgNo()] = Constant::getNullValue(argument.getType());
  arguments[Invocation::Workgroup] = entry->getArg(0);
  arguments[Invocation::Frame] = entry->getArg(1);
  SmallVector<Value *, 3> size;
  for (unsigned axis : {0, 1, 2})
    size.push_back(invocation.workgroupSize(builder, entry->getArg(0), axis));
  if (schedule == Schedule::Resume)
    loopOverLanes(builder, size, *entry, invocation.width, order, arguments);
  else if (schedule == Schedule::Phases)
    loopOverPhases(builder, invocation, size, frame.bytes(), arguments);
  else
    loopOverWorkgroup(builder, invocation, size, order, arguments);

  InlineFunctionInfo info;
  InlineFunction(*builder.CreateCall(&body, arguments), info);
  body.eraseFromParent();
  return entry;
}

} // namespace coral::cpu
