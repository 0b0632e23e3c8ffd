//===- Variables.cpp - Global variables and initialisers ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace coral::nvvm {

GlobalVariable &getDynamicShared(Module &module) {
  for (GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == SharedSpace && variable.isDeclaration())
      return variable;
  auto *variable = new GlobalVariable(
      module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
      GlobalValue::ExternalLinkage, nullptr, "dynamic_shared", nullptr,
      GlobalValue::NotThreadLocal, SharedSpace);
  variable->setAlignment(Align(16));
  return *variable;
}

static void moveToGlobalMemory(GlobalVariable &old) {
  auto *variable = new GlobalVariable(
      *old.getParent(), old.getValueType(), old.isConstant(), old.getLinkage(),
      old.getInitializer(), "", &old, GlobalValue::NotThreadLocal, GlobalSpace);
  variable->takeName(&old);
  variable->copyAttributesFrom(&old);
  old.replaceAllUsesWith(ConstantExpr::getPointerCast(variable, old.getType()));
  old.eraseFromParent();
}

void placeVariables(Module &module) {
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() == SharedSpace && variable.isDeclaration()) {
      // LLVM would take two declarations for two objects.
      GlobalVariable &first = getDynamicShared(module);
      first.setAlignment(
          std::max({first.getAlign().valueOrOne(),
                    variable.getAlign().valueOrOne(), Align(16)}));
      if (&first != &variable) {
        variable.replaceAllUsesWith(&first);
        variable.eraseFromParent();
      }
    } else if (!variable.isDeclaration()) {
      // A weak constant could not be folded.
      if (!variable.hasExternalLinkage() ||
          variable.getAddressSpace() == SharedSpace)
        variable.setLinkage(GlobalValue::InternalLinkage);
      if (variable.getAddressSpace() == PrivateSpace)
        moveToGlobalMemory(variable);
    }
  }
}

namespace {
/// A place in an initialiser whose value only a loader would know.
struct Slot {
  WeakTrackingVH variable;
  uint64_t offset;
  WeakTrackingVH value;
};
} // namespace

/// Stands in a slot until it is written. No program stores this address.
constexpr int64_t unwritten = -0x434f52414c;

/// Gives `constant` with a plain number for each expression in it.
static Constant *takeSlots(Constant *constant, GlobalVariable &variable,
                           uint64_t offset, SmallVectorImpl<Slot> &slots) {
  const DataLayout &layout = variable.getDataLayout();
  Type *type = constant->getType();
  if (isa<ConstantData>(constant))
    return constant;
  if (!isa<ConstantAggregate>(constant)) {
    Type *bits =
        Type::getIntNTy(type->getContext(), layout.getTypeSizeInBits(type));
    auto *expression = dyn_cast<ConstantExpr>(constant);
    if (expression && expression->getOpcode() == Instruction::IntToPtr &&
        isa<ConstantInt>(expression->getOperand(0)))
      return constant;
    slots.push_back({&variable, offset, constant});
    Constant *mark = ConstantInt::getSigned(bits, unwritten, true);
    return type->isPointerTy() ? ConstantExpr::getIntToPtr(mark, type)
                               : ConstantExpr::getBitCast(mark, type);
  }
  auto *record = dyn_cast<StructType>(type);
  SmallVector<Constant *> elements;
  for (auto [index, element] : enumerate(constant->operand_values()))
    elements.push_back(takeSlots(
        cast<Constant>(element), variable,
        offset + (record
                      ? layout.getStructLayout(record)->getElementOffset(index)
                      : index * layout.getTypeAllocSize(element->getType())),
        slots));
  return record ? ConstantStruct::get(record, elements)
         : type->isArrayTy()
             ? ConstantArray::get(cast<ArrayType>(type), elements)
             : ConstantVector::get(elements);
}

/// Any number of invocations may do this at once, and some may be late: only a
/// slot that still has its mark is written.
static void writeSlots(Function &kernel, ArrayRef<Slot> slots,
                       GlobalVariable &isDone) {
  IRBuilder<> b(kernel.getContext());
  b.SetInsertPointPastAllocas(&kernel);
  // All variables must stay in the entry block.
  Instruction *start = &*b.GetInsertPoint();
  for (Instruction &inst : make_early_inc_range(
           make_range(start->getIterator(), kernel.getEntryBlock().end())))
    if (isa<AllocaInst>(inst) && isa<Constant>(inst.getOperand(0)))
      inst.moveBefore(start->getIterator());
  SyncScope::ID device = b.getContext().getOrInsertSyncScopeID("device");
  LoadInst *done = b.CreateLoad(b.getInt32Ty(), &isDone);
  done->setAtomic(AtomicOrdering::Acquire, device);
  b.SetInsertPoint(
      SplitBlockAndInsertIfThen(b.CreateIsNull(done), start, false));
  for (const Slot &slot : slots) {
    Type *bits = b.getIntNTy(
        kernel.getDataLayout().getTypeSizeInBits(slot.value->getType()));
    b.CreateAtomicCmpXchg(b.CreatePtrAdd(slot.variable->stripPointerCasts(),
                                         b.getInt64(slot.offset)),
                          ConstantInt::getSigned(bits, unwritten, true),
                          b.CreateBitOrPointerCast(slot.value, bits),
                          MaybeAlign(), AtomicOrdering::Monotonic,
                          AtomicOrdering::Monotonic, device);
  }
  b.CreateFence(AtomicOrdering::AcquireRelease, device);
  b.CreateStore(b.getInt32(1), &isDone)
      ->setAtomic(AtomicOrdering::Monotonic, device);
}

Status writeAddressesAtStart(Module &module) {
  // Once an address has left its initialiser, it looks dead until it is
  // written.
  SmallVector<GlobalVariable *> used;
  for (GlobalVariable &variable : module.globals()) {
    variable.removeDeadConstantUsers();
    // The host may read what no kernel names.
    if (!variable.use_empty() ||
        (variable.isExternallyInitialized() && !variable.isDeclaration() &&
         variable.getAddressSpace() == GlobalSpace))
      used.push_back(&variable);
  }
  SmallVector<Slot> slots;
  for (GlobalVariable &variable : make_pointee_range(used)) {
    std::string name = "variable '" + demangle(variable.getName()) + "'";
    if (variable.getAddressSpace() == SharedSpace) {
      if (variable.hasInitializer() &&
          !isa<UndefValue>(variable.getInitializer()) &&
          !variable.getInitializer()->isNullValue())
        return inputFailure(name + " is in workgroup memory, so it cannot have "
                                   "an initialiser");
      continue;
    }
    if (variable.isThreadLocal())
      return inputFailure(name + " is thread-local, which is not supported");
    if (variable.isDeclaration())
      return inputFailure(name + " is declared but not defined");
    size_t first = slots.size();
    Constant *plain = takeSlots(variable.getInitializer(), variable, 0, slots);
    for (const Slot &slot : drop_begin(slots, first))
      if (slot.offset % 8 || !(slot.value->getType()->isPointerTy() ||
                               slot.value->getType()->isIntegerTy(64)))
        return inputFailure(name + " holds an address that is not a whole, "
                                   "aligned 64 bits");
    if (slots.size() == first)
      continue;
    if (variable.getAddressSpace() != GlobalSpace)
      return inputFailure(name + " has an initialiser that is not supported");
    variable.setConstant(false);
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(8)));
    variable.setInitializer(plain);
  }
  if (slots.empty())
    return {};
  Constant *zero = ConstantInt::get(Type::getInt32Ty(module.getContext()), 0);
  auto *isDone = new GlobalVariable(
      module, zero->getType(), false, GlobalValue::InternalLinkage, zero,
      "addresses_written", nullptr, GlobalValue::NotThreadLocal, GlobalSpace);
  for (Function &function : module)
    if (isKernel(function) && !function.isDeclaration())
      writeSlots(function, slots, *isDone);
  return {};
}

} // namespace coral::nvvm
