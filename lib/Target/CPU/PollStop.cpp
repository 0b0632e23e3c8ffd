//===- PollStop.cpp - Let the device end a running kernel -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread cannot be cancelled safely from outside, so kernels cooperate: every
// loop reads a flag, and so does every caller of a function that may have left
// early.

#include "Passes.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace coral::cpu {
namespace {

constexpr StringLiteral boundedKind = "coral.bounded";

void createEarlyReturn(IRBuilderBase &builder) {
  Type *type = builder.getCurrentFunctionReturnType();
  if (type->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(Constant::getNullValue(type));
}

class Poller {
public:
  explicit Poller(Module &module) {
    Type *word = Type::getInt32Ty(module.getContext());
    flag = new GlobalVariable(module, word, /*isConstant=*/false,
                              GlobalValue::ExternalLinkage,
                              Constant::getNullValue(word), host::stopSymbol);
    flag->setVisibility(GlobalValue::ProtectedVisibility);
  }

  void pollInLoops(Function &function) {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> edges;
    FindFunctionBackedges(function, edges);
    erase_if(edges, [](auto edge) {
      return edge.first->getTerminator()->hasMetadata(boundedKind);
    });
    SetVector<const BasicBlock *> headers(from_range, make_second_range(edges));
    for (const BasicBlock *header : headers)
      pollBefore(*const_cast<BasicBlock *>(header)->getFirstInsertionPt());
  }

  void stopAtTrap(CallInst &trap) {
    BasicBlock *block = trap.getParent();
    block->splitBasicBlock(&trap);
    block->getTerminator()->eraseFromParent();
    trap.eraseFromParent();
    IRBuilder<> builder(block);
    builder.CreateStore(builder.getInt32(uint32_t(host::Stop::Trapped)), flag)
        ->setAtomic(AtomicOrdering::Monotonic);
    builder.CreateBr(exitOf(*block->getParent()));
  }

  void pollInCallers() {
    // Polling in a caller appends it to `exits`.
    for (size_t next = 0; next < exits.size(); ++next)
      for (User *user : (exits.begin() + next)->first->users())
        if (auto *call = dyn_cast<CallInst>(user))
          pollBefore(*call->getNextNode());
  }

private:
  BasicBlock *exitOf(Function &function) {
    BasicBlock *&exit = exits[&function];
    if (!exit) {
      exit = BasicBlock::Create(function.getContext(), "stopped", &function);
      IRBuilder<> builder(exit);
      createEarlyReturn(builder);
    }
    return exit;
  }

  void pollBefore(Instruction &instruction) {
    IRBuilder<> builder(&instruction);
    LoadInst *stop = builder.CreateLoad(flag->getValueType(), flag, "stop");
    stop->setAtomic(AtomicOrdering::Monotonic);
    SplitBlockAndInsertIfThen(
        builder.CreateIsNotNull(stop), &instruction, /*Unreachable=*/false,
        MDBuilder(builder.getContext()).createUnlikelyBranchWeights(), nullptr,
        nullptr, exitOf(*instruction.getFunction()));
  }

  GlobalVariable *flag;
  /// The functions that may leave early, and the block by which they do.
  MapVector<Function *, BasicBlock *> exits;
};

} // namespace

void markBounded(Instruction &latch) {
  latch.setMetadata(boundedKind, MDNode::get(latch.getContext(), {}));
}

void pollStop(Module &module) {
  Poller poller(module);
  for (Function &function : module)
    if (!function.isDeclaration())
      poller.pollInLoops(function);
  if (Function *trap =
          Intrinsic::getDeclarationIfExists(&module, Intrinsic::trap))
    for (User *user : make_early_inc_range(trap->users()))
      poller.stopAtTrap(*cast<CallInst>(user));
  poller.pollInCallers();
}

} // namespace coral::cpu
