coral_add_program(coral LAYER LLVM STATIC
  SOURCES Cache.cpp Compile.cpp Disassemble.cpp Doctor.cpp Exec.cpp Ptxas.cpp Tune.cpp
          SelfTest.cpp Serve.cpp coral.cpp
  LINK CoralCache CoralCommands CoralCompiler CoralService)
