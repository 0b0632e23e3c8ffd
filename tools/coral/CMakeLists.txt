coral_add_program(coral LAYER LLVM STATIC
  SOURCES Cache.cpp Compile.cpp Disassemble.cpp Doctor.cpp Exec.cpp Ptxas.cpp Tune.cpp
          SelfTest.cpp Serve.cpp coral.cpp
  LINK CoralCache CoralCommands CoralCompiler CoralService)

# `coral explain` and `coral diff`. ncurses is static, so that `coral` needs only libc.
target_sources(coral PRIVATE Explain.cpp Viewer.cpp)
target_link_libraries(coral PRIVATE CoralExplain -l:libncursesw.a -l:libtinfo.a)
