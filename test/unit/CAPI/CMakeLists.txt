coral_add_unittest(CAPITests LAYER Std SOURCES CAPITest.cpp WrapperTest.cpp LINK libcoral)
