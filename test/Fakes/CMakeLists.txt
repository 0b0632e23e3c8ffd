# Stand-ins for the kernel's drivers and for libcuda. They run kernels in an
# emulator, so they prove protocol and error handling, never hardware.
coral_add_library(CoralFakeKernel LAYER Std
  SOURCES FakeAMDGPU.cpp FakeDRM.cpp FakeEngine.cpp FakeKernel.cpp FakeNouveau.cpp FakeQMD.cpp
          FakeRadeon.cpp FakeSystem.cpp FakeUVM.cpp OutsideEmulator.cpp
  LINK CoralEmulator CoralSupport)
target_include_directories(CoralFakeKernel PUBLIC .)
target_include_directories(CoralFakeKernel SYSTEM PUBLIC ${CORAL_DRM_INCLUDE_DIR})

coral_add_program(coral-run-on-fake LAYER Std
  SOURCES FakeHost.cpp ${PROJECT_SOURCE_DIR}/tools/coral-run/coral-run.cpp
  LINK CoralCommands CoralFakeKernel)

coral_add_program(coral-bench-runtime-on-fake LAYER Std
  SOURCES FakeHost.cpp ${PROJECT_SOURCE_DIR}/bench/runtime/coral-bench-runtime.cpp
  LINK CoralRuntimeBenchmark CoralCAPI CoralFakeKernel)

add_library(CoralFakeCUDA MODULE FakeCUDA.cpp)
target_link_libraries(CoralFakeCUDA PRIVATE CoralEmulator)
set_target_properties(CoralFakeCUDA PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
