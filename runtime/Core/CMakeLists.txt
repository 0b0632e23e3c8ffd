coral_add_library(CoralRuntimeCore LAYER Std SOURCES Device.cpp)
