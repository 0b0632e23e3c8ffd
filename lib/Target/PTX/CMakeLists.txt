coral_add_library(CoralPTXTarget LAYER LLVM
  SOURCES PTXTarget.cpp
  LINK CoralBinary CoralCodeGen CoralOptimizer
  UPSTREAM LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo)
