coral_add_library(CoralRuntimeSanitizer LAYER Std SOURCES Findings.cpp Ordering.cpp Sanitizer.cpp
  LINK CoralRuntimeCore)
