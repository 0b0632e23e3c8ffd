//===- Reporter.cpp - Emits the events of a kernel ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reporter.h"

#include "Kernels.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace coral::debug {

uint32_t SiteTable::get(const DebugLoc &place, StringRef text) {
  StringRef file = place ? place->getFilename() : mainFile;
  unsigned line = place ? place.getLine() : 0,
           column = place ? place.getCol() : 0;
  auto terminate = [](StringRef field) {
    return field.split('\0').first.str() + '\0';
  };
  std::string start =
      terminate(file) + terminate(utostr(line)) + terminate(utostr(column));
  auto [entry, isNew] = numbers.try_emplace(start + text.str(), numbers.size());
  if (isNew)
    bytes += start + terminate(options.getExcerpt(file, line, column)) +
             terminate(text);
  return entry->second;
}

Reporter::Reporter(IRBuilderBase &b, Function &kernel, GlobalVariable &hook,
                   SiteTable &sites)
    : sites(sites) {
  // Without lifetimes, no two variables share an address.
  for (Instruction &inst : make_early_inc_range(instructions(kernel)))
    if (isa<LifetimeIntrinsic>(inst))
      inst.eraseFromParent();
    else if (isa<AllocaInst>(inst) && &inst != &kernel.front().front())
      inst.moveBefore(kernel.front().begin());

  b.SetInsertPointPastAllocas(&kernel);
  b.SetCurrentDebugLocation(DebugLoc());
  function = b.CreateLoad(b.getPtrTy(), &hook);
  context = b.CreateLoad(b.getPtrTy(),
                         b.CreateConstInBoundsGEP1_64(b.getPtrTy(), &hook, 1));
  Value *isAlone = b.CreateIsNull(function);
  runOnlyIf(*b.CreateIntrinsic(Intrinsic::trap, {}), isAlone);
  invocation = createLocalIndex(b);
  report(b, Event::Start, createWorkgroupIndex(b));
}

CallInst *Reporter::report(IRBuilderBase &b, Event event,
                           ArrayRef<Value *> operands, StringRef text) {
  SmallVector<Value *> arguments{
      context, b.getInt32(uint32_t(event)),
      b.getInt32(sites.get(b.getCurrentDebugLocation(), text)), invocation};
  // An address that is out of range may be poison.
  for (Value *operand : operands)
    arguments.push_back(
        b.CreateFreeze(operand->getType()->isPointerTy()
                           ? b.CreatePtrToInt(operand, b.getInt64Ty())
                           : b.CreateZExtOrTrunc(operand, b.getInt64Ty())));
  arguments.resize(originOperand, b.getInt64(0));
  arguments.push_back(b.getInt32(0));
  SmallVector<Type *> types(
      map_range(arguments, [](Value *value) { return value->getType(); }));
  return b.CreateCall(FunctionType::get(b.getInt32Ty(), types, false), function,
                      arguments);
}

void Reporter::finish() {
  // From the end, so that each split moves few instructions.
  for (auto &[inst, condition] : reverse(conditions)) {
    BasicBlock *before = inst->getParent();
    Instruction *end = SplitBlockAndInsertIfThen(condition, inst, false);
    inst->moveBefore(end->getIterator());
    if (inst->use_empty())
      continue;
    PHINode *result =
        PHINode::Create(inst->getType(), 2, "", end->getSuccessor(0)->begin());
    inst->replaceAllUsesWith(result);
    result->addIncoming(inst, end->getParent());
    result->addIncoming(Constant::getNullValue(inst->getType()), before);
  }
  conditions.clear();
}

} // namespace coral::debug
