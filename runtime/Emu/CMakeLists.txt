coral_add_library(CoralRuntimeEmu LAYER Std SOURCES EmuDevice.cpp
  LINK CoralRuntimeCore CoralEmulator)
