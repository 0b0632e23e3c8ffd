coral_add_library(CoralOptimizer LAYER LLVM
  SOURCES EnumerateGuards.cpp ExpandWarpReductions.cpp FoldGuards.cpp GenericPointers.cpp
          GPUCostModel.cpp HoistCheckedLoads.cpp KeepCounters.cpp MemoryAccess.cpp Optimizer.cpp
          RespectFences.cpp Rewrite.cpp RunPasses.cpp SplitAtCalls.cpp SplitExits.cpp TripCount.cpp
          VersionLoops.cpp
  UPSTREAM LLVMPasses)
