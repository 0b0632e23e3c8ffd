//===- SelectWarp.cpp - Selects ids, barriers and warp operations ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Select/Selector.h"
#include "coral/Optimizer/GPUCostModel.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace coral;
using namespace coral::sass;
using isa::SpecialReg;
namespace Intrinsic = llvm::Intrinsic;

/// The reconverge pass removes the instruction wherever the lanes are sure to
/// be together, which is nearly everywhere.
Operand Selector::syncWarp(llvm::Value *mask) {
  Operand lanes = getOne(mask);
  if (!lanes.isZero())
    emit(Opcode::WARPSYNC, {}, {Operand::always(), lanes});
  return lanes;
}

/// Lanes outside the mask may be running along, so their votes are dropped.
Parts Selector::selectVote(llvm::IntrinsicInst &call) {
  Operand mask = isAmongActiveLanes(call) ? Operand::imm(UINT32_MAX)
                                          : syncWarp(call.getArgOperand(0)),
          vote = getOne(call.getArgOperand(1));
  bool isBallot = call.getIntrinsicID() == Intrinsic::nvvm_vote_ballot_sync;
  bool isAll = call.getIntrinsicID() == Intrinsic::nvvm_vote_all_sync;
  if (mask.isImm(UINT32_MAX))
    return {define(emit(Opcode::VOTE, {isAll ? Mod::ALL : Mod::ANY}, vote),
                   isBallot ? 0 : 1)};
  Operand ballot =
      logic(tableA & tableB,
            compute(Opcode::VOTE, {Mod::ANY}, isAll ? !vote : vote), mask);
  return {isBallot ? ballot : isAll ? !isNonzero(ballot) : isNonzero(ballot)};
}

Selector::Selected Selector::selectWarp(llvm::IntrinsicInst &call) {
  auto word = [&](unsigned index) { return getOne(call.getArgOperand(index)); };
  auto read = [&](SpecialReg reg) {
    return computeParts(Opcode::S2R, {}, Operand::special(reg));
  };
  auto readTime = [&](SpecialReg reg) {
    Inst &inst = emit(Opcode::CS2R, {}, Operand::special(reg));
    inst.ordered = true;
    return split(define(inst), countWords(call.getType()));
  };
  auto readSize = [&](uint32_t offset, unsigned axis) {
    return Parts{Operand::cbank(0, offset + 4 * axis)};
  };
  auto shuffle = [&](Mod mode) {
    syncWarp(call.getArgOperand(0));
    // Only the low five bits of a lane count, and an immediate has no more.
    Operand lane = word(2).isImm()
                       ? Operand::imm(word(2).getBits() % isa::warpSize)
                       : word(2);
    return computeParts(Opcode::SHFL, {mode}, {word(1), lane, word(3)});
  };
  auto reduce = [&](Modifiers modifiers) {
    syncWarp(call.getArgOperand(1));
    // An instruction of its own, as only a convergent block may keep a value in
    // a uniform register.
    return Parts{move(compute(Opcode::REDUX, modifiers, word(0)))};
  };
  const isa::DriverConstants &constants = context.chip.constants;

  switch (call.getIntrinsicID()) {
  case Intrinsic::nvvm_read_ptx_sreg_tid_x:
    return read(SpecialReg::TidX);
  case Intrinsic::nvvm_read_ptx_sreg_tid_y:
    return read(SpecialReg::TidY);
  case Intrinsic::nvvm_read_ptx_sreg_tid_z:
    return read(SpecialReg::TidZ);
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_x:
    return read(SpecialReg::CtaIdX);
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_y:
    return read(SpecialReg::CtaIdY);
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_z:
    return read(SpecialReg::CtaIdZ);
  case Intrinsic::nvvm_read_ptx_sreg_laneid:
    return read(SpecialReg::LaneId);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_eq:
    return read(SpecialReg::EqMask);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_lt:
    return read(SpecialReg::LtMask);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_le:
    return read(SpecialReg::LeMask);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_gt:
    return read(SpecialReg::GtMask);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_ge:
    return read(SpecialReg::GeMask);
  case Intrinsic::nvvm_read_ptx_sreg_ntid_x:
    return readSize(constants.blockSize, 0);
  case Intrinsic::nvvm_read_ptx_sreg_ntid_y:
    return readSize(constants.blockSize, 1);
  case Intrinsic::nvvm_read_ptx_sreg_ntid_z:
    return readSize(constants.blockSize, 2);
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_x:
    return readSize(constants.gridSize, 0);
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_y:
    return readSize(constants.gridSize, 1);
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_z:
    return readSize(constants.gridSize, 2);
  case Intrinsic::nvvm_read_ptx_sreg_warpsize:
    return Parts{Operand::imm(isa::warpSize)};
  case Intrinsic::nvvm_read_ptx_sreg_smid:
    return read(SpecialReg::VirtualSmId);
  case Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size:
    return readSize(constants.dynamicSharedBytes, 0);
  case Intrinsic::nvvm_read_ptx_sreg_clock:
  case Intrinsic::nvvm_read_ptx_sreg_clock64:
    return readTime(SpecialReg::ClockLo);
  case Intrinsic::nvvm_read_ptx_sreg_globaltimer:
  case Intrinsic::nvvm_read_ptx_sreg_globaltimer_lo:
    return readTime(SpecialReg::GlobalTimerLo);
  case Intrinsic::trap:
    emit(Opcode::BPT, {}, Operand::imm(1));
    return Parts();

  case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
  case Intrinsic::nvvm_barrier_cta_sync_all:
    if (!word(0).isZero() || !context.kernel)
      return refuse(
          "only barrier 0 is supported, and only in a kernel's own code");
    // `ordered` marks a barrier that lanes may reach apart.
    emit(Opcode::BAR, {}, word(0)).ordered =
        call.getIntrinsicID() == Intrinsic::nvvm_barrier_cta_sync_all;
    return Parts();
  case Intrinsic::nvvm_bar_warp_sync:
    syncWarp(call.getArgOperand(0));
    append(Inst::makePseudo(Pseudo::Fence, {}, {}));
    return Parts();
  case Intrinsic::nvvm_griddepcontrol_wait:
    // On earlier chips a grid never starts before those that it depends on end.
    if (context.chip.has(Opcode::ACQBULK))
      emit(Opcode::ACQBULK, {}, {});
    return Parts();

  case Intrinsic::nvvm_activemask:
    return computeParts(Opcode::VOTE, {Mod::ANY}, Operand::always());
  case Intrinsic::nvvm_vote_ballot_sync:
  case Intrinsic::nvvm_vote_all_sync:
  case Intrinsic::nvvm_vote_any_sync:
    return selectVote(call);
  case Intrinsic::nvvm_shfl_sync_idx_i32:
    return shuffle(Mod::IDX);
  case Intrinsic::nvvm_shfl_sync_up_i32:
    return shuffle(Mod::UP);
  case Intrinsic::nvvm_shfl_sync_down_i32:
    return shuffle(Mod::DOWN);
  case Intrinsic::nvvm_shfl_sync_bfly_i32:
    return shuffle(Mod::BFLY);
  case Intrinsic::nvvm_redux_sync_add:
    return reduce({Mod::SUM});
  case Intrinsic::nvvm_redux_sync_and:
    return reduce({Mod::AND});
  case Intrinsic::nvvm_redux_sync_or:
    return reduce({Mod::OR});
  case Intrinsic::nvvm_redux_sync_xor:
    return reduce({Mod::XOR});
  case Intrinsic::nvvm_redux_sync_min:
    return reduce({Mod::MIN, Mod::S32});
  case Intrinsic::nvvm_redux_sync_max:
    return reduce({Mod::MAX, Mod::S32});
  case Intrinsic::nvvm_redux_sync_umin:
    return reduce({Mod::MIN});
  case Intrinsic::nvvm_redux_sync_umax:
    return reduce({Mod::MAX});
  default:
    return std::nullopt;
  }
}
