coral_add_library(CoralRuntimeCPU LAYER Std
  SOURCES CPUDevice.cpp Features.cpp HostModule.cpp WorkgroupRunner.cpp
  LINK CoralBinary CoralRuntimeCore ${CMAKE_DL_LIBS})
