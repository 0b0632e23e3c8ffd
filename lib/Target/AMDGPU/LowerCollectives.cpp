//===- LowerCollectives.cpp - Barriers and subgroup operations ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A wave runs in lock step and reconverges as early as it can, so the lanes of
// a mask are at the call together, unless they have ended. Other lanes may be
// there too: those of another mask, and on a wave of 64 the other warp. So each
// operation keeps to its mask, within the lane's own half of the wave.

#include "Passes.h"

using namespace llvm;

namespace coral::amdgpu {
namespace {

enum class Shuffle : uint8_t { Index, Up, Down, Butterfly };

/// NVIDIA's barriers order memory, and AMD's do not.
Value *synchronize(IRBuilderBase &b, Intrinsic::ID id, StringRef scopeName) {
  SyncScope::ID scope = b.getContext().getOrInsertSyncScopeID(scopeName);
  b.CreateFence(AtomicOrdering::Release, scope);
  b.CreateIntrinsic(id, {});
  return b.CreateFence(AtomicOrdering::Acquire, scope);
}

class Lowering {
public:
  Lowering(IRBuilderBase &builder, IntrinsicInst &call, unsigned waveSize)
      : b(builder), call(call), waveSize(waveSize) {}

  Value *lower() {
    if (Value *result = lowerBarrier())
      return result;
    if (Value *result = lowerVote())
      return result;
    if (Value *result = lowerShuffle())
      return result;
    return lowerReduction();
  }

private:
  Value *operand(unsigned index) const { return call.getArgOperand(index); }

  /// A barrier that all invocations wait at needs no number.
  Value *lowerBarrier() {
    switch (call.getIntrinsicID()) {
    case Intrinsic::nvvm_barrier_cta_sync_all:
    case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
      return createBarrier(b);
    case Intrinsic::nvvm_barrier_cta_red_popc_all:
    case Intrinsic::nvvm_barrier_cta_red_popc_aligned_all:
      return countInWorkgroup(operand(1));
    case Intrinsic::nvvm_barrier_cta_red_or_all:
    case Intrinsic::nvvm_barrier_cta_red_or_aligned_all:
      return b.CreateIsNotNull(countInWorkgroup(operand(1)));
    case Intrinsic::nvvm_barrier_cta_red_and_all:
    case Intrinsic::nvvm_barrier_cta_red_and_aligned_all:
      return b.CreateIsNull(countInWorkgroup(b.CreateNot(operand(1))));
    default:
      return nullptr;
    }
  }

  Value *lowerVote() {
    auto any = [&](Value *vote) {
      return b.CreateIsNotNull(b.CreateAnd(ballot(vote), operand(0)));
    };
    switch (call.getIntrinsicID()) {
    case Intrinsic::nvvm_bar_warp_sync:
      return synchronize(b, Intrinsic::amdgcn_wave_barrier, "wavefront");
    case Intrinsic::nvvm_activemask:
      return ballot(b.getTrue());
    case Intrinsic::nvvm_vote_ballot_sync:
      return b.CreateAnd(ballot(operand(1)), operand(0));
    case Intrinsic::nvvm_vote_any_sync:
      return any(operand(1));
    case Intrinsic::nvvm_vote_all_sync:
      return b.CreateNot(any(b.CreateNot(operand(1))));
    case Intrinsic::nvvm_vote_uni_sync: {
      Value *someAgree = any(operand(1));
      return b.CreateXor(someAgree, any(b.CreateNot(operand(1))));
    }
    case Intrinsic::nvvm_match_any_sync_i32:
    case Intrinsic::nvvm_match_any_sync_i64:
      return findPeers(operand(0), operand(1));
    default:
      return nullptr;
    }
  }

  Value *lowerShuffle() {
    StringRef name = call.getCalledFunction()->getName();
    if (!name.consume_front("llvm.nvvm.shfl.sync."))
      return nullptr;
    return shuffle(StringSwitch<Shuffle>(name)
                       .StartsWith("up", Shuffle::Up)
                       .StartsWith("down", Shuffle::Down)
                       .StartsWith("bfly", Shuffle::Butterfly)
                       .Default(Shuffle::Index));
  }

  Value *lowerReduction() {
    auto byOperator = [&](Instruction::BinaryOps opcode) {
      return reduce(
          [&](Value *x, Value *y) { return b.CreateBinOp(opcode, x, y); });
    };
    auto byIntrinsic = [&](Intrinsic::ID id) {
      return reduce([&](Value *x, Value *y) {
        return b.CreateBinaryIntrinsic(id, x, y);
      });
    };
    switch (call.getIntrinsicID()) {
    case Intrinsic::nvvm_redux_sync_add:
      return byOperator(Instruction::Add);
    case Intrinsic::nvvm_redux_sync_and:
      return byOperator(Instruction::And);
    case Intrinsic::nvvm_redux_sync_or:
      return byOperator(Instruction::Or);
    case Intrinsic::nvvm_redux_sync_xor:
      return byOperator(Instruction::Xor);
    case Intrinsic::nvvm_redux_sync_min:
      return byIntrinsic(Intrinsic::smin);
    case Intrinsic::nvvm_redux_sync_max:
      return byIntrinsic(Intrinsic::smax);
    case Intrinsic::nvvm_redux_sync_umin:
      return byIntrinsic(Intrinsic::umin);
    case Intrinsic::nvvm_redux_sync_umax:
      return byIntrinsic(Intrinsic::umax);
    default:
      return nullptr;
    }
  }

  /// Every invocation clears the counter, since any of them may have ended.
  Value *countInWorkgroup(Value *vote) {
    constexpr StringLiteral name = "coral.barrier.count";
    Module &module = *call.getModule();
    Type *word = b.getInt32Ty();
    GlobalVariable *counter = module.getOrInsertGlobal(name, word, [&] {
      return new GlobalVariable(module, word, /*isConstant=*/false,
                                GlobalValue::InternalLinkage,
                                PoisonValue::get(word), name, nullptr,
                                GlobalValue::NotThreadLocal, SharedSpace);
    });
    SyncScope::ID scope = b.getContext().getOrInsertSyncScopeID("workgroup");
    b.CreateStore(b.getInt32(0), counter)
        ->setAtomic(AtomicOrdering::Monotonic, scope);
    createBarrier(b);
    b.CreateAtomicRMW(AtomicRMWInst::Add, counter, b.CreateZExt(vote, word),
                      Align(4), AtomicOrdering::Monotonic, scope);
    createBarrier(b);
    Value *count = b.CreateLoad(word, counter);
    createBarrier(b);
    return count;
  }

  Value *laneOfWave() {
    if (!cachedLane)
      cachedLane = createLaneOfWave(b, waveSize);
    return cachedLane;
  }
  Value *lane() { return b.CreateAnd(laneOfWave(), warpSize - 1); }
  /// The lane of the wave at which this warp starts.
  Value *warpStart() {
    return waveSize == warpSize ? b.getInt32(0)
                                : b.CreateAnd(laneOfWave(), warpSize);
  }

  /// The votes of this warp's active lanes.
  Value *ballot(Value *vote) {
    Type *type = b.getIntNTy(waveSize);
    Value *votes = b.CreateIntrinsic(type, Intrinsic::amdgcn_ballot, vote);
    if (waveSize == warpSize)
      return votes;
    return b.CreateTrunc(b.CreateLShr(votes, b.CreateZExt(warpStart(), type)),
                         b.getInt32Ty());
  }

  Value *readLane(Value *word, Value *source) {
    Value *address = b.CreateShl(b.CreateOr(source, warpStart()), 2);
    return b.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute, {address, word});
  }

  /// The lanes of `mask` that hold the same value, found bit by bit.
  Value *findPeers(Value *mask, Value *value) {
    Value *peers = b.CreateAnd(ballot(b.getTrue()), mask);
    for (unsigned at : seq(value->getType()->getIntegerBitWidth())) {
      Value *bit = b.CreateTrunc(b.CreateLShr(value, at), b.getInt1Ty());
      Value *set = ballot(bit);
      peers = b.CreateAnd(peers, b.CreateSelect(bit, set, b.CreateNot(set)));
    }
    return peers;
  }

  /// The last operand holds a limit in bits 0 to 4, and in bits 8 to 12 the
  /// lane bits that stay. A lane whose source is beyond the limit reads itself.
  Value *shuffle(Shuffle mode) {
    Value *self = lane(), *step = b.CreateAnd(operand(2), warpSize - 1);
    Value *fixed = b.CreateAnd(b.CreateLShr(operand(3), 8), warpSize - 1);
    auto replaceFreeBits = [&](Value *bits) {
      Value *free = b.CreateAnd(bits, b.CreateXor(fixed, warpSize - 1));
      return b.CreateOr(b.CreateAnd(self, fixed), free);
    };
    Value *limit = replaceFreeBits(operand(3));
    Value *source = mode == Shuffle::Up      ? b.CreateSub(self, step)
                    : mode == Shuffle::Down  ? b.CreateAdd(self, step)
                    : mode == Shuffle::Index ? replaceFreeBits(step)
                                             : b.CreateXor(self, step);
    Value *isValid = mode == Shuffle::Up ? b.CreateICmpSGE(source, limit)
                                         : b.CreateICmpSLE(source, limit);
    Value *word = b.CreateBitCast(operand(1), b.getInt32Ty());
    word = readLane(word, b.CreateSelect(isValid, source, self));
    Value *result = b.CreateBitCast(word, operand(1)->getType());
    if (!call.getType()->isStructTy())
      return result;
    Value *pair =
        b.CreateInsertValue(PoisonValue::get(call.getType()), result, 0);
    return b.CreateInsertValue(pair, isValid, 1);
  }

  /// A butterfly that allows gaps. Before each round, every member holds the
  /// total of the members in its block of `width` lanes, so any member of the
  /// neighbouring block can speak for that block.
  Value *reduce(function_ref<Value *(Value *, Value *)> combine) {
    Value *members = b.CreateAnd(ballot(b.getTrue()), operand(1));
    Value *total = operand(0), *self = lane();
    for (uint32_t width = 1; width < warpSize; width *= 2) {
      Value *start = b.CreateAnd(b.CreateXor(self, width), warpSize - width);
      Value *present =
          b.CreateAnd(b.CreateLShr(members, start), (1U << width) - 1);
      Value *first = b.CreateBinaryIntrinsic(
          Intrinsic::cttz, b.CreateOr(present, 1U << (width - 1)), b.getTrue());
      Value *both = combine(total, readLane(total, b.CreateOr(start, first)));
      total = b.CreateSelect(b.CreateIsNotNull(present), both, total);
    }
    return total;
  }

  IRBuilderBase &b;
  IntrinsicInst &call;
  unsigned waveSize;
  Value *cachedLane = nullptr;
};

} // namespace

Value *createBarrier(IRBuilderBase &builder) {
  return synchronize(builder, Intrinsic::amdgcn_s_barrier, "workgroup");
}

Value *lowerCollective(IRBuilderBase &builder, IntrinsicInst &call,
                       unsigned waveSize) {
  return Lowering(builder, call, waveSize).lower();
}

} // namespace coral::amdgpu
