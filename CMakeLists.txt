cmake_minimum_required(VERSION 3.25)

include(cmake/Toolchain.cmake)
# LLVM's FindFFI needs C to be enabled.
project(Coral VERSION 0.1.0 LANGUAGES C CXX)

option(CORAL_BUILD_TESTS "Build the tests" ON)
option(CORAL_BUILD_FUZZERS "Add the libFuzzer targets" OFF)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)

include(cmake/Upstream.cmake)
include(cmake/AddCoral.cmake)
include(cmake/Generate.cmake)

foreach(dir dialects lib runtime tools bench/runtime)
  add_subdirectory(${dir})
endforeach()
include(cmake/Install.cmake)
include(cmake/Packages.cmake)
if(CORAL_BUILD_TESTS)
  add_subdirectory(test)
endif()
