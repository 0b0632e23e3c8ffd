coral_add_unittest(CPUTests LAYER LLVM
  SOURCES ArithmeticTest.cpp DeviceTest.cpp Harness.cpp SuspensionTest.cpp
  LINK CoralCPUTarget CoralRuntimeCPU)
