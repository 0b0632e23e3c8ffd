coral_add_library(CoralRuntimeCUDA LAYER Std SOURCES CUDADevice.cpp Library.cpp
  LINK CoralRuntimeCore ${CMAKE_DL_LIBS})
