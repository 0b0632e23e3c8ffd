coral_add_library(CoralAMDGPUTarget LAYER LLVM
  SOURCES AMDGPUTarget.cpp Check.cpp Disassemble.cpp LowerArithmetic.cpp LowerCollectives.cpp
          LowerFunctions.cpp LowerIds.cpp LowerMemory.cpp MergeBarriers.cpp Resources.cpp
  LINK CoralBinary CoralCodeGen CoralOptimizer CoralTargetCommon
  UPSTREAM LLVMAMDGPUCodeGen LLVMAMDGPUDesc LLVMAMDGPUDisassembler LLVMAMDGPUInfo
           LLVMMCDisassembler LLVMScalarOpts)
