coral_add_library(CoralSupport LAYER Std SOURCES Bytes.cpp File.cpp JSON.cpp Text.cpp)
