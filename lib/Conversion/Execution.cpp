//===- Execution.cpp - Ids, barriers and subgroups ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "KernelLowering.h"

using namespace mlir;
using namespace coral::ir;

namespace coral::conversion {

/// The most workgroups that a launch may have along each axis.
static constexpr uint32_t mostGroups[] = {INT32_MAX, UINT16_MAX, UINT16_MAX};

Value KernelLowering::readRegister(const Twine &name, uint32_t least,
                                   uint32_t most) {
  if (least == most)
    return i32(least);
  auto call = emit<LLVM::CallIntrinsicOp>(
      b.getI32Type(), b.getStringAttr("llvm.nvvm.read.ptx.sreg." + name),
      ValueRange());
  auto range = LLVM::ConstantRangeAttr::get(b.getContext(), APInt(32, least),
                                            APInt(32, most + 1));
  call.setResAttrsAttr(b.getArrayAttr(b.getDictionaryAttr(
      b.getNamedAttr(LLVM::LLVMDialect::getRangeAttrName(), range))));
  return call.getResults();
}

Value KernelLowering::lowerBuiltin(Builtin kind, unsigned axis) {
  using LLVM::IntegerOverflowFlags;
  constexpr auto exact = IntegerOverflowFlags::nuw | IntegerOverflowFlags::nsw;
  auto linearize = [&](Value major, unsigned minor,
                       IntegerOverflowFlags flags) {
    Value scaled = emit<LLVM::MulOp>(major, i32(workgroupSize[minor]), flags);
    return emit<LLVM::AddOp>(scaled, lowerBuiltin(Builtin::LocalId, minor),
                             flags);
  };
  char letter = "xyz"[axis];
  switch (kind) {
  case Builtin::LocalId:
    return readRegister("tid." + Twine(letter), 0, workgroupSize[axis] - 1);
  case Builtin::WorkgroupId:
    return readRegister("ctaid." + Twine(letter), 0, mostGroups[axis] - 1);
  case Builtin::NumWorkgroups:
    return readRegister("nctaid." + Twine(letter), 1, mostGroups[axis]);
  case Builtin::WorkgroupSize:
    return i32(workgroupSize[axis]);
  case Builtin::GlobalId:
    // Only along x can there be more than 2^31 invocations.
    return linearize(lowerBuiltin(Builtin::WorkgroupId, axis), axis,
                     axis == 0 ? IntegerOverflowFlags::none : exact);
  case Builtin::LocalIndex:
    if (countInvocations(workgroupSize) == workgroupSize[0])
      return lowerBuiltin(Builtin::LocalId, 0);
    return linearize(linearize(lowerBuiltin(Builtin::LocalId, 2), 1, exact), 0,
                     exact);
  case Builtin::SubgroupSize:
    return i32(subgroupSize);
  case Builtin::LaneId:
    return readRegister("laneid", 0, subgroupSize - 1);
  case Builtin::SubgroupId:
    return emit<LLVM::UDivOp>(lowerBuiltin(Builtin::LocalIndex, 0),
                              i32(subgroupSize));
  case Builtin::NumSubgroups:
    return i32(llvm::divideCeil(countInvocations(workgroupSize), subgroupSize));
  }
  llvm_unreachable("unknown built-in");
}

Value KernelLowering::lowerShuffle(SubgroupShuffleOp op) {
  static constexpr StringLiteral modes[] = {"idx", "bfly", "up", "down"};
  std::string name = ("llvm.nvvm.shfl.sync." +
                      modes[llvm::to_underlying(op.getKind())] + ".i32")
                         .str();
  Value edgeLane = i32(op.getKind() == Shuffle::Up ? 0 : subgroupSize - 1);
  Type word = b.getI32Type(), type = op.getType();
  auto shuffleWord = [&](Value value) {
    return callIntrinsic(
        name, word, {get(op.getMask()), value, get(op.getLane()), edgeLane});
  };

  unsigned width = type.getIntOrFloatBitWidth();
  Type bits = b.getIntegerType(width);
  Value value = b.createOrFold<LLVM::BitcastOp>(loc, bits, get(op.getValue()));
  if (width < 32) {
    value =
        emit<LLVM::TruncOp>(bits, shuffleWord(emit<LLVM::ZExtOp>(word, value)));
  } else if (width == 32) {
    value = shuffleWord(value);
  } else {
    auto shuffleHalf = [&](Value half) -> Value {
      return emit<LLVM::ZExtOp>(bits,
                                shuffleWord(emit<LLVM::TruncOp>(word, half)));
    };
    Value low = shuffleHalf(value);
    Value high = shuffleHalf(emit<LLVM::LShrOp>(value, constant(bits, 32)));
    value = emit<LLVM::OrOp>(emit<LLVM::ShlOp>(high, constant(bits, 32)), low);
  }
  return b.createOrFold<LLVM::BitcastOp>(loc, type, value);
}

static std::string getReduxIntrinsic(Combiner combiner) {
  // NVVM calls the signed ones plain min and max.
  StringRef name = stringifyCombiner(combiner);
  name.consume_front("s");
  return ("llvm.nvvm.redux.sync." + name).str();
}

bool KernelLowering::lowerExecution(Operation *op) {
  auto call = [&](const Twine &name, ValueRange arguments) {
    Type type = op->getNumResults() ? op->getResult(0).getType() : Type();
    if (Value result = callIntrinsic(name.str(), type, arguments))
      values[op->getResult(0)] = result;
  };
  if (auto builtin = dyn_cast<BuiltinOp>(op)) {
    values[builtin] = lowerBuiltin(builtin.getKind(), builtin.getAxis());
  } else if (isa<BarrierOp>(op)) {
    call(getUniformity(Uniformity::Mode::Proof).isUniform(op->getBlock())
             ? "llvm.nvvm.barrier.cta.sync.aligned.all"
             : "llvm.nvvm.barrier.cta.sync.all",
         i32(0));
  } else if (auto fence = dyn_cast<FenceOp>(op)) {
    emit<LLVM::FenceOp>(
        LLVM::AtomicOrdering::acq_rel,
        StringRef(fence.getScope() == Scope::Device ? "device" : "block"));
  } else if (auto barrier = dyn_cast<SubgroupBarrierOp>(op)) {
    call("llvm.nvvm.bar.warp.sync", get(barrier.getMask()));
  } else if (auto ballot = dyn_cast<SubgroupBallotOp>(op)) {
    call("llvm.nvvm.vote.ballot.sync",
         {get(ballot.getMask()), get(ballot.getPredicate())});
  } else if (auto vote = dyn_cast<SubgroupVoteOp>(op)) {
    call("llvm.nvvm.vote." + stringifyVote(vote.getKind()) + ".sync",
         {get(vote.getMask()), get(vote.getPredicate())});
  } else if (auto reduce = dyn_cast<SubgroupReduceOp>(op)) {
    call(getReduxIntrinsic(reduce.getCombiner()),
         {get(reduce.getValue()), get(reduce.getMask())});
  } else if (auto shuffle = dyn_cast<SubgroupShuffleOp>(op)) {
    values[shuffle] = lowerShuffle(shuffle);
  } else {
    return false;
  }
  return true;
}

} // namespace coral::conversion
