coral_add_library(CoralRuntimeCPU LAYER Std
  SOURCES CPUDevice.cpp Features.cpp HostModule.cpp ThreadPool.cpp WorkgroupRunner.cpp
  LINK CoralBinary CoralRuntimeCore Threads::Threads ${CMAKE_DL_LIBS})
