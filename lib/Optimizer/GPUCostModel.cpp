//===- GPUCostModel.cpp - What LLVM's passes know of a GPU ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Optimizer/GPUCostModel.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;
using namespace coral;

namespace {

/// Sizes of an unrolled loop, in instructions.
constexpr unsigned fullUnrollSize = 600;
/// Unrolling moves an indexed private array from memory to registers, and a
/// table's entries into the instructions, which is worth a lot of code.
constexpr unsigned arrayUnrollSize = 4000;
/// The largest body that is unrolled partly, for each copy of it.
constexpr unsigned partialUnrollSize = 25;
/// A larger array would not fit in registers anyway.
constexpr unsigned largestPromotedArray = 768;

/// Whether unrolling would make the index into a small private array, or into a
/// constant table, a constant.
bool indexesArray(const Loop &loop, ScalarEvolution &evolution) {
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : *block) {
      auto *address = dyn_cast<GetElementPtrInst>(&inst);
      if (!address || loop.hasLoopInvariantOperands(address))
        continue;
      const Value *variable = getUnderlyingObject(address);
      if (auto *array = dyn_cast<AllocaInst>(variable)) {
        std::optional<TypeSize> size =
            array->getAllocationSize(inst.getDataLayout());
        if (size && size->getFixedValue() <= largestPromotedArray)
          return true;
      } else if (auto *table = dyn_cast<GlobalVariable>(variable);
                 table && table->isConstant() &&
                 evolution.hasComputableLoopEvolution(
                     evolution.getSCEV(address), &loop)) {
        return true;
      }
    }
  return false;
}

class GPUCostModel : public TargetTransformInfoImplCRTPBase<GPUCostModel> {
  using Base = TargetTransformInfoImplCRTPBase<GPUCostModel>;

public:
  explicit GPUCostModel(const DataLayout &layout) : Base(layout) {}

  bool hasBranchDivergence(const Function *) const override { return true; }
  bool shouldBuildLookupTables() const override { return false; }
  unsigned getFlatAddressSpace() const override { return PrivateSpace; }
  bool hasVolatileVariant(Instruction *, unsigned) const override {
    return true;
  }
  bool isValidAddrSpaceCast(unsigned, unsigned to) const override {
    return to == PrivateSpace;
  }
  bool addrspacesMayAlias(unsigned a, unsigned b) const override {
    return a == b || a == PrivateSpace || b == PrivateSpace;
  }

  InstructionUniformity
  getInstructionUniformity(const Value *value) const override;
  void getUnrollingPreferences(Loop *loop, ScalarEvolution &,
                               TTI::UnrollingPreferences &preferences,
                               OptimizationRemarkEmitter *) const override;
  void
  getPeelingPreferences(Loop *, ScalarEvolution &,
                        TTI::PeelingPreferences &preferences) const override {
    preferences.AllowPeeling = false;
  }
  /// Also keeps induction variables from being widened to 64 bits.
  InstructionCost
  getArithmeticInstrCost(unsigned, Type *type, TTI::TargetCostKind,
                         TTI::OperandValueInfo, TTI::OperandValueInfo,
                         ArrayRef<const Value *>,
                         const Instruction * = nullptr) const override {
    return type->isIntegerTy() ? divideCeil(type->getIntegerBitWidth(), 32) : 1;
  }
  InstructionCost getInstructionCost(const User *user,
                                     ArrayRef<const Value *> operands,
                                     TTI::TargetCostKind kind) const override;
};

} // namespace

bool coral::callsOrSynchronizes(const Loop &loop) {
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : *block)
      if (auto *call = dyn_cast<CallInst>(&inst);
          call && (call->isConvergent() || !call->getIntrinsicID()))
        return true;
  return false;
}

bool coral::isAmongActiveLanes(const CallInst &call) {
  auto *mask = dyn_cast<IntrinsicInst>(call.getArgOperand(0));
  return mask && mask->getIntrinsicID() == Intrinsic::nvvm_activemask &&
         mask->getNextNode() == &call;
}

InstructionUniformity
GPUCostModel::getInstructionUniformity(const Value *value) const {
  auto divergentIf = [](bool divergent) {
    return divergent ? InstructionUniformity::NeverUniform
                     : InstructionUniformity::Default;
  };
  if (auto *argument = dyn_cast<Argument>(value))
    return divergentIf(argument->getParent()->getCallingConv() !=
                       CallingConv::PTX_Kernel);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(value))
    return InstructionUniformity::NeverUniform;
  if (auto *load = dyn_cast<LoadInst>(value))
    return divergentIf(load->getPointerAddressSpace() == PrivateSpace);
  auto *call = dyn_cast<CallInst>(value);
  if (!call)
    return InstructionUniformity::Default;
  switch (call->getIntrinsicID()) {
  case Intrinsic::masked_load:
    return divergentIf(
        call->getArgOperand(0)->getType()->getPointerAddressSpace() ==
        PrivateSpace);
  case Intrinsic::nvvm_read_ptx_sreg_tid_x:
  case Intrinsic::nvvm_read_ptx_sreg_tid_y:
  case Intrinsic::nvvm_read_ptx_sreg_tid_z:
  case Intrinsic::nvvm_read_ptx_sreg_laneid:
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_eq:
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_lt:
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_le:
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_gt:
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_ge:
  case Intrinsic::nvvm_shfl_sync_up_i32:
  case Intrinsic::nvvm_shfl_sync_down_i32:
  case Intrinsic::nvvm_shfl_sync_bfly_i32:
  case Intrinsic::nvvm_shfl_sync_idx_i32:
    return InstructionUniformity::NeverUniform;
  case Intrinsic::nvvm_vote_ballot_sync:
  case Intrinsic::nvvm_vote_all_sync:
  case Intrinsic::nvvm_vote_any_sync:
    // Lanes that pass one mask get one answer.
    return isa<Constant>(call->getArgOperand(0)) || isAmongActiveLanes(*call)
               ? InstructionUniformity::AlwaysUniform
               : InstructionUniformity::Default;
  case Intrinsic::not_intrinsic:
    return divergentIf(!call->doesNotAccessMemory());
  default:
    return InstructionUniformity::Default;
  }
}

void GPUCostModel::getUnrollingPreferences(
    Loop *loop, ScalarEvolution &evolution,
    TTI::UnrollingPreferences &preferences, OptimizationRemarkEmitter *) const {
  preferences.Threshold =
      indexesArray(*loop, evolution) ? arrayUnrollSize : fullUnrollSize;
  // Full unrolling ignores AllowPeeling, and peels within this threshold.
  if (unsigned trips = evolution.getSmallConstantMaxTripCount(loop);
      !trips || trips > preferences.Threshold)
    preferences.Threshold = 0;
  preferences.MaxIterationsCountToAnalyze = 0;
  preferences.UpperBound = true;
  unsigned factor =
      loop->getHeader()->getParent()->getFnAttributeAsParsedInteger(
          unrollAttribute, 1);
  preferences.PartialThreshold = factor * partialUnrollSize;
  preferences.Partial = preferences.Runtime =
      loop->isInnermost() &&
      (loop->getNumBlocks() == 1 ||
       (loop->getExitingBlock() == loop->getLoopLatch() &&
        !callsOrSynchronizes(*loop)));
  // Copies of pure arithmetic take no more registers, as hoisted loads would.
  if (loop->getNumBlocks() == 1 &&
      none_of(*loop->getHeader(),
              std::mem_fn(&Instruction::mayReadOrWriteMemory)))
    factor *= 2;
  preferences.UnrollRemainder = factor <= 4;
  preferences.MaxCount = preferences.DefaultUnrollRuntimeCount = factor;
}

InstructionCost
GPUCostModel::getInstructionCost(const User *user,
                                 ArrayRef<const Value *> operands,
                                 TTI::TargetCostKind kind) const {
  // These are long sequences, with a branch to a subroutine.
  constexpr unsigned divisionCost = 14;
  if (isa<InsertElementInst, ExtractElementInst, ShuffleVectorInst, BitCastInst,
          TruncInst>(user))
    return TTI::TCC_Free;
  if (auto *inst = dyn_cast<Instruction>(user)) {
    if (inst->getOpcode() == Instruction::FNeg || isa<ZExtInst>(inst))
      return TTI::TCC_Free;
    if (inst->getOpcode() == Instruction::FDiv ||
        (inst->isIntDivRem() && !isa<Constant>(operands[1])))
      return divisionCost;
  }
  if (auto *call = dyn_cast<IntrinsicInst>(user)) {
    if (call->getIntrinsicID() == Intrinsic::sqrt)
      return divisionCost;
    if (call->getIntrinsicID() == Intrinsic::fabs)
      return TTI::TCC_Free;
  }
  return Base::getInstructionCost(user, operands, kind);
}

TargetTransformInfo coral::getGPUCostModel(const Function &function) {
  return TargetTransformInfo(
      std::make_unique<GPUCostModel>(function.getDataLayout()));
}
