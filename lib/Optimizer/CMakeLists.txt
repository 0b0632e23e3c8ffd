coral_add_library(CoralOptimizer LAYER LLVM
  SOURCES FoldGuards.cpp GPUCostModel.cpp MemoryAccess.cpp Optimizer.cpp RespectFences.cpp
          RunPasses.cpp
  UPSTREAM LLVMPasses)
