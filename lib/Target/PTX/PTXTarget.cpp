//===- PTXTarget.cpp - PTX through LLVM's NVPTX ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/PTX/PTXTarget.h"
#include "coral/Binary/PTXNote.h"
#include "coral/Optimizer/Optimizer.h"
#include "coral/Target/CodeGen/CodeGen.h"
#include "coral/Target/Common/Variables.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace coral {

/// Without a version, LLVM takes the first that knows the chip. Before sm_90,
/// that one lacks instructions which the waist has. Kepler's last driver stops
/// short of 8.0.
static StringRef getVersionFeature(unsigned sm) {
  return sm < 70 ? "+ptx70" : sm <= 90 ? "+ptx80" : "";
}

static Result<std::unique_ptr<TargetMachine>>
createMachine(const TargetOptions &options, unsigned sm) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  constexpr StringLiteral triple = "nvptx64-nvidia-cuda";
  // LLVM answers an unknown chip with a warning and code for another.
  auto generic = codegen::createTargetMachine(triple, "", "", 0);
  CORAL_TRY(generic);
  if (!(*generic)->getMCSubtargetInfo()->isCPUStringValid(options.chip))
    return usageFailure("there is no PTX for '" + options.chip +
                        "'; name an NVIDIA target, such as sm_90");
  return codegen::createTargetMachine(triple, options.chip,
                                      getVersionFeature(sm), options.optLevel);
}

/// LLVM would end the process.
static Status refuseLaterIntrinsics(const Module &module, unsigned sm) {
  constexpr std::pair<StringRef, unsigned> firstChips[] = {
      {"llvm.nvvm.idp", 61},
      {"llvm.nvvm.match.", 70},
      {"llvm.nvvm.nanosleep", 70},
      {"llvm.nvvm.tanh.", 75}};
  for (const Function &function : module)
    for (auto [prefix, first] : firstChips)
      if (sm < first && !function.use_empty() &&
          function.getName().starts_with(prefix))
        return inputFailure(("'" + function.getName() + "' needs sm_" +
                             Twine(first) + " or later")
                                .str());
  return {};
}

/// Before sm_70, loads and stores neither acquire nor release.
static void fenceOrderedAccesses(Function &function) {
  auto relax = [](auto *access) {
    if (!access || !isStrongerThanMonotonic(access->getOrdering()))
      return;
    for (Instruction *place :
         {cast<Instruction>(access), access->getNextNode()})
      IRBuilder<>(place).CreateFence(AtomicOrdering::SequentiallyConsistent,
                                     access->getSyncScopeID());
    access->setOrdering(AtomicOrdering::Monotonic);
  };
  for (Instruction &inst : instructions(function)) {
    relax(dyn_cast<LoadInst>(&inst));
    relax(dyn_cast<StoreInst>(&inst));
  }
}

/// NVPTX makes ld.global.nc of each load from a read-only buffer, and crashes
/// if the load is atomic.
static void keepAtomicLoadsCoherent(Function &function) {
  for (Instruction &inst : instructions(function)) {
    auto *load = dyn_cast<LoadInst>(&inst);
    if (!load || !load->isAtomic())
      continue;
    load->setMetadata(LLVMContext::MD_invariant_load, nullptr);
    SmallVector<const Value *> objects;
    getUnderlyingObjects(load->getPointerOperand(), objects);
    for (const Value *object : objects)
      if (auto *buffer = dyn_cast<Argument>(object))
        function.removeParamAttr(buffer->getArgNo(), Attribute::ReadOnly);
  }
}

/// The bytes of the workgroup variables that a kernel and its callees name.
static uint32_t countSharedBytes(const Function &kernel) {
  SetVector<const User *> reached;
  auto follow = [&](const User &user) {
    for (const Value *operand : user.operand_values())
      if (isa<Function, GlobalVariable, ConstantExpr>(operand))
        reached.insert(cast<User>(operand));
  };
  const DataLayout &layout = kernel.getDataLayout();
  uint64_t bytes = 0;
  reached.insert(&kernel);
  for (size_t next = 0; next < reached.size(); ++next) {
    auto *variable = dyn_cast<GlobalVariable>(reached[next]);
    if (auto *function = dyn_cast<Function>(reached[next]))
      for_each(instructions(function), follow);
    else if (!variable)
      follow(*reached[next]);
    else if (variable->getAddressSpace() == SharedSpace &&
             !variable->isDeclaration())
      bytes = alignTo(bytes, layout.getPreferredAlign(variable)) +
              layout.getTypeAllocSize(variable->getValueType());
  }
  return std::min<uint64_t>(bytes, UINT32_MAX);
}

static std::vector<std::string> listVariables(const Module &module) {
  std::vector<std::string> names;
  for (const GlobalVariable &variable : module.globals())
    if (isVisibleToHost(variable) && !variable.getValueType()->isEmptyTy())
      names.push_back(variable.getName().str());
  return names;
}

/// Before sm_90, a grid never starts before those that it depends on end.
static void removeGridWaits(Function &function) {
  for (Instruction &inst : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<CallInst>(&inst);
        call && call->getIntrinsicID() == Intrinsic::nvvm_griddepcontrol_wait)
      call->eraseFromParent();
}

Result<TargetOutput> compileToPTX(Module &module,
                                  std::vector<binary::KernelInfo> kernels,
                                  const TargetOptions &options) {
  unsigned sm = 0;
  StringRef(options.chip).substr(3).consumeInteger(10, sm);
  auto machine = createMachine(options, sm);
  CORAL_TRY(machine);
  CORAL_TRY(refuseLaterIntrinsics(module, sm));
  for (binary::KernelInfo &kernel : kernels) {
    kernel.sharedBytes = countSharedBytes(*module.getFunction(kernel.symbol));
    // PTX for a later chip can still serve as text, or as Coral's input.
    if (sm < 70)
      CORAL_TRY(binary::checkPTXResources(kernel));
  }
  // DWARF sections in PTX make ptxas build for debugging.
  StripDebugInfo(module);
  for (Function &function : module) {
    codegen::expandMaskedAccesses(function);
    keepAtomicLoadsCoherent(function);
    if (sm < 90)
      removeGridWaits(function);
    if (sm < 80)
      expandWarpReductions(function);
    if (sm < 70)
      fenceOrderedAccesses(function);
  }
  auto text =
      codegen::emitCode(module, **machine, CodeGenFileType::AssemblyFile);
  CORAL_TRY(text);
  append_range(*text, binary::formatPTXNote({"compute_" + utostr(sm), kernels,
                                             listVariables(module)}));
  return TargetOutput{std::move(*text), std::move(kernels)};
}

} // namespace coral
