//===- Interface.cpp - Parameters and generic pointers --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"
#include "coral/Optimizer/GenericPointers.h"
#include "coral/Optimizer/Optimizer.h"

using namespace llvm;

namespace coral::nvvm {

/// Tells the uses of a generic pointer its address space, by a cast there and
/// back that infer-address-spaces starts from.
static void assumeSpace(IRBuilderBase &b, Value &pointer, unsigned space) {
  auto *there = b.Insert(new AddrSpaceCastInst(&pointer, b.getPtrTy(space)));
  pointer.replaceUsesWithIf(b.CreateAddrSpaceCast(there, pointer.getType()),
                            [&](Use &use) { return use.getUser() != there; });
}

/// OpenCL's `reqd_work_group_size`.
static void adoptRequiredSize(Function &kernel) {
  SmallVector<std::string, 3> sizes;
  if (MDNode *node = kernel.getMetadata("reqd_work_group_size"))
    for (const MDOperand &operand : node->operands())
      if (auto *size = mdconst::dyn_extract_or_null<ConstantInt>(operand))
        sizes.push_back(utostr(size->getLimitedValue()));
  if (!sizes.empty())
    kernel.addFnAttr("nvvm.reqntid", join(sizes, ","));
}

Status adaptParameters(Function &old) {
  if (!old.getReturnType()->isVoidTy() || old.isVarArg())
    return inputFailure("kernel '" + old.getName().str() +
                        "' must return void and have fixed parameters");
  adoptRequiredSize(old);
  IRBuilder<> b(old.getContext());
  auto types = map_to_vector(old.args(), [&](Argument &argument) -> Type * {
    Type *type = argument.getType();
    if (type == b.getPtrTy(SharedSpace))
      return b.getInt32Ty();
    return type == b.getPtrTy() && !argument.hasByValAttr()
               ? b.getPtrTy(GlobalSpace)
               : type;
  });
  if (ArrayRef(types) == old.getFunctionType()->params())
    return {};

  Function *kernel =
      moveBody(old, FunctionType::get(b.getVoidTy(), types, false));
  b.SetInsertPointPastAllocas(kernel);
  for (auto [from, to] : zip(old.args(), kernel->args())) {
    Value *value = &to;
    to.takeName(&from);
    if (from.getType() == b.getPtrTy(SharedSpace)) {
      kernel->setAttributes(kernel->getAttributes().removeParamAttributes(
          b.getContext(), to.getArgNo()));
      value = b.CreatePtrAdd(&getDynamicShared(*old.getParent()),
                             b.CreateZExt(value, b.getInt64Ty()));
    } else if (from.getType() != to.getType()) {
      value = b.CreateAddrSpaceCast(value, from.getType());
    }
    from.replaceAllUsesWith(value);
  }
  old.eraseFromParent();
  return {};
}

static bool isOnlyRead(Value &pointer) {
  return all_of(pointer.uses(), [](Use &use) {
    User *user = use.getUser();
    if (auto *load = dyn_cast<LoadInst>(user))
      return load->isSimple();
    if (isa<AddrSpaceCastInst>(user))
      return user->getType()->getPointerAddressSpace() == ParamSpace;
    return (isa<MemTransferInst>(user) && use.getOperandNo() == 1) ||
           (isa<GetElementPtrInst>(user) && isOnlyRead(*user));
  });
}

static void copyArgument(IRBuilderBase &b, Argument &argument, unsigned space) {
  Type *type = argument.getParamByValType();
  AllocaInst *copy = b.CreateAlloca(type);
  Align align = argument.getParamAlign().value_or(copy->getAlign());
  copy->setAlignment(std::max(copy->getAlign(), align));
  argument.replaceAllUsesWith(b.CreateAddrSpaceCast(copy, argument.getType()));
  b.CreateMemCpy(copy, copy->getAlign(),
                 b.CreateAddrSpaceCast(&argument, b.getPtrTy(space)), align,
                 copy->getDataLayout().getTypeAllocSize(type));
}

void copyValueArguments(Function &function) {
  IRBuilder<> b(&function.getEntryBlock().front());
  for (Argument &argument : function.args()) {
    if (!argument.hasByValAttr())
      continue;
    copyArgument(b, argument, argument.getType()->getPointerAddressSpace());
    argument.removeAttr(Attribute::ByVal);
    function.removeFnAttr(Attribute::Memory);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallInst>(user)) {
        call->removeParamAttr(argument.getArgNo(), Attribute::ByVal);
        call->removeFnAttr(Attribute::Memory);
      }
  }
}

void placeValueParameters(Function &kernel) {
  IRBuilder<> b(&kernel.getEntryBlock().front());
  for (Argument &argument : kernel.args()) {
    if (!argument.hasByValAttr() || argument.getType() != b.getPtrTy())
      continue;
    if (isOnlyRead(argument))
      assumeSpace(b, argument, ParamSpace);
    else
      copyArgument(b, argument, ParamSpace);
  }
}

/// What `isspacep` answers, if the pointer's possible spaces decide it.
static Value *foldSpaceTest(IntrinsicInst &call,
                            const GenericPointers &pointers) {
  std::optional<unsigned> wanted = getTestedSpace(call);
  if (!wanted)
    return nullptr;
  GenericPointers::Spaces spaces = pointers.getSpaces(call.getArgOperand(0));
  bool isPossible = is_contained(spaces, *wanted);
  return isPossible && spaces.size() > 1
             ? nullptr
             : ConstantInt::getBool(call.getContext(), isPossible);
}

/// The host can only have put addresses of global memory in a parameter.
static bool comesFromHost(Value *value) {
  while (auto *member = dyn_cast<ExtractValueInst>(value))
    value = member->getAggregateOperand();
  if (auto *cast = dyn_cast<IntToPtrInst>(value))
    value = cast->getOperand(0);
  if (auto *argument = dyn_cast<Argument>(value))
    return isKernel(*argument->getParent());
  auto *load = dyn_cast<LoadInst>(value);
  return load && load->getPointerAddressSpace() == ParamSpace;
}

static void markGlobalPointers(Function &function,
                               const GenericPointers &pointers) {
  IRBuilder<> b(function.getContext());
  auto isGlobal = [&](Value &value) {
    return value.getType() == b.getPtrTy() &&
           (comesFromHost(&value) ||
            pointers.getSpaces(&value) == GenericPointers::Spaces{GlobalSpace});
  };
  SmallVector<Instruction *> sources;
  for (Instruction &inst : instructions(function))
    if (!isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(inst) &&
        isGlobal(inst))
      sources.push_back(&inst);
  for (Instruction *source : sources) {
    b.SetInsertPoint(source->getNextNode());
    assumeSpace(b, *source, GlobalSpace);
  }
  b.SetInsertPointPastAllocas(&function);
  for (Argument &argument : function.args())
    if (!isKernel(function) && isGlobal(argument))
      assumeSpace(b, argument, GlobalSpace);
}

/// Tells a back end which buffers are only read, and takes `noalias` from those
/// that other invocations may write before a barrier.
static void reviseBufferAttributes(Function &kernel) {
  bool synchronizes = any_of(instructions(kernel), [](Instruction &inst) {
    auto *call = dyn_cast<IntrinsicInst>(&inst);
    return call && call->isConvergent() && call->mayWriteToMemory() &&
           !call->onlyAccessesInaccessibleMemory();
  });
  for (Argument &argument : kernel.args()) {
    if (!argument.getType()->isPointerTy() || !argument.hasNoAliasAttr() ||
        argument.onlyReadsMemory())
      continue;
    if (isOnlyRead(argument)) {
      argument.removeAttr(Attribute::WriteOnly);
      argument.removeAttr(Attribute::Writable);
      argument.addAttr(Attribute::ReadOnly);
    } else if (synchronizes) {
      argument.removeAttr(Attribute::NoAlias);
    }
  }
}

Status inferAddressSpaces(Module &module) {
  constexpr StringRef infer =
      "function(sroa,infer-address-spaces,instsimplify,adce)";
  for (Function &function : module)
    if (isKernel(function) && !function.isDeclaration())
      placeValueParameters(function);
  CORAL_TRY(runPasses(module, infer));

  GenericPointers pointers(module);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    markGlobalPointers(function, pointers);
    rewriteInstructions(function, [&](IRBuilderBase &, Instruction &inst) {
      auto *call = dyn_cast<IntrinsicInst>(&inst);
      return call ? foldSpaceTest(*call, pointers) : nullptr;
    });
  }
  CORAL_TRY(runPasses(module, infer));
  for (Function &function : module)
    if (isKernel(function))
      reviseBufferAttributes(function);
  return {};
}

} // namespace coral::nvvm
