coral_add_unittest(CommandsTests LAYER Std SOURCES DataTest.cpp DevicesTest.cpp LINK CoralCommands)
