cmake_minimum_required(VERSION 3.25)

include(cmake/Toolchain.cmake)
# LLVM's FindFFI needs C to be enabled.
project(Coral VERSION 0.1.0 LANGUAGES C CXX)

option(CORAL_BUILD_TESTS "Build the tests" ON)
option(CORAL_BUILD_FUZZERS "Add the libFuzzer targets" OFF)

include(cmake/Upstream.cmake)
include(cmake/AddCoral.cmake)

foreach(dir dialects lib runtime tools)
  add_subdirectory(${dir})
endforeach()
if(CORAL_BUILD_TESTS)
  add_subdirectory(test)
endif()
