//===- AMDGPUTarget.cpp - The back end for AMD GPUs -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/AMDGPU/AMDGPUTarget.h"
#include "Passes.h"
#include "coral/Binary/CodeObject.h"
#include "coral/Binary/Note.h"
#include "coral/Optimizer/Optimizer.h"
#include "coral/Target/CodeGen/CodeGen.h"
#include "coral/Target/Common/Lines.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace coral::amdgpu {

void initializeLLVMTarget() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
  });
}

namespace {

using binary::AMDChip;
using binary::KernelInfo;

Result<unsigned> chooseWaveSize(const AMDChip &chip,
                                const TargetOptions &options) {
  unsigned smallest = chip.generation < 10 ? 64 : 32, size = smallest;
  for (StringRef text : options.switches) {
    auto [name, value] = text.split('=');
    if (name == "wave" &&
        (!to_integer(value, size, 10) || (size != smallest && size != 64)))
      return usageFailure(formatv("'{0}' is not possible: a wave of {1} has {2}"
                                  "64 lanes",
                                  text, chip.name,
                                  smallest == 32 ? "32 or " : ""));
  }
  return size;
}

Result<std::unique_ptr<TargetMachine>>
createMachine(const AMDChip &chip, unsigned waveSize, unsigned optLevel) {
  initializeLLVMTarget();
  // At level 0, LLVM keeps every value in scratch between blocks.
  return codegen::createTargetMachine("amdgcn-amd-amdhsa", chip.name,
                                      "+wavefrontsize" + utostr(waveSize),
                                      std::clamp(optLevel, 1U, 2U));
}

/// Keeps the kernels and what they reach, so that nothing else is refused.
Status removeUnused(Module &module, ArrayRef<KernelInfo> kernels) {
  removeFromUsedLists(module, IsaPred<Function>);
  for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (Function &function : module) {
    function.setComdat(nullptr);
    if (!function.isDeclaration())
      function.setLinkage(GlobalValue::InternalLinkage);
  }
  for (const KernelInfo &info : kernels) {
    Function *kernel = module.getFunction(info.symbol);
    if (!kernel || kernel->isDeclaration())
      return inputFailure("kernel '" + info.name + "' is not defined");
    kernel->setLinkage(GlobalValue::ExternalLinkage);
  }
  return runPasses(module, "globaldce");
}

void lowerIntrinsics(Function &function, unsigned waveSize) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call)
      continue;
    IRBuilder<> builder(call);
    Value *lowered = lowerId(builder, *call, waveSize);
    if (!lowered)
      lowered = lowerCollective(builder, *call, waveSize);
    if (!lowered)
      lowered = lowerArithmetic(builder, *call);
    if (!lowered)
      lowered = lowerMemoryIntrinsic(builder, *call);
    if (!lowered)
      continue;
    if (!call->getType()->isVoidTy())
      call->replaceAllUsesWith(lowered);
    call->eraseFromParent();
  }
}

Status retarget(Module &module, ArrayRef<KernelInfo> kernels,
                const TargetMachine &machine, unsigned waveSize,
                ArrayRef<std::string> switches) {
  CORAL_TRY(lowerExits(module));
  CORAL_TRY(removeUnused(module, kernels));
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (waveSize == 64 && function.hasFnAttribute("coral-independent-warps"))
      return inputFailure("'" + function.getName().str() +
                          "' has a barrier with a number of threads, which "
                          "needs waves of 32 lanes");
    codegen::expandMaskedAccesses(function);
    lowerIntrinsics(function, waveSize);
    CORAL_TRY(checkOperations(function));
    lowerAtomics(function);
    copyByValArguments(function);
  }
  for (const KernelInfo &info : kernels)
    rebuildKernel(*module.getFunction(info.symbol), info);
  module.setTargetTriple(machine.getTargetTriple());
  CORAL_TRY(changeLayout(module, machine.createDataLayout()));
  CORAL_TRY(adoptVariables(module));
  adoptFunctions(module);
  for (const KernelInfo &info : kernels)
    mergeBarriers(*module.getFunction(info.symbol), machine);

  while (!module.named_metadata_empty())
    module.eraseNamedMetadata(&*module.named_metadata_begin());
  reduceDebugInfo(module, switches);
  // Version 5 loads in more releases of ROCm, but has no families.
  module.addModuleFlag(Module::Error, "amdhsa_code_object_version",
                       machine.getTargetCPU().ends_with("generic") ? 600 : 500);
  std::string problems;
  if (raw_string_ostream os(problems); verifyModule(module, &os))
    return inputFailure("this module cannot be converted for AMD GPUs: " +
                        StringRef(problems).rtrim().str());
  return {};
}

void addNote(Module &module, const binary::Note &note) {
  Constant *bytes = ConstantDataArray::get(module.getContext(),
                                           ArrayRef(binary::encodeNote(note)));
  auto *variable =
      new GlobalVariable(module, bytes->getType(), /*isConstant=*/true,
                         GlobalValue::ExternalLinkage, bytes, "coral.note",
                         nullptr, GlobalValue::NotThreadLocal, ConstantSpace);
  variable->setVisibility(GlobalValue::HiddenVisibility);
  variable->setSection(binary::noteSectionName);
  variable->setAlignment(Align(4));
}

Result<std::vector<uint8_t>> emit(Module &module, TargetMachine &machine,
                                  const binary::Note &note,
                                  CodeGenFileType type) {
  addNote(module, note);
  return codegen::emitCode(
      module, machine, type,
      {createInferAddressSpacesPass(GenericSpace), createEarlyCSEPass()});
}

/// Completes `note`. Its figures have a fixed width, so it is emitted without
/// them and then overwritten.
Result<std::vector<uint8_t>>
emitCodeObject(Module &module, TargetMachine &machine, binary::Note &note) {
  auto object = emit(module, machine, note, CodeGenFileType::ObjectFile);
  CORAL_TRY(object);
  auto linked = codegen::linkSharedObject(*object);
  CORAL_TRY(linked);
  auto place = std::ranges::search(*linked, binary::encodeNote(note));
  if (place.empty())
    return inputFailure("the linker dropped the note of the code object");
  CORAL_TRY(readResources(*linked, note.kernels));
  std::ranges::copy(binary::encodeNote(note), place.begin());
  CORAL_TRY(binary::readCodeObject(*linked));
  return linked;
}

} // namespace
} // namespace coral::amdgpu

coral::Result<coral::TargetOutput>
coral::compileToAMDGPU(Module &module, std::vector<binary::KernelInfo> kernels,
                       const TargetOptions &options) {
  const binary::AMDChip *chip = binary::AMDChip::find(options.chip);
  if (!chip)
    return usageFailure("'" + options.chip + "' is not an AMD target");
  Result<unsigned> waveSize = amdgpu::chooseWaveSize(*chip, options);
  CORAL_TRY(waveSize);
  auto machine = amdgpu::createMachine(*chip, *waveSize, options.optLevel);
  CORAL_TRY(machine);
  CORAL_TRY(amdgpu::retarget(module, kernels, **machine, *waveSize,
                             options.switches));

  // The text needs the figures of the binary, and emitting uses up a module.
  std::unique_ptr<Module> copy =
      options.assembly ? CloneModule(module) : nullptr;
  binary::Note note{options.chip, std::move(kernels)};
  auto code = amdgpu::emitCodeObject(module, **machine, note);
  CORAL_TRY(code);
  if (copy)
    code = amdgpu::emit(*copy, **machine, note, CodeGenFileType::AssemblyFile);
  CORAL_TRY(code);
  return TargetOutput{std::move(*code), std::move(note.kernels)};
}
