//===- LowerIds.cpp - Special registers -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"
#include "coral/Binary/CodeObject.h"

using namespace llvm;

namespace coral::amdgpu {

Value *createLaneOfWave(IRBuilderBase &builder, unsigned waveSize) {
  Value *all = builder.getInt32(~0U);
  Value *low = builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_lo,
                                       {all, builder.getInt32(0)});
  return waveSize == warpSize
             ? low
             : builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_hi, {all, low});
}

static Value *loadHidden(IRBuilderBase &builder, unsigned bits, size_t offset) {
  Value *base = builder.CreateIntrinsic(Intrinsic::amdgcn_implicitarg_ptr, {});
  LoadInst *load = builder.CreateLoad(
      builder.getIntNTy(bits),
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset));
  load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(builder.getContext(), {}));
  return builder.CreateZExt(load, builder.getInt32Ty());
}

Value *lowerId(IRBuilderBase &builder, IntrinsicInst &call, unsigned waveSize) {
  using binary::HiddenArguments;
  Intrinsic::ID id = call.getIntrinsicID();
  auto localId = [&](unsigned axis) {
    return builder.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x + axis, {});
  };
  auto size = [&](unsigned axis) {
    return loadHidden(builder, 16, offsetof(HiddenArguments, block) + 2 * axis);
  };
  auto lane = [&] {
    return builder.CreateAnd(createLaneOfWave(builder, waveSize), warpSize - 1);
  };
  auto fromLane = [&](uint32_t bits) {
    return builder.CreateShl(builder.getInt32(bits), lane());
  };

  switch (id) {
  case Intrinsic::nvvm_read_ptx_sreg_tid_x:
  case Intrinsic::nvvm_read_ptx_sreg_tid_y:
  case Intrinsic::nvvm_read_ptx_sreg_tid_z:
    return localId(id - Intrinsic::nvvm_read_ptx_sreg_tid_x);
  case Intrinsic::nvvm_read_ptx_sreg_ntid_x:
  case Intrinsic::nvvm_read_ptx_sreg_ntid_y:
  case Intrinsic::nvvm_read_ptx_sreg_ntid_z:
    return size(id - Intrinsic::nvvm_read_ptx_sreg_ntid_x);
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_x:
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_y:
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_z:
    return builder.CreateIntrinsic(
        Intrinsic::amdgcn_workgroup_id_x +
            (id - Intrinsic::nvvm_read_ptx_sreg_ctaid_x),
        {});
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_x:
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_y:
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_z:
    return loadHidden(builder, 32,
                      offsetof(HiddenArguments, groups) +
                          4 * (id - Intrinsic::nvvm_read_ptx_sreg_nctaid_x));
  case Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size:
    return loadHidden(builder, 32,
                      offsetof(HiddenArguments, dynamicSharedBytes));
  case Intrinsic::nvvm_read_ptx_sreg_warpid: {
    Value *index = localId(2);
    for (unsigned axis : {1, 0}) {
      index = builder.CreateMul(index, size(axis));
      index = builder.CreateAdd(index, localId(axis));
    }
    return builder.CreateUDiv(index, builder.getInt32(warpSize));
  }
  case Intrinsic::nvvm_read_ptx_sreg_laneid:
    return lane();
  case Intrinsic::nvvm_read_ptx_sreg_warpsize:
    return builder.getInt32(warpSize);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_eq:
    return fromLane(1);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_le:
    return builder.CreateNot(fromLane(~1U));
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_lt:
    return builder.CreateNot(fromLane(~0U));
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_ge:
    return fromLane(~0U);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_gt:
    return fromLane(~1U);
  case Intrinsic::nvvm_read_ptx_sreg_clock:
  case Intrinsic::nvvm_read_ptx_sreg_clock64:
    return builder.CreateTrunc(
        builder.CreateIntrinsic(Intrinsic::readcyclecounter, {}),
        call.getType());
  case Intrinsic::nvvm_nanosleep:
    // Any time from zero to twice the argument will do.
    return builder.CreateIntrinsic(Intrinsic::amdgcn_s_sleep,
                                   builder.getInt32(0));
  default:
    return nullptr;
  }
}

} // namespace coral::amdgpu
