//===- GangVariables.cpp - Private variables for the lanes of a gang ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An array whose elements all have one size is interleaved: element i of all
// lanes lies together, so an index that they share makes one vector access. Any
// other variable is repeated whole for each lane.

#include "Vectorise.h"

#include "llvm/Analysis/Utils/Local.h"

using namespace llvm;

namespace coral::cpu {
namespace {

struct Uses {
  SmallVector<GetElementPtrInst *> addresses;
  /// The size of every access.
  uint64_t elementBytes = 0;
};

/// False if `pointer` serves for more than aligned scalars of one size.
bool collectUses(Value &pointer, Uses &uses) {
  for (Use &use : pointer.uses()) {
    auto &user = *cast<Instruction>(use.getUser());
    if (auto *address = dyn_cast<GetElementPtrInst>(&user)) {
      uses.addresses.push_back(address);
      if (!address->getType()->isPointerTy() || !collectUses(*address, uses))
        return false;
      continue;
    }
    std::optional<MemoryAccess> access = MemoryAccess::match(user);
    if (!access || access->pointer != &use || access->type->isAggregateType())
      return false;
    uint64_t bytes = access->getBytes();
    if (!isPowerOf2_64(bytes) || bytes > 8 || access->align < bytes ||
        !is_contained({uint64_t(0), bytes}, uses.elementBytes))
      return false;
    uses.elementBytes = bytes;
  }
  return true;
}

void scaleOffset(GetElementPtrInst &address, unsigned width) {
  IRBuilder<> builder(&address);
  Value *offset = emitGEPOffset(&builder, address.getDataLayout(), &address,
                                /*NoAssumptions=*/true);
  address.replaceAllUsesWith(
      builder.CreatePtrAdd(address.getPointerOperand(),
                           builder.CreateMul(offset, builder.getInt64(width))));
  address.eraseFromParent();
}

} // namespace

void placeGangVariables(const Invocation &invocation, FrameLayout &frame) {
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : instructions(invocation.function()))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction))
      variables.push_back(variable);

  IRBuilder<> prologue(invocation.prologueEnd());
  Value *lane = prologue.CreateZExt(invocation.arg(Invocation::GangLane),
                                    prologue.getInt64Ty());
  for (AllocaInst *variable : variables) {
    for (User *user : make_early_inc_range(variable->users()))
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
        marker->eraseFromParent();
    // Never zero, so that no two lanes have one address.
    uint64_t size =
        alignTo(std::max<uint64_t>(
                    *variable->getAllocationSize(variable->getDataLayout()), 1),
                variable->getAlign());
    uint64_t stride = size;
    if (Uses uses; collectUses(*variable, uses) && uses.elementBytes != 0 &&
                   variable->getAlign() >= uses.elementBytes) {
      stride = uses.elementBytes;
      for (GetElementPtrInst *address : uses.addresses)
        scaleOffset(*address, invocation.width);
    }
    Value *start =
        frame.address(prologue, frame.allocate(size * invocation.width,
                                               Align(host::memoryAlignment)));
    variable->replaceAllUsesWith(prologue.CreateGEP(
        ArrayType::get(prologue.getInt8Ty(), stride), start, lane));
    variable->eraseFromParent();
  }
}

} // namespace coral::cpu
