coral_add_library(CoralTargetCommon LAYER LLVM
  SOURCES Kernels.cpp Lines.cpp
  UPSTREAM LLVMCore)
