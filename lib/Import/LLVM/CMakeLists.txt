coral_add_library(CoralImportLLVM LAYER LLVM
  SOURCES AddressSpaces.cpp Calls.cpp CountedBarriers.cpp Interface.cpp Intrinsics.cpp Library.cpp
          Normalize.cpp OpenCL.cpp OpenCLMath.cpp Operations.cpp Recursion.cpp Variables.cpp
  LINK CoralImportPTX CoralMath CoralOptimizer
  UPSTREAM LLVMAnalysis LLVMDemangle LLVMTransformUtils)
