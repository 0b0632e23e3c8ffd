coral_add_library(CoralRuntimeNVIDIA LAYER Std
  SOURCES AddressSpace.cpp Card.cpp Channel.cpp Client.cpp KernelABI.cpp NVIDIADevice.cpp
  LINK CoralRuntimeNVCompute)
