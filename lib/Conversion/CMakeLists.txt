coral_tablegen(CoralConversionIncGen Passes.td ConversionPasses.h.inc -gen-pass-decls)

coral_add_library(CoralConversion LAYER MLIR
  SOURCES Arithmetic.cpp Atomics.cpp CoralToLLVM.cpp DebugCalls.cpp Execution.cpp
          KernelInterface.cpp KernelLowering.cpp Memory.cpp ModuleLowering.cpp
  LINK CoralTargetCommon CoralTransforms
  UPSTREAM MLIRLLVMDialect
  DEPENDS CoralConversionIncGen)
