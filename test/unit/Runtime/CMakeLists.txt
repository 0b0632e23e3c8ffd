coral_add_unittest(RuntimeTests LAYER Std
  SOURCES ArgumentsTest.cpp NouveauTest.cpp NVComputeTest.cpp NVIDIATest.cpp SystemTest.cpp
  LINK CoralFakeKernel CoralRuntime)
