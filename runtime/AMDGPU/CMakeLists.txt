coral_add_library(CoralRuntimeAMDGPU LAYER Std
  SOURCES AMDDevice.cpp AddressSpace.cpp Card.cpp Packets.cpp Queue.cpp Recording.cpp
          ResidentKernel.cpp
  LINK CoralRuntimeDRM)
