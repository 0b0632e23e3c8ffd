//===- WidenCollectives.cpp - Subgroup operations in registers ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The gang is a whole subgroup, all its live lanes are active, and they pass
// one mask. The results are those of runtime/CPU/WorkgroupRunner.cpp.

#include "../Passes.h"
#include "GangBuilder.h"

using namespace llvm;

namespace coral::cpu {

static Intrinsic::ID reductionFor(host::Wait wait) {
  switch (wait) {
  case host::Wait::Add:
    return Intrinsic::vector_reduce_add;
  case host::Wait::SMin:
    return Intrinsic::vector_reduce_smin;
  case host::Wait::SMax:
    return Intrinsic::vector_reduce_smax;
  case host::Wait::UMin:
    return Intrinsic::vector_reduce_umin;
  case host::Wait::UMax:
    return Intrinsic::vector_reduce_umax;
  case host::Wait::And:
    return Intrinsic::vector_reduce_and;
  case host::Wait::Or:
  case host::Wait::Active:
    return Intrinsic::vector_reduce_or;
  default:
    return Intrinsic::vector_reduce_xor;
  }
}

static Value *shuffle(GangBuilder &gang, Value *values, Value *source) {
  constexpr unsigned laneBits = host::subgroupSize - 1;
  if (gang.shapes.of(source).isUniform())
    return gang.CreateExtractElement(
        values, gang.CreateAnd(gang.baseOf(source), laneBits));
  Value *sources = gang.vectorOf(source);
  if (!isa<Constant>(sources))
    sources = gang.CreateFreeze(sources);
  sources = gang.CreateAnd(sources, laneBits);
  if (auto *known = dyn_cast<ConstantDataVector>(sources))
    return gang.CreateShuffleVector(values, PoisonValue::get(values->getType()),
                                    known);

  Function &function = *gang.GetInsertBlock()->getParent();
  auto *table = new AllocaInst(values->getType(), 0, nullptr, Align(4), "lanes",
                               function.getEntryBlock().begin());
  gang.CreateAlignedStore(values, table, Align(4));
  return gang.CreateMaskedGather(
      values->getType(), gang.CreateGEP(gang.getInt32Ty(), table, sources),
      Align(4));
}

Value *widenCollective(GangBuilder &gang, const Suspension &suspension) {
  Value *lanes = gang.lanesIn(gang.baseOf(suspension.mask()));
  if (!gang.isTrue(gang.active))
    lanes = gang.CreateLogicalAnd(gang.active, lanes);
  Value *values = gang.vectorOf(suspension.value());
  if (suspension.wait() != host::Wait::Shuffle)
    return gang.reduce(reductionFor(suspension.wait()), lanes, values);
  values = gang.blend(lanes, values, Constant::getNullValue(values->getType()));
  return shuffle(gang, values, suspension.source());
}

} // namespace coral::cpu
