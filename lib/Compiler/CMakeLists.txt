coral_add_library(CoralCompiler LAYER MLIR
  SOURCES Compiler.cpp Diagnostics.cpp ReadLLVM.cpp ReadOpenCL.cpp ReadPTX.cpp
          Shaders.cpp Targets.cpp
  LINK CoralConversion CoralCPUTarget CoralImportGLSL CoralImportSPIRV CoralImportWGSL
       CoralImportLLVM CoralImportPTX CoralMath CoralOptimizer CoralPTXTarget CoralSASS
       CoralAMDGPUTarget CoralDebug
  UPSTREAM LLVMIRReader MLIRBuiltinToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation MLIRParser
           MLIRTargetLLVMIRExport)

add_subdirectory(Cache)
