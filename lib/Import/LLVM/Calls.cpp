//===- Calls.cpp - Indirect calls, and what to inline ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Debug/Calls.h"
#include "Passes.h"
#include "coral/Optimizer/Optimizer.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace coral::nvvm {

/// The addresses are even, as C++ marks a virtual member by the lowest bit.
static ConstantInt *getAddress(LLVMContext &context, size_t index) {
  return ConstantInt::get(Type::getInt64Ty(context), 16 * (index + 1));
}

/// Traps if the pointer is none of `targets`.
static void dispatch(CallInst &call, ArrayRef<Function *> targets) {
  LLVMContext &context = call.getContext();
  BasicBlock *before = call.getParent(),
             *after = before->splitBasicBlock(&call);
  auto createBlock = [&] {
    return BasicBlock::Create(context, "", before->getParent(), after);
  };
  IRBuilder<> b(&call);
  PHINode *result =
      call.use_empty() ? nullptr : b.CreatePHI(call.getType(), targets.size());
  before->getTerminator()->eraseFromParent();
  b.SetInsertPoint(before);
  SwitchInst *choice = b.CreateSwitch(
      b.CreatePtrToInt(call.getCalledOperand(), b.getInt64Ty()), createBlock());
  b.SetInsertPoint(choice->getDefaultDest());
  b.CreateIntrinsic(Intrinsic::trap, {});
  b.CreateUnreachable();

  for (auto [index, target] : enumerate(targets)) {
    if (target->getFunctionType() != call.getFunctionType() ||
        target->isDeclaration() || target->isVarArg())
      continue;
    b.SetInsertPoint(createBlock());
    choice->addCase(getAddress(context, index), b.GetInsertBlock());
    CallInst *direct = b.CreateCall(target, SmallVector<Value *>(call.args()));
    direct->setAttributes(target->getAttributes().removeFnAttributes(context));
    b.CreateBr(after);
    if (result)
      result->addIncoming(direct, b.GetInsertBlock());
  }
  if (result)
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

void resolveIndirectCalls(Module &module) {
  auto takesAddress = [](const Use &use) {
    auto *call = dyn_cast<CallInst>(use.getUser());
    return !call || !call->isCallee(&use);
  };
  SmallVector<Function *> targets;
  for (Function &function : module) {
    function.removeDeadConstantUsers();
    if (none_of(function.uses(), takesAddress))
      continue;
    function.replaceUsesWithIf(
        ConstantExpr::getIntToPtr(
            getAddress(module.getContext(), targets.size()),
            function.getType()),
        takesAddress);
    targets.push_back(&function);
  }
  for (Function &function : module) {
    SmallVector<CallInst *> calls;
    for (Instruction &inst : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&inst);
          call && !isa<Function, InlineAsm>(call->getCalledOperand()))
        calls.push_back(call);
    for (CallInst *call : calls)
      dispatch(*call, targets);
    if (!calls.empty())
      removeUnreachableBlocks(function);
  }
}

static bool namesWorkgroupMemory(const Value *value) {
  if (auto *variable = dyn_cast<GlobalVariable>(value))
    return variable->getAddressSpace() == SharedSpace;
  auto *expression = dyn_cast<ConstantExpr>(value);
  return expression &&
         any_of(expression->operand_values(), namesWorkgroupMemory);
}

/// Whether only a kernel's own code can hold `inst` on every target.
static bool needsInvocation(const Instruction &inst) {
  if (auto *call = dyn_cast<CallInst>(&inst)) {
    const Function *callee = call->getCalledFunction();
    if (!callee || debug::isDebugFunction(callee->getName()) ||
        (callee->isTargetIntrinsic() && (!callee->doesNotAccessMemory() ||
                                         callee->getName().contains(".sreg."))))
      return true;
  }
  return any_of(inst.operand_values(), namesWorkgroupMemory);
}

Status inlineCalls(Module &module) {
  // In instructions: what inlining one function may add unless it has to, and
  // the size of a function that would take minutes to compile.
  constexpr uint64_t mostGrowth = 20'000, mostSize = 2'000'000;
  struct Summary {
    uint64_t size = 0;
    bool needsInvocation = false, isInlined = false;
  };
  DenseMap<const Function *, Summary> summaries;
  CallGraph graph(module);
  for (const std::vector<CallGraphNode *> &nodes :
       make_range(scc_begin(&graph), scc_end(&graph))) {
    Function *function = nodes.front()->getFunction();
    if (!function || function->isDeclaration())
      continue;
    Summary summary;
    for (Instruction &inst : instructions(*function)) {
      auto *call = dyn_cast<CallInst>(&inst);
      Summary callee =
          summaries.lookup(call ? call->getCalledFunction() : nullptr);
      summary.size += callee.isInlined ? callee.size : 1;
      summary.needsInvocation |=
          callee.needsInvocation || needsInvocation(inst);
    }
    if (summary.size > mostSize)
      return inputFailure("'" + demangle(function->getName()) +
                          "' is too large once its calls are inlined");
    if (isKernel(*function))
      continue;
    summary.isInlined =
        summary.needsInvocation ||
        (!function->hasFnAttribute(Attribute::NoInline) &&
         summary.size * (function->getNumUses() - 1) <= mostGrowth);
    summaries[function] = summary;
    function->setLinkage(GlobalValue::InternalLinkage);
    function->removeFnAttr(summary.isInlined ? Attribute::NoInline
                                             : Attribute::AlwaysInline);
    function->addFnAttr(summary.isInlined ? Attribute::AlwaysInline
                                          : Attribute::NoInline);
    if (summary.isInlined)
      continue;
    copyValueArguments(*function);
    for (User *user : function->users())
      cast<CallInst>(user)->removeFnAttr(Attribute::AlwaysInline);
  }
  return runPasses(module, "always-inline,globaldce");
}

} // namespace coral::nvvm
