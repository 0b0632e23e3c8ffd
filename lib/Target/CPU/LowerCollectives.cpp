//===- LowerCollectives.cpp - Barriers and subgroup operations ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All become one call, a Suspension. It knows only barriers, shuffles and
// reductions; the other operations are expressed in those. Their meaning is the
// PTX manual's.

#include "Passes.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace coral::cpu {
namespace {

using host::Wait;

enum class Shuffle : uint8_t { Index, Up, Down, Butterfly };

class Lowering {
public:
  explicit Lowering(const Invocation &invocation)
      : invocation(invocation), builder(invocation.function().getContext()) {}

  /// Rewrites `call` if it is a collective operation.
  Status visit(IntrinsicInst &call) {
    builder.SetInsertPoint(&call);
    if (isBarrier(call)) {
      if (!match(call.getArgOperand(0), m_Zero()))
        return unsupported(call, "barriers other than number 0");
      suspend(Wait::Barrier);
    } else if (Value *result = lowerSubgroupOperation(call)) {
      if (!call.getType()->isVoidTy())
        call.replaceAllUsesWith(result);
    } else {
      return {};
    }
    call.eraseFromParent();
    return {};
  }

private:
  static bool isBarrier(const IntrinsicInst &call) {
    return is_contained({Intrinsic::nvvm_barrier_cta_sync_all,
                         Intrinsic::nvvm_barrier_cta_sync_aligned_all},
                        call.getIntrinsicID());
  }

  Value *lowerSubgroupOperation(IntrinsicInst &call) {
    auto reduce = [&](Wait how) {
      return exchange(how, call.getArgOperand(1), call.getArgOperand(0));
    };
    switch (call.getIntrinsicID()) {
    case Intrinsic::nvvm_bar_warp_sync:
      return exchange(Wait::Or, call.getArgOperand(0), builder.getInt32(0));
    case Intrinsic::nvvm_activemask:
      return exchange(
          Wait::Active, builder.getInt32(UINT32_MAX),
          builder.CreateShl(builder.getInt32(1), invocation.lane()));
    case Intrinsic::nvvm_vote_ballot_sync:
      return ballot(call, call.getArgOperand(1));
    case Intrinsic::nvvm_vote_any_sync:
      return builder.CreateIsNotNull(ballot(call, call.getArgOperand(1)));
    case Intrinsic::nvvm_vote_all_sync:
      return builder.CreateIsNull(
          ballot(call, builder.CreateNot(call.getArgOperand(1))));
    case Intrinsic::nvvm_shfl_sync_idx_i32:
    case Intrinsic::nvvm_shfl_sync_idx_f32:
      return shuffle(call, Shuffle::Index);
    case Intrinsic::nvvm_shfl_sync_up_i32:
    case Intrinsic::nvvm_shfl_sync_up_f32:
      return shuffle(call, Shuffle::Up);
    case Intrinsic::nvvm_shfl_sync_down_i32:
    case Intrinsic::nvvm_shfl_sync_down_f32:
      return shuffle(call, Shuffle::Down);
    case Intrinsic::nvvm_shfl_sync_bfly_i32:
    case Intrinsic::nvvm_shfl_sync_bfly_f32:
      return shuffle(call, Shuffle::Butterfly);
    case Intrinsic::nvvm_redux_sync_add:
      return reduce(Wait::Add);
    case Intrinsic::nvvm_redux_sync_min:
      return reduce(Wait::SMin);
    case Intrinsic::nvvm_redux_sync_max:
      return reduce(Wait::SMax);
    case Intrinsic::nvvm_redux_sync_umin:
      return reduce(Wait::UMin);
    case Intrinsic::nvvm_redux_sync_umax:
      return reduce(Wait::UMax);
    case Intrinsic::nvvm_redux_sync_and:
      return reduce(Wait::And);
    case Intrinsic::nvvm_redux_sync_or:
      return reduce(Wait::Or);
    case Intrinsic::nvvm_redux_sync_xor:
      return reduce(Wait::Xor);
    default:
      return nullptr;
    }
  }

  Value *ballot(IntrinsicInst &call, Value *vote) {
    Value *bit = builder.CreateShl(
        builder.CreateZExt(vote, builder.getInt32Ty()), invocation.lane());
    return exchange(Wait::Or, call.getArgOperand(0), bit);
  }

  Value *shuffle(IntrinsicInst &call, Shuffle mode) {
    Value *source =
        sourceLane(mode, call.getArgOperand(2), call.getArgOperand(3));
    Value *bits =
        builder.CreateBitCast(call.getArgOperand(1), builder.getInt32Ty());
    return builder.CreateBitCast(
        exchange(Wait::Shuffle, call.getArgOperand(0), bits, source),
        call.getType());
  }

  /// `control` holds the last lane of a segment in bits 0 to 4, and the lane
  /// bits that name the segment in bits 8 to 12. A lane whose source lies
  /// beyond that limit reads itself.
  Value *sourceLane(Shuffle mode, Value *operand, Value *control) {
    constexpr uint32_t laneBits = host::subgroupSize - 1;
    Value *lane = invocation.lane();
    operand = builder.CreateAnd(operand, laneBits);
    Value *segmentBits =
        builder.CreateAnd(builder.CreateLShr(control, 8), laneBits);
    Value *segment = builder.CreateAnd(lane, segmentBits);
    auto inSegment = [&](Value *index) {
      return builder.CreateOr(
          segment,
          builder.CreateAnd(index, builder.CreateXor(segmentBits, laneBits)));
    };
    Value *source = mode == Shuffle::Index  ? inSegment(operand)
                    : mode == Shuffle::Up   ? builder.CreateSub(lane, operand)
                    : mode == Shuffle::Down ? builder.CreateAdd(lane, operand)
                                            : builder.CreateXor(lane, operand);
    Value *valid = builder.CreateICmp(mode == Shuffle::Up ? CmpInst::ICMP_SGE
                                                          : CmpInst::ICMP_SLE,
                                      source, inSegment(control));
    return builder.CreateSelect(valid, source, lane);
  }

  Value *exchange(Wait wait, Value *mask, Value *value,
                  Value *source = nullptr) {
    Type *word = builder.getInt32Ty();
    CallInst *call = builder.CreateCall(
        invocation.function().getParent()->getOrInsertFunction(
            Suspension::name, word, word, word, word, word),
        {builder.getInt32(uint32_t(wait)), mask, value,
         source ? source : builder.getInt32(0)});
    call->setConvergent();
    return call;
  }

  void suspend(Wait wait) {
    exchange(wait, builder.getInt32(0), builder.getInt32(0));
  }

  const Invocation &invocation;
  IRBuilder<> builder;
};

} // namespace

std::optional<Suspension> Suspension::match(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || call->getCalledOperand()->getName() != name)
    return std::nullopt;
  return Suspension{const_cast<CallInst *>(call)};
}

std::vector<Suspension> Suspension::findAll(Function &function) {
  std::vector<Suspension> found;
  for (Instruction &instruction : instructions(function))
    if (std::optional<Suspension> suspension = match(instruction))
      found.push_back(*suspension);
  return found;
}

Wait Suspension::wait() const {
  return Wait(cast<ConstantInt>(call->getArgOperand(0))->getZExtValue());
}

Status lowerCollectives(const Invocation &invocation) {
  Lowering lowering(invocation);
  for (Instruction &instruction :
       make_early_inc_range(instructions(invocation.function())))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
      CORAL_TRY(lowering.visit(*call));
  return {};
}

} // namespace coral::cpu
