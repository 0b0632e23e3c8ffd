coral_add_library(CoralImportCommon
  LAYER MLIR
  SOURCES Arithmetic.cpp Bits.cpp LinearAlgebra.cpp SourceText.cpp
  LINK CoralDialect)
