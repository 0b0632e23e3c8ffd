coral_add_library(CoralPTXTarget LAYER LLVM
  SOURCES PTXTarget.cpp
  LINK CoralCodeGen
  UPSTREAM LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo)
