coral_add_library(CoralImportPTX LAYER LLVM
  SOURCES ControlForms.cpp ConversionForms.cpp Emitter.cpp FloatForms.cpp Forms.cpp Import.cpp
          InlinePTX.cpp IntegerForms.cpp Lexer.cpp MemoryForms.cpp Operands.cpp ParseOperands.cpp
          Parser.cpp RecoverPointers.cpp Rounding.cpp Syntax.cpp TypeParameters.cpp Variables.cpp
          WarpForms.cpp
  UPSTREAM LLVMTransformUtils)
