//===- InlineHelpers.cpp - Inline what depends on the invocation ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Passes.h"

#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace coral::cpu {
namespace {

bool isWorkgroupVariable(const Value *value) {
  auto *variable = dyn_cast<GlobalVariable>(value);
  return variable && variable->getAddressSpace() == SharedSpace;
}

bool needsInvocation(const Instruction &instruction) {
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
    if (call->getCalledFunction()->isTargetIntrinsic())
      return true;
  if (auto *cast = dyn_cast<IntToPtrInst>(&instruction))
    return cast->getAddressSpace() == SharedSpace;
  if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
    auto size = variable->getAllocationSize(variable->getDataLayout());
    return !size || *size > largestStackVariable;
  }
  return any_of(instruction.operand_values(), isWorkgroupVariable);
}

class Inliner {
public:
  /// Inlines into `function`, callees first.
  void visit(Function &function) {
    if (function.isDeclaration() || !visited.insert(&function).second)
      return;
    SmallVector<CallInst *> calls;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction))
        if (call->getCalledFunction())
          calls.push_back(call);
    for (CallInst *call : calls) {
      visit(*call->getCalledFunction());
      InlineFunctionInfo info;
      if (helpers.contains(call->getCalledFunction()))
        InlineFunction(*call, info);
    }
    if (function.getCallingConv() == CallingConv::PTX_Kernel ||
        any_of(instructions(function), needsInvocation))
      helpers.insert(&function);
  }

  /// Erases the functions that were inlined.
  Status finish() {
    for (Function *helper : helpers)
      for (User *user : helper->users())
        if (auto *instruction = dyn_cast<Instruction>(user))
          return unsupported(*instruction,
                             "a recursive or indirect call to '" +
                                 helper->getName() +
                                 "', which depends on the invocation");
    for (Function *helper : helpers)
      if (helper->getCallingConv() != CallingConv::PTX_Kernel &&
          helper->use_empty())
        helper->eraseFromParent();
    return {};
  }

private:
  DenseSet<Function *> visited;
  SetVector<Function *> helpers;
};

} // namespace

Status inlineHelpers(Module &module) {
  // From here on, only instructions refer to workgroup variables.
  SmallVector<Constant *> variables;
  for (GlobalVariable &variable : module.globals())
    if (isWorkgroupVariable(&variable))
      variables.push_back(&variable);
  convertUsersOfConstantsToInstructions(variables);

  Inliner inliner;
  for (Function &function : module)
    inliner.visit(function);
  // Inlining folds addresses back into constants.
  convertUsersOfConstantsToInstructions(variables);
  return inliner.finish();
}

} // namespace coral::cpu
