coral_add_library(CoralRuntimeBenchmark LAYER Std SOURCES Coral.cpp Libcuda.cpp Trials.cpp
  LINK CoralCommands ${CMAKE_DL_LIBS})
coral_add_program(coral-bench-runtime LAYER Std STATIC SOURCES coral-bench-runtime.cpp
  LINK CoralRuntimeBenchmark CoralCAPI)
