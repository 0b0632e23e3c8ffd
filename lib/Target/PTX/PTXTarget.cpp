//===- PTXTarget.cpp - PTX through LLVM's NVPTX ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Target/PTX/PTXTarget.h"
#include "coral/Target/CodeGen/CodeGen.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace coral {

static Result<std::unique_ptr<TargetMachine>>
createMachine(const TargetOptions &options) {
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
  // Without a version, LLVM takes the first that knows the chip. Before sm_90,
  // that one lacks instructions which the waist has.
  unsigned generation = 0;
  StringRef(options.chip).drop_front(3).consumeInteger(10, generation);
  return codegen::createTargetMachine(
      triple, options.chip, generation <= 90 ? "+ptx80" : "", options.optLevel);
}

Result<TargetOutput> compileToPTX(Module &module,
                                  std::vector<binary::KernelInfo> kernels,
                                  const TargetOptions &options) {
  auto machine = createMachine(options);
  CORAL_TRY(machine);
  // DWARF sections in PTX make ptxas build for debugging.
  StripDebugInfo(module);
  for (Function &function : module)
    codegen::expandMaskedAccesses(function);
  auto text =
      codegen::emitCode(module, **machine, CodeGenFileType::AssemblyFile);
  CORAL_TRY(text);
  return TargetOutput{std::move(*text), std::move(kernels)};
}

} // namespace coral
