coral_add_unittest(RuntimeTests LAYER Std
  SOURCES ArgumentsTest.cpp NouveauTest.cpp NVComputeTest.cpp NVIDIATest.cpp QueueTest.cpp
          SystemTest.cpp
  LINK CoralFakeKernel CoralRuntime)

# It needs code objects, so test/Runtime/amdgpu.test runs it.
coral_add_program(coral-amdgpu-test LAYER Std SOURCES AMDGPUTest.cpp
  LINK CoralFakeKernel CoralRuntimeAMDGPU gtest_main gtest)
