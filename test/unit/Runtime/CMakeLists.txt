coral_add_unittest(RuntimeTests LAYER Std
  SOURCES ArgumentsTest.cpp NVIDIATest.cpp SystemTest.cpp
  LINK CoralFakeKernel CoralRuntime)
