//===- Sanitize.cpp - Makes kernels report what they do -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This runs before the optimiser, so the accesses are those of the source: none
// has been merged, hoisted or speculated yet. The host makes all the decisions.

#include "Kernels.h"
#include "Reporter.h"
#include "coral/Debug/Calls.h"
#include "coral/Optimizer/GenericPointers.h"
#include "coral/Optimizer/MemoryAccess.h"
#include "coral/Optimizer/Optimizer.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace coral::debug {
namespace {

class KernelSanitizer {
public:
  KernelSanitizer(Function &kernel, const SanitizeOptions &options)
      : kernel(kernel), options(options), b(kernel.getContext()) {}

  void run(GlobalVariable &hook, SiteTable &sites);

private:
  void noteVariables(Value *value);
  void declare(Value &variable);
  void visit(Instruction &inst);
  void visitAccess(Instruction &inst, Value *pointer);
  void visitCopy(MemIntrinsic &copy);
  void visitIndex(CallInst &call);
  void reportFence(const Instruction &inst);
  CallInst *reportAccess(Event event, Value *pointer, Value *bytes);
  Value *isAllowed(CallInst *event) {
    return b.CreateICmpNE(event, b.getInt32(refused));
  }

  Function &kernel;
  const SanitizeOptions &options;
  IRBuilder<> b;
  std::optional<Reporter> reporter;
  SetVector<Value *> variables;
  SmallVector<ReportedAccess> accesses;
};

void KernelSanitizer::noteVariables(Value *value) {
  if (isa<AllocaInst, GlobalVariable>(value))
    variables.insert(value);
  else if (isa<ConstantExpr, ConstantAggregate>(value))
    for (Value *operand : cast<User>(value)->operand_values())
      noteVariables(operand);
}

void KernelSanitizer::declare(Value &variable) {
  const DataLayout &layout = kernel.getDataLayout();
  auto report = [&](Value *bytes, Memory memory, const std::string &name) {
    reporter->report(b, Event::Declare,
                     {&variable, bytes, b.getInt8(uint8_t(memory))}, name);
  };
  if (auto *own = dyn_cast<AllocaInst>(&variable))
    return report(b.getInt64(*own->getAllocationSize(layout)), Memory::Private,
                  "a private variable");
  auto &global = cast<GlobalVariable>(variable);
  if (global.isDeclaration())
    return report(
        b.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {}),
        Memory::Workgroup, "the dynamic shared memory");
  StringRef name = global.getName();
  if (options.isShader)
    name.consume_front("workgroup_");
  report(b.getInt64(layout.getTypeAllocSize(global.getValueType())),
         global.getAddressSpace() == SharedSpace ? Memory::Workgroup
         : global.isConstant()                   ? Memory::Constant
                                                 : Memory::Storage,
         "'" + demangle(name) + "'");
}

/// Null for memory that needs no watching.
CallInst *KernelSanitizer::reportAccess(Event event, Value *pointer,
                                        Value *bytes) {
  auto *object = const_cast<Value *>(getUnderlyingObjectAggressive(pointer));
  auto *argument = dyn_cast<Argument>(object);
  auto *global = dyn_cast<GlobalVariable>(object);
  if (pointer->getType()->getPointerAddressSpace() == ParamSpace ||
      (argument && argument->hasByValAttr()) ||
      (options.isShader && ((argument && argument->onlyReadsMemory()) ||
                            (global && global->isConstant()))))
    return nullptr;
  bool isKnown = argument || global || isa<AllocaInst>(object);
  return reporter->report(b, event,
                          {pointer, bytes, isKnown ? object : b.getInt64(0)});
}

void KernelSanitizer::reportFence(const Instruction &inst) {
  SyncScope::ID scope = *getAtomicSyncScopeID(&inst);
  if (scope != SyncScope::SingleThread)
    reporter->report(
        b, Event::Fence,
        b.getInt1(scope != b.getContext().getOrInsertSyncScopeID("block")));
}

void KernelSanitizer::visitAccess(Instruction &inst, Value *pointer) {
  Event event = Event::AtomicRead;
  Value *stored = nullptr, *guard = nullptr;
  AtomicOrdering ordering = AtomicOrdering::NotAtomic;
  if (std::optional<MemoryAccess> plain = MemoryAccess::match(inst)) {
    event = plain->stored ? Event::Write : Event::Read;
    stored = plain->stored;
    guard = plain->guard;
  } else if (auto *store = dyn_cast<StoreInst>(&inst)) {
    event = Event::AtomicWrite;
    stored = store->getValueOperand();
    ordering = store->getOrdering();
  } else if (auto *update = dyn_cast<AtomicRMWInst>(&inst)) {
    event = update->getOperation() == AtomicRMWInst::Xchg
                ? Event::AtomicExchange
                : Event::AtomicUpdate;
    stored = update->getValOperand();
    ordering = update->getOrdering();
  } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&inst)) {
    event = Event::AtomicUpdate;
    stored = swap->getNewValOperand();
    ordering = swap->getSuccessOrdering();
  }
  if (isReleaseOrStronger(ordering))
    reportFence(inst);

  Value *bytes = b.getInt64(kernel.getDataLayout().getTypeStoreSize(
      stored ? stored->getType() : inst.getType()));
  CallInst *reported =
      reportAccess(event, pointer,
                   guard ? b.CreateSelect(guard, bytes, b.getInt64(0)) : bytes);
  Value *origin = nullptr;
  if (reported) {
    Value *allowed = isAllowed(reported);
    reporter->runOnlyIf(inst, allowed);
    if (!inst.getType()->isVoidTy() &&
        pointer->getType()->getPointerAddressSpace() != GlobalSpace)
      origin = b.CreateSelect(allowed, reported, b.getInt32(0));
  }
  accesses.push_back({&inst, pointer, stored, reported, origin});
}

void KernelSanitizer::visitCopy(MemIntrinsic &copy) {
  auto *transfer = dyn_cast<MemTransferInst>(&copy);
  CallInst *read = transfer
                       ? reportAccess(Event::Read, transfer->getRawSource(),
                                      copy.getLength())
                       : nullptr;
  CallInst *write =
      reportAccess(Event::Write, copy.getRawDest(), copy.getLength());
  if (!write)
    return;
  Value *allowed = isAllowed(write);
  if (read) {
    allowed = b.CreateAnd(allowed, isAllowed(read));
    write->setArgOperand(Reporter::originOperand, read);
  }
  reporter->runOnlyIf(copy, allowed);
}

void KernelSanitizer::visitIndex(CallInst &call) {
  StringRef text;
  getConstantStringInfo(call.getArgOperand(0), text);
  Value *isBad = b.CreateNot(call.getArgOperand(1));
  reporter->runOnlyIf(
      *reporter->report(b, Event::BadIndex,
                        {call.getArgOperand(2), call.getArgOperand(3)}, text),
      isBad);
}

void KernelSanitizer::visit(Instruction &inst) {
  b.SetInsertPoint(&inst);
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  if (Use *pointer = findPointer(inst)) {
    visitAccess(inst, *pointer);
  } else if (auto *copy = dyn_cast<MemIntrinsic>(&inst)) {
    visitCopy(*copy);
  } else if (isa<FenceInst>(inst)) {
    reportFence(inst);
  } else if (isCall(getDeclaredCallee(inst), indexCall)) {
    visitIndex(cast<CallInst>(inst));
  } else if (isWorkgroupBarrier(inst)) {
    b.SetInsertPoint(inst.getNextNode());
    reporter->report(b, Event::Barrier);
  } else if (call && call->getIntrinsicID() == Intrinsic::nvvm_bar_warp_sync) {
    b.SetInsertPoint(inst.getNextNode());
    reporter->report(b, Event::SubgroupBarrier, call->getArgOperand(0));
  } else if (isa<GetElementPtrInst>(inst)) {
    // An address out of range must reach the host as it is.
    inst.dropPoisonGeneratingFlags();
  }
}

/// Erases the calls by which the dialect has passed on what it knew.
void eraseMarks(ArrayRef<Instruction *> insts) {
  for (Instruction *inst : insts) {
    StringRef name = getDeclaredCallee(*inst);
    if (isCall(name, readCall))
      inst->replaceAllUsesWith(inst->getOperand(1));
    else if (isCall(name, unwrittenCall))
      inst->replaceAllUsesWith(Constant::getNullValue(inst->getType()));
    else if (!isCall(name, indexCall))
      continue;
    inst->eraseFromParent();
  }
}

void KernelSanitizer::run(GlobalVariable &hook, SiteTable &sites) {
  removeUnreachableBlocks(kernel);
  SmallVector<Instruction *> original;
  for (Instruction &inst : instructions(kernel)) {
    if (isa<LifetimeIntrinsic>(inst))
      continue;
    original.push_back(&inst);
    if (!getDeclaredCallee(inst).starts_with(callPrefix))
      for (Value *operand : inst.operand_values())
        noteVariables(operand);
  }
  kernel.removeFnAttr(Attribute::Memory);
  reporter.emplace(b, kernel, hook, sites);
  for (Value *variable : variables)
    declare(*variable);
  for (Instruction *inst : original)
    visit(*inst);
  if (options.hasUnwrittenMemory)
    trackOrigins(kernel, *reporter, accesses);
  reporter->finish();
  eraseMarks(original);
}

} // namespace

Status sanitize(Module &module, const SanitizeOptions &options) {
  if (module.getNamedValue(hookVariable))
    return inputFailure("this module is sanitized already");
  auto isKernel = [](const Function &function) {
    return function.getCallingConv() == CallingConv::PTX_Kernel;
  };
  for (Function &function : module) {
    if (function.isDeclaration() || isKernel(function))
      continue;
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
  }
  CORAL_TRY(runPasses(module, "always-inline,globaldce"));

  LLVMContext &context = module.getContext();
  GlobalVariable *hook = createHostVariable(
      module, hookVariable,
      Constant::getNullValue(ArrayType::get(Type::getInt64Ty(context), 2)));
  SiteTable sites(options, module.getName());
  for (Function &function : module)
    if (isKernel(function) && !function.isDeclaration())
      KernelSanitizer(function, options).run(*hook, sites);
  createHostVariable(module, sitesVariable,
                     ConstantDataArray::getString(context, sites.getBytes(),
                                                  /*AddNull=*/false));
  return {};
}

} // namespace coral::debug
