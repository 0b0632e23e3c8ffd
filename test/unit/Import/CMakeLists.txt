coral_add_unittest(ImportTests LAYER LLVM SOURCES BufferAddressTest.cpp VariableTest.cpp
  LINK CoralCompiler CoralRuntime)
