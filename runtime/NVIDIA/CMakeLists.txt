coral_add_library(CoralRuntimeNVIDIA LAYER Std
  SOURCES AddressSpace.cpp Card.cpp ChainedBatch.cpp Channel.cpp Client.cpp KernelABI.cpp
          LaunchDescriptor.cpp NVIDIADevice.cpp Staging.cpp
  LINK CoralRuntimeCore CoralISA)
