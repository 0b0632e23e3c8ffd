//===- CountedBarriers.cpp - Barriers for a part of a workgroup -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The waist has one barrier, for all invocations. So a kernel with PTX's
// counted barriers goes in rounds: each barrier is a loop around that one,
// which a warp leaves once the barrier that it means has completed.

#include "Passes.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace coral::nvvm {
namespace {

constexpr unsigned numBarriers = 16, warpSize = 32;
/// A barrier's word counts the threads that have arrived, and above them how
/// often it has completed.
constexpr uint32_t arrivalsMask = 0xffff;

class Rounds : IRBuilder<> {
public:
  explicit Rounds(Function &kernel);

  void lower(CallInst &call, StringRef name);

private:
  Value *getWord(Value *barrier) {
    return CreateGEP(getInt32Ty(), words, CreateAnd(barrier, numBarriers - 1));
  }
  Value *loadWord(Value *word);
  Value *vote(Intrinsic::ID how, Value *condition) {
    return CreateIntrinsic(how, {getInt32(UINT32_MAX), condition});
  }
  /// Whether any invocation is at a counted barrier in this round.
  Value *passRound(bool isCounted);
  /// Emits `do ... while (body())`.
  void repeat(function_ref<Value *()> body);
  /// Gives the word as it was before.
  Value *arrive(Value *word, Value *count);

  GlobalVariable *words;
  SyncScope::ID block;
};

} // namespace

Rounds::Rounds(Function &kernel)
    : IRBuilder(kernel.getContext()),
      block(getContext().getOrInsertSyncScopeID("block")) {
  Type *type = ArrayType::get(getInt32Ty(), numBarriers);
  words = new GlobalVariable(*kernel.getParent(), type, false,
                             GlobalValue::InternalLinkage,
                             UndefValue::get(type), "barrier.words", nullptr,
                             GlobalValue::NotThreadLocal, SharedSpace);
  // Rounds will run in the midst of the program's own votes, so they must get
  // another counter.
  if (auto *votes = kernel.getParent()->getNamedGlobal("barrier.votes"))
    votes->setName("barrier.outer_votes");
  SetInsertPointPastAllocas(&kernel);
  for (unsigned barrier = 0; barrier < numBarriers; ++barrier)
    CreateStore(getInt32(0), getWord(getInt32(barrier)))
        ->setAtomic(AtomicOrdering::Monotonic, block);
  CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, getInt32(0));
  // A target that runs two warps in lock step must refuse the kernel.
  kernel.addFnAttr("coral-independent-warps");
}

Value *Rounds::loadWord(Value *word) {
  LoadInst *load = CreateLoad(getInt32Ty(), word);
  load->setAtomic(AtomicOrdering::Monotonic, block);
  return load;
}

Value *Rounds::passRound(bool isCounted) {
  return CreateIntrinsic(Intrinsic::nvvm_barrier_cta_red_or_all,
                         {getInt32(0), getInt1(isCounted)});
}

void Rounds::repeat(function_ref<Value *()> body) {
  Instruction *next = &*GetInsertPoint();
  BasicBlock *loop = GetInsertBlock()->splitBasicBlock(next),
             *after = loop->splitBasicBlock(next);
  loop->getTerminator()->eraseFromParent();
  SetInsertPoint(loop);
  CreateCondBr(body(), loop, after);
  SetInsertPoint(next);
}

/// As in the hardware, a warp counts in full however few of its lanes are left.
/// All of them try the exchange, and at most one succeeds.
Value *Rounds::arrive(Value *word, Value *count) {
  Value *before = nullptr;
  repeat([&] {
    Value *lanes = vote(Intrinsic::nvvm_vote_ballot_sync, getTrue());
    before = CreateIntrinsic(
        Intrinsic::nvvm_shfl_sync_idx_i32,
        {lanes, loadWord(word),
         CreateBinaryIntrinsic(Intrinsic::cttz, lanes, getFalse()),
         getInt32(warpSize - 1)});
    Value *joined = CreateAdd(before, getInt32(warpSize));
    Value *after = CreateSelect(
        CreateICmpULT(CreateAnd(joined, arrivalsMask), count), joined,
        CreateAdd(CreateOr(before, arrivalsMask), getInt32(1)));
    Value *exchange = CreateAtomicCmpXchg(word, before, after, MaybeAlign(),
                                          AtomicOrdering::Monotonic,
                                          AtomicOrdering::Monotonic, block);
    return CreateNot(
        vote(Intrinsic::nvvm_vote_any_sync, CreateExtractValue(exchange, 1)));
  });
  return before;
}

void Rounds::lower(CallInst &call, StringRef name) {
  SetInsertPoint(&call);
  if (!name.ends_with(".count")) {
    repeat([&] { return passRound(false); });
    // The last round was this barrier, so only a reduction is left to do.
    if (name.starts_with("sync"))
      call.eraseFromParent();
    return;
  }
  Value *word = getWord(call.getArgOperand(0));
  CreateFence(AtomicOrdering::AcquireRelease, block);
  Value *before = arrive(word, call.getArgOperand(1));
  if (name.starts_with("sync")) {
    repeat([&] {
      passRound(true);
      Value *isOpen = CreateICmpULE(CreateXor(loadWord(word), before),
                                    getInt32(arrivalsMask));
      return vote(Intrinsic::nvvm_vote_all_sync, isOpen);
    });
    CreateFence(AtomicOrdering::AcquireRelease, block);
  }
  call.eraseFromParent();
}

Status lowerCountedBarriers(Function &kernel) {
  SmallVector<std::pair<CallInst *, StringRef>> barriers;
  bool anyCounts = false;
  for (Instruction &inst : instructions(kernel)) {
    auto *call = dyn_cast<IntrinsicInst>(&inst);
    StringRef name = call ? call->getCalledFunction()->getName() : "";
    if (!name.consume_front("llvm.nvvm.barrier.cta."))
      continue;
    if (name.starts_with("red") && name.ends_with(".count"))
      return failAt(inst,
                    "'bar.red' with a number of threads is not supported");
    barriers.emplace_back(call, name);
    anyCounts |= name.ends_with(".count");
  }
  if (!anyCounts)
    return {};
  Rounds rounds(kernel);
  for (auto [call, name] : barriers)
    rounds.lower(*call, name);
  return {};
}

} // namespace coral::nvvm
