//===- Invocation.cpp - A kernel as a function of one invocation ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Invocation.h"
#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace coral::cpu {

Value *loadInvariant(IRBuilderBase &builder, Type *type, Value *base,
                     uint64_t offset) {
  LoadInst *load = builder.CreateAlignedLoad(
      type,
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset),
      commonAlignment(Align(8), offset));
  load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(builder.getContext(), {}));
  return load;
}

Failure unsupported(const Instruction &instruction, const Twine &what) {
  std::string place = "in '" + instruction.getFunction()->getName().str() + "'";
  if (const DILocation *location = instruction.getDebugLoc())
    place = formatv("{0}:{1}:{2}", location->getFilename(), location->getLine(),
                    location->getColumn());
  return inputFailure(
      (place + ": the cpu target does not support " + what).str());
}

/// Whether memory is certainly not written through `pointer`.
static bool isOnlyRead(const Value *pointer) {
  if (pointer->getType()->getPointerAddressSpace() == ParamSpace)
    return true;
  return all_of(pointer->users(), [](const User *user) {
    return isa<LoadInst>(user) ||
           (isa<GetElementPtrInst, AddrSpaceCastInst>(user) &&
            isOnlyRead(user));
  });
}

/// Takes `argument` from the parameter block. `start` is where the kernel
/// starts, and inserts code that runs once.
static Value *readArgument(IRBuilderBase &prologue, IRBuilderBase &start,
                           const Argument &argument, Value *params,
                           uint32_t offset) {
  if (!argument.hasByValAttr())
    return loadInvariant(prologue, argument.getType(), params, offset);
  Value *block =
      prologue.CreateConstInBoundsGEP1_64(prologue.getInt8Ty(), params, offset);
  if (isOnlyRead(&argument))
    return block;
  Type *type = argument.getParamByValType();
  AllocaInst *copy = prologue.CreateAlloca(type);
  copy->setAlignment(
      std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
  start.CreateMemCpy(copy, copy->getAlign(), block, Align(1),
                     copy->getDataLayout().getTypeAllocSize(type));
  return copy;
}

Result<Invocation> Invocation::create(Function &kernel,
                                      const binary::KernelInfo &info) {
  if (kernel.arg_size() != info.params.size() || !kernel.use_empty())
    return inputFailure("kernel '" + info.name +
                        "' does not match its description, or its address is "
                        "taken");
  LLVMContext &context = kernel.getContext();
  IRBuilder<> prologue(context);
  SmallVector<Type *> types(ArgCount, prologue.getInt32Ty());
  types[Workgroup] = types[Frame] = types[Subgroup] = prologue.getPtrTy();

  Invocation invocation;
  invocation.fixedSize = info.workgroupSize;
  Function *body = invocation.body =
      Function::Create(FunctionType::get(prologue.getVoidTy(), types, false),
                       GlobalValue::InternalLinkage, "", kernel.getParent());
  body->takeName(&kernel);
  BasicBlock *first = &kernel.getEntryBlock();
  prologue.SetInsertPoint(BasicBlock::Create(context, "prologue", body));
  body->splice(body->end(), &kernel);

  Value *params =
      loadInvariant(prologue, prologue.getPtrTy(), invocation.arg(Workgroup),
                    offsetof(host::Workgroup, params));
  IRBuilder<> start(first, first->begin());
  // `noalias` is lost on purpose: a pointer that is saved in the frame and
  // read back in a later call is not based on that call's argument.
  for (auto [argument, param] : zip(kernel.args(), info.params))
    argument.replaceAllUsesWith(
        readArgument(prologue, start, argument, params, param.offset));
  prologue.CreateBr(first);
  kernel.eraseFromParent();
  return invocation;
}

Value *Invocation::lane() const {
  if (!laneIndex)
    laneIndex = IRBuilder<>(&body->getEntryBlock().front())
                    .CreateAnd(arg(Index), host::subgroupSize - 1, "lane");
  return laneIndex;
}

void Invocation::deriveIdsFromIndex() {
  IRBuilder<> builder(&body->getEntryBlock().front());
  Value *rest = arg(Index);
  uint64_t count = fixedCount();
  for (unsigned axis : {0, 1, 2}) {
    Value *size = workgroupSize(builder, arg(Workgroup), axis);
    bool isLast = axis == 2 || (count && count == fixedSize[axis]);
    arg(Arg(LocalX + axis))
        ->replaceAllUsesWith(isLast ? rest : builder.CreateURem(rest, size));
    rest = isLast ? builder.getInt32(0) : builder.CreateUDiv(rest, size);
    if (count)
      count /= fixedSize[axis];
  }
  hasDerivedIds = true;
}

Value *Invocation::laneField(IRBuilderBase &builder, size_t offset) const {
  Value *array = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(),
                                                    arg(Subgroup), offset);
  return builder.CreateInBoundsGEP(
      builder.getInt32Ty(), array,
      builder.CreateZExt(lane(), builder.getInt64Ty()));
}

Value *Invocation::workgroupSize(IRBuilderBase &builder, Value *workgroup,
                                 unsigned axis) const {
  if (fixedSize[axis])
    return builder.getInt32(fixedSize[axis]);
  return loadInvariant(builder, builder.getInt32Ty(), workgroup,
                       offsetof(host::Workgroup, size) + 4 * axis);
}

FrameLayout::Slot FrameLayout::allocate(uint64_t size, Align align) {
  Slot slot{alignTo(end, align), alignTo(size, align)};
  end = SaturatingAdd(slot.offset, slot.stride);
  return slot;
}

Value *FrameLayout::address(IRBuilderBase &builder, Slot slot) const {
  Type *byte = builder.getInt8Ty();
  Value *frame = invocation.arg(Invocation::Frame);
  if (invocation.schedule != Schedule::Resume)
    return builder.CreateConstInBoundsGEP1_64(byte, frame, slot.offset);
  Value *element = builder.CreateInBoundsGEP(
      ArrayType::get(byte, slot.stride), frame,
      builder.CreateZExt(invocation.lane(), builder.getInt64Ty()));
  return builder.CreateConstInBoundsGEP1_64(byte, element,
                                            slot.offset * host::subgroupSize);
}

} // namespace coral::cpu
