//===- TypeParameters.cpp - Kernel parameters that are pointers -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// PTX passes a buffer as an integer, and says load by load (`ld.global.nc`)
// that nothing writes it. The optimiser and the back ends look for that on the
// parameter instead, where it survives the merging and moving of loads.

#include "Emitter.h"

#include "coral/Optimizer/MemoryAccess.h"

using namespace llvm;

namespace coral::ptx {

static bool isGlobalCast(const User *user) {
  return isa<IntToPtrInst>(user) &&
         user->getType()->getPointerAddressSpace() == GlobalSpace;
}

/// Whether all that is done with a pointer is to read memory that never
/// changes.
static bool readsOnlyConstants(Argument &pointer) {
  SmallVector<Value *> pending = {&pointer};
  SmallPtrSet<Value *, 16> seen;
  while (!pending.empty())
    for (User *user : pending.pop_back_val()->users()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst,
              PtrToIntInst>(user)) {
        if (seen.insert(user).second)
          pending.push_back(user);
      } else if (auto *load = dyn_cast<LoadInst>(user);
                 load ? !load->hasMetadata(LLVMContext::MD_invariant_load)
                      : !isa<ICmpInst>(user)) {
        return false;
      }
    }
  return true;
}

void typeParameters(Function &kernel) {
  auto *pointer = PointerType::get(kernel.getContext(), GlobalSpace);
  SmallVector<Type *> types;
  for (Argument &argument : kernel.args())
    types.push_back(argument.getType()->isIntegerTy(64) &&
                            any_of(argument.users(), isGlobalCast)
                        ? pointer
                        : argument.getType());
  Function *typed =
      Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                       kernel.getLinkage());
  kernel.getParent()->getFunctionList().insert(kernel.getIterator(), typed);
  typed->copyAttributesFrom(&kernel);
  typed->copyMetadata(&kernel, 0);
  typed->takeName(&kernel);
  typed->splice(typed->begin(), &kernel);

  for (auto [before, after] : zip(kernel.args(), typed->args())) {
    after.takeName(&before);
    if (after.getType() == before.getType()) {
      before.replaceAllUsesWith(&after);
      continue;
    }
    for (User *user : make_early_inc_range(before.users()))
      if (isGlobalCast(user)) {
        user->replaceAllUsesWith(&after);
        cast<Instruction>(user)->eraseFromParent();
      }
    if (!before.use_empty())
      before.replaceAllUsesWith(
          new PtrToIntInst(&after, before.getType(), "",
                           typed->front().getFirstNonPHIOrDbgOrAlloca()));
    if (readsOnlyConstants(after)) {
      after.addAttr(Attribute::NoAlias);
      after.addAttr(Attribute::ReadOnly);
    }
  }
  kernel.replaceAllUsesWith(typed);
  kernel.eraseFromParent();
}

} // namespace coral::ptx
