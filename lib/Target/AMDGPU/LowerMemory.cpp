//===- LowerMemory.cpp - Variables, address spaces and atomics ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace coral::amdgpu {

Value *lowerMemoryIntrinsic(IRBuilderBase &builder, IntrinsicInst &call) {
  auto fence = [&](StringRef scope) {
    return builder.CreateFence(AtomicOrdering::SequentiallyConsistent,
                               call.getContext().getOrInsertSyncScopeID(scope));
  };
  auto test = [&](Intrinsic::ID id) {
    return builder.CreateIntrinsic(id, call.getArgOperand(0));
  };
  switch (call.getIntrinsicID()) {
  case Intrinsic::nvvm_membar_cta:
    return fence("workgroup");
  case Intrinsic::nvvm_membar_gl:
    return fence("agent");
  case Intrinsic::nvvm_membar_sys:
    return fence("");
  case Intrinsic::nvvm_isspacep_shared:
    return test(Intrinsic::amdgcn_is_shared);
  case Intrinsic::nvvm_isspacep_local:
    return test(Intrinsic::amdgcn_is_private);
  case Intrinsic::nvvm_isspacep_global: {
    Value *isShared = test(Intrinsic::amdgcn_is_shared);
    return builder.CreateNot(
        builder.CreateOr(isShared, test(Intrinsic::amdgcn_is_private)));
  }
  case Intrinsic::trap:
    // s_trap needs a handler, which only HSA queues have. Every driver reports
    // a write to address zero.
    builder.CreateStore(builder.getInt32(0),
                        ConstantPointerNull::get(builder.getPtrTy(GlobalSpace)),
                        /*isVolatile=*/true);
    fence("agent");
    return builder.CreateIntrinsic(Intrinsic::amdgcn_endpgm, {});
  default:
    return nullptr;
  }
}

void lowerAtomics(Function &function) {
  LLVMContext &context = function.getContext();
  for (Instruction &instruction : instructions(function)) {
    if (!instruction.isAtomic())
      continue;
    StringRef scope =
        *context.getSyncScopeName(*getAtomicSyncScopeID(&instruction));
    scope = StringSwitch<StringRef>(scope)
                .Cases({"", "singlethread", "wavefront", "workgroup"}, scope)
                .Case("block", "workgroup")
                .Default("agent");
    setAtomicSyncScopeID(&instruction, context.getOrInsertSyncScopeID(scope));
    // Else LLVM allows for memory across PCIe, with a compare-and-swap loop.
    if (isa<AtomicRMWInst>(instruction) && !scope.empty())
      for (StringRef promise :
           {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"})
        instruction.setMetadata(promise, MDNode::get(context, {}));
  }
}

namespace {

/// On AMD, shared and local pointers have 32 bits, and i128 is less aligned.
class LayoutChange {
public:
  LayoutChange(const DataLayout &from, const DataLayout &to)
      : from(from), to(to) {}

  Status pinSize(GlobalVariable &variable) {
    if (!differs(variable.getValueType()) || variable.isDeclaration())
      return {};
    Constant *initializer = variable.getInitializer();
    if (!initializer->isNullValue() && !isa<UndefValue>(initializer))
      return inputFailure(
          "the AMD targets do not support the initialiser of '" +
          variable.getName().str() + "', whose type has another layout there");
    variable.setAlignment(from.getPreferredAlign(&variable));
    variable.replaceInitializer(
        Constant::getNullValue(asBytes(variable.getValueType())));
    return {};
  }

  Status visit(Instruction &instruction) {
    if (auto *variable = dyn_cast<AllocaInst>(&instruction))
      moveToScratch(*variable);
    else if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      pinOffset(*address);
    else if (isa<LoadInst, StoreInst>(instruction))
      if (Type *type = getLoadStoreType(&instruction);
          type->isAggregateType() && differs(type))
        return unsupported(instruction, "a whole aggregate that holds i128 or "
                                        "shared or local pointers");
    return {};
  }

private:
  bool differs(Type *type) const {
    if (!type->isSized())
      return false;
    return from.getTypeAllocSize(type) != to.getTypeAllocSize(type) ||
           from.getABITypeAlign(type) != to.getABITypeAlign(type) ||
           any_of(type->subtypes(), [&](Type *part) { return differs(part); });
  }

  Type *asBytes(Type *type) const {
    return ArrayType::get(Type::getInt8Ty(type->getContext()),
                          from.getTypeAllocSize(type));
  }

  void pinOffset(GetElementPtrInst &address) {
    if (!differs(address.getSourceElementType()))
      return;
    IRBuilder<> builder(&address);
    address.replaceAllUsesWith(builder.CreatePtrAdd(
        address.getPointerOperand(), emitGEPOffset(&builder, from, &address)));
    address.eraseFromParent();
  }

  void moveToScratch(AllocaInst &variable) {
    Type *type = variable.getAllocatedType();
    IRBuilder<> builder(&variable);
    AllocaInst *moved =
        builder.CreateAlloca(differs(type) ? asBytes(type) : type, ScratchSpace,
                             variable.getArraySize());
    moved->setAlignment(variable.getAlign());
    for (User *user : make_early_inc_range(variable.users())) {
      auto *marker = dyn_cast<LifetimeIntrinsic>(user);
      if (!marker)
        continue;
      marker->setArgOperand(0, moved);
      marker->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          marker->getModule(), marker->getIntrinsicID(), moved->getType()));
    }
    variable.replaceAllUsesWith(
        builder.CreateAddrSpaceCast(moved, variable.getType()));
    variable.eraseFromParent();
  }

  const DataLayout &from, &to;
};

} // namespace

Status changeLayout(Module &module, const DataLayout &layout) {
  LayoutChange change(module.getDataLayout(), layout);
  SmallVector<Constant *> variables;
  for (GlobalVariable &variable : module.globals()) {
    CORAL_TRY(change.pinSize(variable));
    variables.push_back(&variable);
  }
  // Constant addresses have offsets too.
  convertUsersOfConstantsToInstructions(variables);
  for (Function &function : module)
    for (Instruction &instruction :
         make_early_inc_range(instructions(function)))
      CORAL_TRY(change.visit(instruction));
  module.setDataLayout(layout);
  return {};
}

/// To LLVM, the memory that a launch adds is a declaration of size zero.
static void declareDynamic(GlobalVariable &variable) {
  Module &module = *variable.getParent();
  auto *dynamic = new GlobalVariable(
      module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0),
      /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr, "",
      &variable, GlobalValue::NotThreadLocal, SharedSpace);
  dynamic->setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
  dynamic->takeName(&variable);
  variable.replaceAllUsesWith(dynamic);
  variable.eraseFromParent();
}

Status adoptVariables(Module &module) {
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    variable.setComdat(nullptr);
    unsigned space = variable.getAddressSpace();
    std::string name = "'" + variable.getName().str() + "'";
    if (variable.isDeclaration() && variable.use_empty()) {
      variable.eraseFromParent();
    } else if (variable.isThreadLocal() ||
               !is_contained<unsigned>(
                   {GenericSpace, GlobalSpace, SharedSpace, ConstantSpace},
                   space)) {
      return inputFailure("the AMD targets cannot place the variable " + name);
    } else if (space == SharedSpace && variable.isDeclaration()) {
      declareDynamic(variable);
    } else if (variable.isDeclaration()) {
      return inputFailure(name + " is not defined");
    } else if (space == SharedSpace) {
      variable.setLinkage(GlobalValue::InternalLinkage);
      variable.setInitializer(PoisonValue::get(variable.getValueType()));
    } else if (!variable.hasLocalLinkage() && !variable.hasAppendingLinkage()) {
      variable.setLinkage(GlobalValue::ExternalLinkage);
      variable.setVisibility(GlobalValue::ProtectedVisibility);
    }
  }
  return {};
}

} // namespace coral::amdgpu
