coral_add_unittest(CAPITests LAYER Std SOURCES CAPITest.cpp LINK libcoral)
