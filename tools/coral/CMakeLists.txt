coral_add_program(coral LAYER LLVM STATIC
  SOURCES Compile.cpp Disassemble.cpp Doctor.cpp coral.cpp
  LINK CoralCommands CoralCompiler)
