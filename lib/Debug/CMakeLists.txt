coral_add_library(CoralDebugFormat LAYER Std SOURCES Format.cpp)

# The code is cold, so it is kept small.
coral_add_bitcode(Print -fno-builtin -fno-jump-tables -fno-unroll-loops)
coral_add_library(CoralDebug LAYER LLVM
  SOURCES Kernels.cpp LowerPrints.cpp Origins.cpp Reporter.cpp Sanitize.cpp Print.inc
  LINK CoralDebugFormat CoralMath CoralOptimizer
  UPSTREAM LLVMAnalysis LLVMDemangle LLVMTransformUtils)
target_include_directories(CoralDebug PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
