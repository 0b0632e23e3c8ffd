coral_add_library(CoralRuntimeNouveau LAYER Std SOURCES NouveauDevice.cpp
  LINK CoralRuntimeDRM CoralRuntimeNVCompute)
