//===- LowerFunctions.cpp - Kernels, calls and their inputs ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"
#include "coral/Binary/CodeObject.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace coral::amdgpu {

//===----------------------------------------------------------------------===//
// Exits
//===----------------------------------------------------------------------===//

static bool isExit(const Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::nvvm_exit;
}

/// Callees first.
static void inlineExits(Function &function, DenseSet<Function *> &visited) {
  if (!visited.insert(&function).second)
    return;
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      if (call->getCalledFunction() && call->getCalledFunction() != &function)
        calls.push_back(call);
  for (CallInst *call : calls) {
    inlineExits(*call->getCalledFunction(), visited);
    InlineFunctionInfo info;
    if (any_of(instructions(*call->getCalledFunction()), isExit))
      InlineFunction(*call, info);
  }
}

Status lowerExits(Module &module) {
  if (!Intrinsic::getDeclarationIfExists(&module, Intrinsic::nvvm_exit))
    return {};
  DenseSet<Function *> visited;
  for (Function &function : module)
    inlineExits(function, visited);
  for (Function &function : module) {
    for (BasicBlock &block : function) {
      auto exit = find_if(block, isExit);
      if (exit == block.end())
        continue;
      if (function.getCallingConv() != CallingConv::PTX_Kernel &&
          !function.use_empty())
        return unsupported(*exit, "an exit from a function that is called "
                                  "recursively or through a pointer");
      changeToUnreachable(&*exit);
      if (function.getCallingConv() == CallingConv::PTX_Kernel)
        ReplaceInstWithInst(block.getTerminator(),
                            ReturnInst::Create(module.getContext()));
    }
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Parameters
//===----------------------------------------------------------------------===//

static Value *copyToStack(IRBuilderBase &builder, Value *source, Type *type,
                          MaybeAlign align) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst *copy = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  copy->setAlignment(std::max(copy->getAlign(), align.valueOrOne()));
  builder.CreateMemCpy(copy, copy->getAlign(), source, align,
                       entry.getDataLayout().getTypeAllocSize(type));
  return builder.CreateAddrSpaceCast(copy, source->getType());
}

void copyByValArguments(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call)
      continue;
    for (Use &argument : call->args()) {
      unsigned index = argument.getOperandNo();
      if (!call->isByValArgument(index))
        continue;
      IRBuilder<> builder(call);
      argument = copyToStack(builder, argument, call->getParamByValType(index),
                             call->getParamAlign(index));
      call->removeParamAttr(index, Attribute::ByVal);
      call->setTailCall(false);
    }
  }
}

static bool isInParamSpace(const Value *value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == ParamSpace;
}

static bool mayBeWritten(const Value *pointer) {
  return !isInParamSpace(pointer) &&
         any_of(pointer->uses(), [](const Use &use) {
           const User *user = use.getUser();
           if (isa<GetElementPtrInst, AddrSpaceCastInst>(user))
             return mayBeWritten(user);
           auto *copy = dyn_cast<MemTransferInst>(user);
           return !isa<LoadInst>(user) &&
                  !(copy && &use == &copy->getRawSourceUse());
         });
}

/// Makes the pointers into the parameter block generic. LLVM then infers that
/// they point to constant memory.
static void leaveParamSpace(Function &kernel) {
  PointerType *generic = PointerType::get(kernel.getContext(), GenericSpace);
  for (Instruction &instruction : instructions(kernel)) {
    if (isInParamSpace(&instruction))
      instruction.mutateType(generic);
    for (Use &operand : instruction.operands())
      if (isa<Constant>(operand) && isInParamSpace(operand))
        operand = Constant::getNullValue(generic);
  }
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    if (auto *copy = dyn_cast<MemTransferInst>(&instruction)) {
      copy->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          kernel.getParent(), copy->getIntrinsicID(),
          {copy->getRawDest()->getType(), copy->getRawSource()->getType(),
           copy->getLength()->getType()}));
    } else if (auto *cast = dyn_cast<AddrSpaceCastInst>(&instruction);
               cast && cast->getSrcTy() == cast->getDestTy()) {
      cast->replaceAllUsesWith(cast->getPointerOperand());
      cast->eraseFromParent();
    }
  }
}

/// Whether a parameter has the same size and alignment on both sides.
static bool travelsAsItself(const Argument &argument) {
  Type *type = argument.getType();
  if (type->isPointerTy())
    return !argument.hasByValAttr() &&
           is_contained<unsigned>({GenericSpace, GlobalSpace, ConstantSpace},
                                  type->getPointerAddressSpace());
  return !type->isVectorTy() &&
         is_contained({32U, 64U}, type->getScalarSizeInBits());
}

static Align getAlignment(const Argument &argument) {
  const DataLayout &layout = argument.getParent()->getDataLayout();
  if (Type *type = argument.getParamByValType())
    return std::max(layout.getABITypeAlign(type),
                    argument.getParamAlign().valueOrOne());
  return layout.getABITypeAlign(argument.getType());
}

static void limitWorkgroupSize(Function &kernel, const Function &original,
                               const binary::KernelInfo &info) {
  auto [x, y, z] = info.workgroupSize;
  uint64_t least = uint64_t(x) * y * z, most = least;
  if (least) {
    IRBuilder<> builder(kernel.getContext());
    SmallVector<Metadata *, 3> sizes;
    for (uint32_t size : info.workgroupSize)
      sizes.push_back(ConstantAsMetadata::get(builder.getInt32(size)));
    kernel.setMetadata("reqd_work_group_size",
                       MDNode::get(kernel.getContext(), sizes));
  } else {
    constexpr uint64_t largest = 1024;
    least = most = 1;
    for (StringRef text :
         split(original.getFnAttribute("nvvm.maxntid").getValueAsString(), ','))
      if (uint32_t size = 0; to_integer(text, size, 10) && size)
        most = std::min(most * size, largest);
      else
        most = largest;
    if (!original.hasFnAttribute("nvvm.maxntid"))
      most = largest;
  }
  kernel.addFnAttr("amdgpu-flat-work-group-size",
                   utostr(least) + "," + utostr(most));

  // LLVM budgets registers and drops barriers by it, so a launch must know it.
  Constant *value =
      ConstantInt::get(Type::getInt32Ty(kernel.getContext()), most);
  auto *limit = new GlobalVariable(
      *kernel.getParent(), value->getType(), /*isConstant=*/true,
      GlobalValue::ExternalLinkage, value,
      kernel.getName() + binary::CodeObjectKernel::limitSuffix, nullptr,
      GlobalValue::NotThreadLocal, ConstantSpace);
  limit->setVisibility(GlobalValue::ProtectedVisibility);
}

void rebuildKernel(Function &kernel, const binary::KernelInfo &info) {
  LLVMContext &context = kernel.getContext();
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstInsertionPt());
  SmallVector<Type *> types;
  for (Argument &argument : kernel.args())
    types.push_back(!travelsAsItself(argument) ? builder.getPtrTy(ConstantSpace)
                    : argument.getType() == builder.getPtrTy()
                        ? builder.getPtrTy(GlobalSpace)
                        : argument.getType());
  // If there is none before them, LLVM asks that the hidden arguments be
  // preloaded, which only an HSA queue does.
  if (types.empty())
    types.push_back(StructType::get(context));
  Function *rebuilt =
      Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                       GlobalValue::ExternalLinkage, "", kernel.getParent());
  rebuilt->takeName(&kernel);
  rebuilt->setCallingConv(CallingConv::AMDGPU_KERNEL);
  rebuilt->setVisibility(GlobalValue::ProtectedVisibility);
  rebuilt->splice(rebuilt->begin(), &kernel);
  limitWorkgroupSize(*rebuilt, kernel, info);

  for (auto [before, after, param] :
       zip(kernel.args(), rebuilt->args(), info.params)) {
    AttrBuilder attributes(context);
    Value *value = &after;
    Align align = getAlignment(before);
    if (travelsAsItself(before)) {
      attributes.merge({context, before.getAttributes()});
      attributes.removeAttribute(Attribute::InReg);
      value = builder.CreateAddrSpaceCast(value, before.getType());
    } else {
      Type *bytes = ArrayType::get(builder.getInt8Ty(), param.bytes);
      attributes.addByRefAttr(bytes).addAlignmentAttr(align);
      if (!before.hasByValAttr()) {
        value = builder.CreateAlignedLoad(before.getType(), value, align);
      } else {
        value = builder.CreateAddrSpaceCast(value, before.getType());
        if (mayBeWritten(&before))
          value = copyToStack(builder, value, bytes, align);
      }
    }
    after.addAttrs(attributes);
    before.replaceAllUsesWith(value);
  }
  leaveParamSpace(*rebuilt);
  kernel.replaceAllUsesWith(rebuilt);
  kernel.eraseFromParent();
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

/// LLVM asks for each of these unless told otherwise. Where its own passes come
/// to need the dispatch pointer or the kernel's id, they drop the attribute.
static constexpr StringLiteral absentInputs[] = {
    "cluster-id-x",  "cluster-id-y", "cluster-id-z",  "completion-action",
    "default-queue", "dispatch-id",  "dispatch-ptr",  "heap-ptr",
    "hostcall-ptr",  "queue-ptr",    "lds-kernel-id", "multigrid-sync-arg"};

static constexpr std::pair<Intrinsic::ID, StringLiteral> optionalInputs[] = {
    {Intrinsic::amdgcn_implicitarg_ptr, "implicitarg-ptr"},
    {Intrinsic::amdgcn_workgroup_id_x, "workgroup-id-x"},
    {Intrinsic::amdgcn_workgroup_id_y, "workgroup-id-y"},
    {Intrinsic::amdgcn_workgroup_id_z, "workgroup-id-z"},
    {Intrinsic::amdgcn_workitem_id_x, "workitem-id-x"},
    {Intrinsic::amdgcn_workitem_id_y, "workitem-id-y"},
    {Intrinsic::amdgcn_workitem_id_z, "workitem-id-z"}};

static bool isKernel(const Function &function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL;
}

/// An input that any called function reads is given to all functions.
static AttrBuilder describeInputs(Function &function, bool hasVariables) {
  AttrBuilder attributes(function.getContext());
  for (StringRef input : absentInputs)
    attributes.addAttribute(("amdgpu-no-" + input).str());
  for (auto [id, input] : optionalInputs) {
    Function *reader =
        Intrinsic::getDeclarationIfExists(function.getParent(), id);
    if (!reader || none_of(reader->users(), [&](User *user) {
          Function *owner = cast<Instruction>(user)->getFunction();
          return owner == &function || !isKernel(*owner);
        }))
      attributes.addAttribute(("amdgpu-no-" + input).str());
  }
  if (!hasVariables)
    attributes.addAttribute("amdgpu-no-flat-scratch-init");
  attributes.addAttribute("amdgpu-agpr-alloc", "0");
  attributes.addAttribute("uniform-work-group-size", "true");
  return attributes;
}

/// Unless told otherwise, LLVM assumes so, and leaves the stack's size open.
static bool mayRecurse(const Function &function) {
  SetVector<const Function *> callers;
  callers.insert(&function);
  for (size_t i = 0; i < callers.size(); ++i)
    for (const Use &use : callers[i]->uses()) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      if (!call || !call->isCallee(&use) || call->getFunction() == &function)
        return true;
      callers.insert(call->getFunction());
    }
  return false;
}

void adoptFunctions(Module &module) {
  LLVMContext &context = module.getContext();
  bool hasVariables = any_of(module, [](Function &function) {
    return any_of(instructions(function), IsaPred<AllocaInst>);
  });
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (!isKernel(function)) {
      function.setCallingConv(CallingConv::C);
      function.setAttributes(
          function.getAttributes().removeFnAttributes(context));
      function.addFnAttr(Attribute::Convergent);
      if (!mayRecurse(function))
        function.setDoesNotRecurse();
      for (Argument &argument : function.args())
        argument.removeAttr(Attribute::ByVal);
    }
    function.addFnAttr(Attribute::NoUnwind);
    function.addFnAttrs(describeInputs(function, hasVariables));
    for (Instruction &instruction : instructions(function)) {
      // It would allow an inexact division.
      instruction.setMetadata(LLVMContext::MD_fpmath, nullptr);
      if (auto *call = dyn_cast<CallInst>(&instruction))
        call->setCallingConv(CallingConv::C);
    }
  }
}

} // namespace coral::amdgpu
