//===- Kernels.cpp - What both passes add to a kernel ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Kernels.h"

#include "coral/Optimizer/MemoryAccess.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace coral::debug {

StringRef getDeclaredCallee(const Instruction &inst) {
  auto *call = dyn_cast<CallInst>(&inst);
  auto *callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  return callee && callee->isDeclaration() ? callee->getName() : "";
}

bool isWorkgroupBarrier(const Instruction &inst) {
  auto *call = dyn_cast<IntrinsicInst>(&inst);
  return call && is_contained({Intrinsic::nvvm_barrier_cta_sync_all,
                               Intrinsic::nvvm_barrier_cta_sync_aligned_all},
                              call->getIntrinsicID());
}

/// Linearises the special register `id`, given the one that has its extents.
static Value *createIndex(IRBuilderBase &b, Type *type, StringRef id) {
  auto read = [&](const Twine &name) {
    return b.CreateZExt(
        b.CreateIntrinsic(Intrinsic::lookupIntrinsicID(
                              ("llvm.nvvm.read.ptx.sreg." + name).str()),
                          {}),
        type);
  };
  Value *index = read(id + ".z");
  for (StringRef axis : {".y", ".x"}) {
    index = b.CreateMul(index, read("n" + id + axis));
    index = b.CreateAdd(index, read(id + axis));
  }
  return index;
}

Value *createLocalIndex(IRBuilderBase &b) {
  return createIndex(b, b.getInt32Ty(), "tid");
}

Value *createWorkgroupIndex(IRBuilderBase &b) {
  return createIndex(b, b.getInt64Ty(), "ctaid");
}

GlobalVariable *createHostVariable(Module &module, StringRef name,
                                   Constant *contents) {
  // Coral's own PTX and LLVM IR may come back as a source.
  if (GlobalVariable *known = module.getNamedGlobal(name))
    return known;
  auto *variable =
      new GlobalVariable(module, contents->getType(), /*isConstant=*/false,
                         GlobalValue::ExternalLinkage, contents, name, nullptr,
                         GlobalValue::NotThreadLocal, GlobalSpace,
                         /*isExternallyInitialized=*/true);
  variable->setAlignment(Align(8));
  return variable;
}

} // namespace coral::debug
