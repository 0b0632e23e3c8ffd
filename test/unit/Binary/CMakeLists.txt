coral_add_unittest(BinaryTests LAYER Std SOURCES BinaryTest.cpp LINK CoralBinary)
