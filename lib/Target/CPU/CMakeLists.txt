coral_add_library(CoralCPUTarget LAYER LLVM
  SOURCES Approximations.cpp BuildEntry.cpp CPUTarget.cpp InlineHelpers.cpp Invocation.cpp
          LowerArithmetic.cpp LowerCollectives.cpp LowerIds.cpp LowerMemory.cpp PollStop.cpp
          Processor.cpp SplitRegions.cpp
          SIMD/Flow.cpp SIMD/GangBuilder.cpp SIMD/GangVariables.cpp SIMD/Plan.cpp SIMD/Report.cpp
          SIMD/Shapes.cpp SIMD/Spins.cpp SIMD/Vectorise.cpp SIMD/WidenAccesses.cpp
          SIMD/WidenCollectives.cpp SIMD/WidenMasks.cpp SIMD/WidenOperations.cpp
  LINK CoralBinary CoralCodeGen CoralOptimizer CoralTargetCommon
  UPSTREAM LLVMScalarOpts LLVMX86CodeGen LLVMX86Desc LLVMX86Info)
