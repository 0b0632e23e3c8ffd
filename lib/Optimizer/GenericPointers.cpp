//===- GenericPointers.cpp - Where a plain `ptr` may point ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Optimizer/GenericPointers.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;
using namespace coral;

Use *coral::findPointer(Instruction &inst) {
  if (std::optional<MemoryAccess> access = MemoryAccess::match(inst))
    return access->pointer;
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(inst))
    return &inst.getOperandUse(0);
  return isa<StoreInst>(inst) ? &inst.getOperandUse(1) : nullptr;
}

std::optional<unsigned> coral::getTestedSpace(const Instruction &inst) {
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::nvvm_isspacep_local:
    return PrivateSpace;
  case Intrinsic::nvvm_isspacep_global:
    return GlobalSpace;
  case Intrinsic::nvvm_isspacep_shared:
    return SharedSpace;
  case Intrinsic::nvvm_isspacep_const:
    return ConstantSpace;
  default:
    return std::nullopt;
  }
}

static bool passesPointerOn(const Value *value) {
  return isa<GEPOperator, PHINode, SelectInst, FreezeInst>(value);
}

/// Whether a generic form of the address of `variable` gets where getSpaces
/// cannot follow it.
static bool escapes(Value &variable) {
  SmallSetVector<Value *, 16> pointers;
  pointers.insert(&variable);
  for (size_t next = 0; next < pointers.size(); ++next)
    for (Use &use : pointers[next]->uses()) {
      User *user = use.getUser();
      auto *inst = dyn_cast<Instruction>(user);
      if (passesPointerOn(user) || isa<AddrSpaceCastOperator>(user))
        pointers.insert(user);
      else if (!isa<ICmpInst, MemIntrinsic, LifetimeIntrinsic>(user) &&
               !(inst && (findPointer(*inst) == &use || getTestedSpace(*inst))))
        return true;
    }
  return false;
}

GenericPointers::GenericPointers(Module &module) : unknown(1 << GlobalSpace) {
  auto visit = [&](Value &variable) {
    unsigned space = variable.getType()->getPointerAddressSpace();
    if (space <= ConstantSpace && !(unknown >> space & 1) && escapes(variable))
      unknown |= 1 << space;
  };
  for (GlobalVariable &variable : module.globals()) {
    variable.removeDeadConstantUsers();
    visit(variable);
  }
  for (Function &function : module)
    for (Instruction &inst : instructions(function))
      if (isa<AllocaInst>(inst))
        visit(inst);
}

GenericPointers::Spaces GenericPointers::getSpaces(const Value *pointer) const {
  unsigned bits = 0;
  SmallSetVector<const Value *, 16> sources;
  sources.insert(pointer);
  for (size_t next = 0; next < sources.size(); ++next) {
    const Value *source = sources[next];
    auto *argument = dyn_cast<Argument>(source);
    if (unsigned space = source->getType()->getPointerAddressSpace()) {
      bits |= 1 << (space <= ConstantSpace ? space : unsigned(PrivateSpace));
    } else if (isa<AllocaInst>(source) ||
               (argument && argument->hasByValAttr())) {
      bits |= 1 << PrivateSpace;
    } else if (passesPointerOn(source) || isa<AddrSpaceCastOperator>(source)) {
      for (const Value *operand : cast<User>(source)->operand_values())
        if (operand->getType()->isPtrOrPtrVectorTy())
          sources.insert(operand);
    } else if (!isa<ConstantPointerNull, UndefValue>(source)) {
      bits |= unknown;
    }
  }
  Spaces spaces;
  for (; bits; bits &= bits - 1)
    spaces.push_back(countr_zero(bits));
  return spaces.empty() ? Spaces{GlobalSpace} : spaces;
}
