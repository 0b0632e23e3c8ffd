coral_add_library(CoralAnalysis LAYER MLIR
  SOURCES Queries.cpp Uniformity.cpp UpperBounds.cpp
  LINK CoralDialect)
