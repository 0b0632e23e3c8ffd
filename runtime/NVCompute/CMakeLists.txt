# What the nvidia and nouveau drivers share: everything above the kernel's calls.
coral_add_library(CoralRuntimeNVCompute LAYER Std
  SOURCES ComputeDevice.cpp Connection.cpp Generation.cpp LaunchDescriptor.cpp Pool.cpp Queue.cpp
          Recording.cpp ResidentModule.cpp Staging.cpp
  LINK CoralRuntimeCore CoralISA)
