coral_add_library(CoralTargetCommon LAYER LLVM
  SOURCES Kernels.cpp
  UPSTREAM LLVMCore)
