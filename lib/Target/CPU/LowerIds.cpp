//===- LowerIds.cpp - Special registers become arguments ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"

using namespace llvm;

namespace coral::cpu {

/// The value of the special register that the intrinsic `id` reads, or null.
static Value *readRegister(IRBuilderBase &builder, const Invocation &invocation,
                           Intrinsic::ID id) {
  Value *workgroup = invocation.arg(Invocation::Workgroup);
  auto field = [&](size_t offset, unsigned axis) {
    return loadInvariant(builder, builder.getInt32Ty(), workgroup,
                         offset + 4 * axis);
  };
  auto fromLane = [&](uint32_t bits) {
    return builder.CreateShl(builder.getInt32(bits), invocation.lane());
  };

  switch (id) {
  case Intrinsic::nvvm_read_ptx_sreg_tid_x:
  case Intrinsic::nvvm_read_ptx_sreg_tid_y:
  case Intrinsic::nvvm_read_ptx_sreg_tid_z:
    return invocation.arg(Invocation::Arg(Invocation::LocalX + id -
                                          Intrinsic::nvvm_read_ptx_sreg_tid_x));
  case Intrinsic::nvvm_read_ptx_sreg_ntid_x:
  case Intrinsic::nvvm_read_ptx_sreg_ntid_y:
  case Intrinsic::nvvm_read_ptx_sreg_ntid_z:
    return invocation.workgroupSize(builder, workgroup,
                                    id - Intrinsic::nvvm_read_ptx_sreg_ntid_x);
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_x:
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_y:
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_z:
    return field(offsetof(host::Workgroup, id),
                 id - Intrinsic::nvvm_read_ptx_sreg_ctaid_x);
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_x:
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_y:
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_z:
    return field(offsetof(host::Workgroup, count),
                 id - Intrinsic::nvvm_read_ptx_sreg_nctaid_x);
  case Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size:
    return field(offsetof(host::Workgroup, dynamicBytes), 0);
  // The device is one multiprocessor.
  case Intrinsic::nvvm_read_ptx_sreg_smid:
    return builder.getInt32(0);
  case Intrinsic::nvvm_read_ptx_sreg_nsmid:
    return builder.getInt32(1);
  case Intrinsic::nvvm_read_ptx_sreg_laneid:
    return invocation.lane();
  case Intrinsic::nvvm_read_ptx_sreg_warpsize:
    return builder.getInt32(host::subgroupSize);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_eq:
    return fromLane(1);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_ge:
    return fromLane(~0U);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_gt:
    return fromLane(~1U);
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_lt:
    return builder.CreateNot(fromLane(~0U));
  case Intrinsic::nvvm_read_ptx_sreg_lanemask_le:
    return builder.CreateNot(fromLane(~1U));
  default:
    return nullptr;
  }
}

/// Unlike an id, a clock is read anew each time.
static Value *readClock(IntrinsicInst &call) {
  if (call.getIntrinsicID() != Intrinsic::nvvm_read_ptx_sreg_clock &&
      call.getIntrinsicID() != Intrinsic::nvvm_read_ptx_sreg_clock64)
    return nullptr;
  IRBuilder<> builder(&call);
  return builder.CreateTrunc(
      builder.CreateIntrinsic(Intrinsic::readcyclecounter, {}), call.getType());
}

void lowerIds(const Invocation &invocation) {
  IRBuilder<> prologue(invocation.prologueEnd());
  DenseMap<Intrinsic::ID, Value *> registers;
  for (Instruction &instruction :
       make_early_inc_range(instructions(invocation.function()))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call)
      continue;
    Value *&value = registers[call->getIntrinsicID()];
    if (!value)
      value = readRegister(prologue, invocation, call->getIntrinsicID());
    if (Value *read = value ? value : readClock(*call)) {
      call->replaceAllUsesWith(read);
      call->eraseFromParent();
    }
  }
}

} // namespace coral::cpu
