coral_add_library(CoralEmulator LAYER Std
  SOURCES Approximations.cpp Convergence.cpp Conversions.cpp Driver.cpp Executor.cpp FloatOps.cpp
          IntegerOps.cpp LaneOps.cpp MemoryOps.cpp Pipeline.cpp Profile.cpp Program.cpp Step.cpp
          WideIntegerOps.cpp
  LINK CoralBinary)
