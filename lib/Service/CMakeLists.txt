find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)

coral_add_library(CoralService LAYER LLVM
  SOURCES CompileMethods.cpp Connection.cpp EventLoop.cpp HTTP.cpp Identity.cpp KernelCode.cpp
          Protocol.cpp Registry.cpp RuntimeFolder.cpp Sandbox.cpp Server.cpp Settings.cpp
          Worker.cpp WorkerPool.cpp
  LINK CoralCompiler)
target_include_directories(CoralService SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
