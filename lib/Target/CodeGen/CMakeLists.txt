coral_add_library(CoralCodeGen LAYER LLVM
  SOURCES EmitCode.cpp ExpandMaskedAccesses.cpp Linker.cpp LinkerStubs.cpp
  UPSTREAM LLVMCodeGen LLVMTarget LLVMTransformUtils
           # What lld needs, and its exported target does not say.
           lldELF LLVMLTO LLVMDTLTO LLVMOption LLVMDebugInfoDWARF LLVMPasses)
