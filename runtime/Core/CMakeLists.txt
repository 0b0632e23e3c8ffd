coral_add_library(CoralRuntimeCore LAYER Std
  SOURCES Arguments.cpp Batch.cpp Binaries.cpp Device.cpp Log.cpp RangeAllocator.cpp
          System.cpp ThreadPool.cpp Topology.cpp
  LINK CoralBinary CoralSupport Threads::Threads)
# The drivers share this folder's private headers, as "Core/...".
target_include_directories(CoralRuntimeCore PUBLIC ..)
