coral_add_library(CoralCPUTarget LAYER LLVM
  SOURCES BuildEntry.cpp CPUTarget.cpp InlineHelpers.cpp Invocation.cpp LowerArithmetic.cpp
          LowerCollectives.cpp LowerIds.cpp LowerMemory.cpp PollStop.cpp Processor.cpp
          SplitRegions.cpp
  LINK CoralBinary CoralCodeGen
  UPSTREAM LLVMScalarOpts LLVMX86CodeGen LLVMX86Desc LLVMX86Info)
