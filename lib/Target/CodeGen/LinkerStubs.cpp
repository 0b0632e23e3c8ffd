//===- LinkerStubs.cpp - What lld refers to and never needs ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For link-time optimisation, lld initialises every LLVM target and Polly.
// Coral gives it no bitcode, and these definitions keep them all out of a
// statically linked program. They are weak, and no target that Coral uses may
// be among them.

#include "llvm/Plugins/PassPlugin.h"

#define CORAL_STUB(name)                                                       \
  extern "C" __attribute__((weak, visibility("hidden"))) void name() {}
#define CORAL_UNUSED_TARGET(name)                                              \
  CORAL_STUB(LLVMInitialize##name##Target)                                     \
  CORAL_STUB(LLVMInitialize##name##TargetInfo)                                 \
  CORAL_STUB(LLVMInitialize##name##TargetMC)                                   \
  CORAL_STUB(LLVMInitialize##name##AsmPrinter)                                 \
  CORAL_STUB(LLVMInitialize##name##AsmParser)

CORAL_UNUSED_TARGET(AArch64)
CORAL_UNUSED_TARGET(ARM)
CORAL_UNUSED_TARGET(AVR)
CORAL_UNUSED_TARGET(BPF)
CORAL_UNUSED_TARGET(Hexagon)
CORAL_UNUSED_TARGET(Lanai)
CORAL_UNUSED_TARGET(LoongArch)
CORAL_UNUSED_TARGET(M68k)
CORAL_UNUSED_TARGET(Mips)
CORAL_UNUSED_TARGET(MSP430)
CORAL_UNUSED_TARGET(PowerPC)
CORAL_UNUSED_TARGET(RISCV)
CORAL_UNUSED_TARGET(Sparc)
CORAL_UNUSED_TARGET(SPIRV)
CORAL_UNUSED_TARGET(SystemZ)
CORAL_UNUSED_TARGET(VE)
CORAL_UNUSED_TARGET(WebAssembly)
CORAL_UNUSED_TARGET(XCore)
CORAL_UNUSED_TARGET(Xtensa)
// Inline assembly is refused before code generation.
CORAL_STUB(LLVMInitializeAMDGPUAsmParser)
CORAL_STUB(LLVMInitializeX86AsmParser)

__attribute__((weak, visibility("hidden"))) llvm::PassPluginLibraryInfo
getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}
