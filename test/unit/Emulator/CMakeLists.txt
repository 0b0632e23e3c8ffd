coral_add_unittest(EmulatorTests LAYER Std SOURCES EmulatorTest.cpp LINK CoralEmulator)
