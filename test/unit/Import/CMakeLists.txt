coral_add_unittest(ImportTests LAYER LLVM SOURCES BufferAddressTest.cpp
  LINK CoralCompiler CoralRuntime)
